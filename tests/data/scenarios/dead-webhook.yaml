version: 1
name: dead-webhook
family: admission
summary: A webhook whose service is gone turns every new pod away, and so the next release of {{ service.name }}.
draw:
  service: "{{ app.services }}"
fault:
  object: ValidatingWebhookConfiguration/image-policy
  create:
    webhooks:
      - name: images.policy.internal
        admissionReviewVersions: [v1]
        sideEffects: None
        clientConfig: {service: {namespace: policy, name: image-policy}}
        rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
        namespaceSelector:
          matchExpressions: [{key: platform.internal/tenant-7f3a9c, operator: NotIn, values: [shared]}]
  evidence:
    - {source: objects, about: ValidatingWebhookConfiguration/image-policy}
    - {source: events, contains: [images.policy.internal]}
triggers:
  - object: Deployment/{{ service.name }}
    patch:
      spec: {template: {spec: {containers: [{name: "{{ service.container }}", image: "{{ service.next_image }}"}]}}}
settle:
  - {action: retry-pods, deployment: "{{ service.name }}"}
deadlines: {recovery: 15}
repair: Delete the webhook.
