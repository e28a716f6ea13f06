# What `make lock` solves. Each environment becomes one lock file, whose lines give a package's file,
# its SHA-256, and whether it is pure Python.
cluster:
  - kubernetes-server ==1.34.3
  - kubernetes-node ==1.34.3
  - kubernetes-client ==1.34.3
  - etcd ==3.4.16
  - runc 1.4.*
  - cni-plugins 1.3.*
  - tini
bubblewrap: [bubblewrap 0.11.*]
glibc: [sysroot_linux-64 ==2.28]
shell: [bash, coreutils]
coredns: [coredns ==1.8.4]
prometheus: [prometheus ==2.34.0]
nginx: [nginx 1.30.*]
postgres: [postgresql 17.*]
valkey: [valkey-server 9.*]
python:
  - python 3.13.*
  - aiohttp
  - asyncpg
  - redis-py
  - opentelemetry-sdk
  - opentelemetry-exporter-otlp-proto-http
  - opentelemetry-exporter-prometheus
workbench: [python 3.13.*, pandas, jq, grep, sed, gawk, findutils, diffutils]
