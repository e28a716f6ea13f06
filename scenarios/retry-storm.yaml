version: 1
name: retry-storm
family: configuration
only_in: shop
description: Short timeouts and eager retries multiply the load, and no try is waited for.
summary: "{{ service.name }} now gives up on calls after {{ timeout }} s and tries each {{ retries }} more times."
draw:
  service: ["{{ app.service.catalog }}", "{{ app.service.cart }}"]
  timeout: ["0.001", "0.0015"]
  retries: ["5", "6"]
fault:
  object: ConfigMap/{{ service.config }}
  patch:
    data: {HTTP_TIMEOUT_SECONDS: "{{ timeout }}", HTTP_RETRIES: "{{ retries }}", RETRY_ON: any-failure, RETRY_BACKOFF_SECONDS: "0.005"}
  evidence:
    - {source: objects, about: "ConfigMap/{{ service.config }}", contains: [any-failure]}
    - {source: logs, about: "{{ service.name }}", contains: [call to, TimeoutError]}
latent: true
triggers: [{object: "Deployment/{{ service.name }}", rollout: restart}]
settle: [{action: restart, deployment: "{{ service.name }}"}]
deadlines: {recovery: 20}
repair: Restore the timeout and the retries in ConfigMap {{ service.config }}, and restart {{ service.name }}.
