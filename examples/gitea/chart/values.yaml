host: git.example

# These come with kubedrill, so that the example needs no Docker.
images:
  gitea: registry.internal/library/gitea:1.25.5
  postgres: registry.internal/library/postgres:17
  valkey: registry.internal/library/valkey:9
  python: registry.internal/shop/toolbox:2.3.0

firstUser: {name: ada, password: example-only-51e0}
databasePassword: example-only-9b3f
secretKey: example-only-c47a2d18
