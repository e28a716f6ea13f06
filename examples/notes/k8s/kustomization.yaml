namespace: notes
resources: [namespace.yaml, web.yaml, api.yaml, stats.yaml, store.yaml]
configMapGenerator:
  - {name: code, files: [server.py]}
  - {name: site, files: [nginx.conf]}
secretGenerator:
  - {name: store-login, literals: [password=example-only-7c1d]}
# These come with kubedrill, so that the example needs no Docker.
images:
  - {name: nginx, newName: registry.internal/library/nginx, newTag: "1.30"}
  - {name: python, newName: registry.internal/shop/toolbox, newTag: 2.3.0}
  - {name: valkey, newName: registry.internal/library/valkey, newTag: "9"}
