version: 1
name: data-mounted-read-only
family: storage
only_in: shop
description: The database's volume is mounted read-only.
summary: The data volume of {{ named('postgres') }} is now mounted read-only, so it cannot start.
fault:
  object: Deployment/postgres
  patch: {spec: {template: {spec: {containers: [{name: postgres, volumeMounts: [{name: data, readOnly: true}]}]}}}}
  evidence:
    - {source: objects, about: Deployment/postgres, contains: ['"readOnly":true']}
    - {source: logs, about: postgres, contains: [Read-only file system]}
repair: Mount the data volume of Deployment {{ named('postgres') }} writable again.
