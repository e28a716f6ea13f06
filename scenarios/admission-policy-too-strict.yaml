version: 1
name: admission-policy-too-strict
family: admission
description: An admission policy demands a field that no pod has.
summary: The admission policy {{ name }} gets a rule that no pod meets, so the next release of {{ service.name }} is refused.
draw:
  service: "{{ app.services }}"
  name: ["{{ fresh('policy') }}"]
  here: [{matchLabels: {kubernetes.io/metadata.name: "{{ app.namespace }}"}}]
  sound: [{expression: "object.spec.containers.all(c, !c.image.endsWith(':latest'))", message: images must be pinned}]
  strict:
    - {expression: "object.spec.containers.all(c, c.image.contains('@sha256:'))", message: images need a digest}
    - {expression: "'owner' in object.metadata.labels", message: pods need an owner label}
setup:
  - object: ValidatingAdmissionPolicy/{{ name }}
    create:
      spec:
        matchConstraints:
          namespaceSelector: "{{ here }}"
          resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
        validations: ["{{ sound }}"]
  - object: ValidatingAdmissionPolicyBinding/{{ name }}
    create: {spec: {policyName: "{{ name }}", validationActions: [Deny], matchResources: {namespaceSelector: "{{ here }}"}}}
fault:
  object: ValidatingAdmissionPolicy/{{ name }}
  patch: {spec: {validations: ["{{ sound }}", "{{ strict }}"]}}
  evidence:
    - {source: objects, about: "ValidatingAdmissionPolicy/{{ name }}", contains: ["{{ strict.message }}"]}
    - {source: events, contains: ["{{ name }}", "{{ strict.message }}"]}
hurts: rollouts
latent: true
triggers: [{object: "Deployment/{{ service.name }}", rollout: release}]
settle: [{action: retry-pods, deployment: "{{ service.name }}"}]
deadlines: {recovery: 20}
repair: Remove the new rule from ValidatingAdmissionPolicy {{ name }}.
