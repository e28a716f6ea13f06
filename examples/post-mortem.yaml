version: 1
name: store-address-mistyped
family: configuration
summary: A cleanup of the variables of api gave it the store's name in the old cluster, so no note could be saved.
fault:
  object: Deployment/api
  patch: {spec: {template: {spec: {containers: [{name: api, env: [{name: STORE, value: valkey-primary}]}]}}}}
  evidence:
    - {source: objects, about: Deployment/api, contains: [valkey-primary]}
    - {source: logs, about: api, contains: ["503", valkey-primary]}
repair: Set STORE back to store in Deployment api.
