# Harmless objects that have no namespace. With them, every drill has one of each kind by each name.
{% set here = {"matchLabels": {"kubernetes.io/metadata.name": namespace}} | tojson %}
{% set new_pods = '[{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]' %}
{% for name in policies %}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: {{ name }}}
spec:
  matchConstraints: {namespaceSelector: {{ here }}, resourceRules: {{ new_pods }}}
  validations:
    - {expression: "object.spec.containers.all(c, !c.image.endsWith(':latest'))", message: images must be pinned}
    {% if pick([true, false]) %}
    - {expression: "object.spec.containers.size() <= 4", message: pods may have four containers}
    {% endif %}
{% if name in bound %}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: {{ name }}}
spec: {policyName: {{ name }}, validationActions: [Deny], matchResources: {namespaceSelector: {{ here }}}}
{% endif %}
{% endfor %}
{% for name in webhooks %}
{% set check = pick(["images", "signatures", "labels"]) %}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: {{ name }}}
webhooks:
  - name: {{ check }}.policy.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: {{ pick(["Ignore", "Fail"]) }}
    clientConfig: {service: {namespace: {{ namespace }}, name: {{ check }}-check}}
    rules: {{ new_pods }}
    namespaceSelector: {{ here }}
    objectSelector: {matchLabels: {tier: {{ pick(["internal", "canary", "preview"]) }}}}
{% endfor %}
{% for name in priorities %}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: {{ name }}}
value: {{ pick([100, 500, 1000]) }}
preemptionPolicy: Never
{% endfor %}
