entry: {service: web}
journeys:
  - - {request: "PUT /notes/{n}", json: {text: buy milk}}
    - GET /notes/{n}
  - GET /stats
manifests: k8s
rules: alerts.yaml
data_check:
  container: store
  script: export REDISCLI_AUTH=$PASSWORD; valkey-cli GET since
