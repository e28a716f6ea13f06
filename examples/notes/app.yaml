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
invariants:
  - name: no note expires
    container: store
    script: export REDISCLI_AUTH=$PASSWORD; valkey-cli INFO keyspace | while read -r line; do case $line in *expires=[1-9]*) echo "$line" ;; esac; done
