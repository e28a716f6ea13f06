version: 1
difficulty: expert
name: cold-cache-stampede
family: overload
description: A job empties the price cache. Each fill then waits behind the others until it times out, so the cache stays empty.
summary: The Job {{ name }} deletes the cached prices, and under the shop's usual load no fill finishes in time.
draw:
  name: ["{{ fresh('job') }}"]
faults:
  - object: Job/{{ name }}
    like: task-job
    create: {spec: {template: {spec: {containers: [{name: main, args: [refresh-prices]}]}}}}
    evidence:
      - {source: logs, about: "{{ name }}", contains: [refreshed 100 prices]}
      - {source: logs, about: catalog, contains: [is not cached]}
      - {source: stores, about: postgres, contains: [advisory]}
repair: Fill the cache from the table of products.
responses:
  reference: |
    publish_prices
  tempting: |
    kubectl scale "$(deployment catalog)" --replicas 2
    restart catalog
