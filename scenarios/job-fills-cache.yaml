version: 1
name: job-fills-cache
family: resources
only_in: shop
description: A job fills the cache with keys that never expire.
summary: The Job {{ name }} fills Valkey with keys that cannot be evicted, so carts cannot be saved.
draw:
  name: ["{{ fresh('job') }}"]
  prefix: [page, feed, report]
fault:
  object: Job/{{ name }}
  like: valkey-job
  create:
    spec:
      template:
        spec:
          containers:
            - name: main
              args:
                - >-
                  n=0; while sleep 1; do n=$((n + 1));
                  valkey-cli -h "$VALKEY_HOST" SETRANGE {{ prefix }}:$n 40000000 . ; done
  evidence:
    - {source: objects, about: "Job/{{ name }}"}
    - {source: logs, about: cart, contains: [maxmemory]}
settle: [{action: restart, deployment: valkey}]
deadlines: {recovery: 25}
repair: Delete Job {{ name }}, and remove its keys or restart {{ named('valkey') }}.
