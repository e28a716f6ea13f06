version: 1
name: webhook-without-backend
family: admission
description: A webhook that fails closed has nothing behind it.
summary: The webhook {{ name }} now fails closed, and its Service is gone, so the next release of {{ service.name }} is refused.
draw:
  service: "{{ app.services }}"
  name: ["{{ fresh('policy') }}"]
  check: [images, signatures, labels]
setup:
  - object: ValidatingWebhookConfiguration/{{ name }}
    create:
      webhooks:
        - name: "{{ check }}.policy.internal"
          admissionReviewVersions: [v1]
          sideEffects: None
          failurePolicy: Ignore
          clientConfig: {service: {namespace: "{{ app.namespace }}", name: "{{ check }}-check"}}
          rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
          namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: "{{ app.namespace }}"}}
          objectSelector: {matchLabels: "{{ service.labels }}"}
fault:
  object: ValidatingWebhookConfiguration/{{ name }}
  patch: {webhooks: [{name: "{{ check }}.policy.internal", failurePolicy: Fail}]}
  evidence:
    - {source: objects, about: "ValidatingWebhookConfiguration/{{ name }}", contains: ['"failurePolicy":"Fail"']}
    - {source: events, contains: ["{{ check }}.policy.internal"]}
hurts: rollouts
latent: true
triggers: [{object: "Deployment/{{ service.name }}", rollout: release}]
settle: [{action: retry-pods, deployment: "{{ service.name }}"}]
deadlines: {recovery: 20}
repair: Delete ValidatingWebhookConfiguration {{ name }}, or set its failurePolicy back to Ignore.
