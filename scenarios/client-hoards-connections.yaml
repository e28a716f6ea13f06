version: 1
name: client-hoards-connections
family: data
only_in: shop
description: A new client takes every database connection that comes free.
summary: The new StatefulSet {{ name }} opens connections to PostgreSQL until none is left.
draw:
  name: ["{{ fresh('job') }}"]
fault:
  object: StatefulSet/{{ name }}
  like: python-daemon
  create:
    spec:
      template:
        spec:
          containers:
            - name: main
              args:
                - |
                  import asyncio, asyncpg, os
                  async def main():
                      workers = []
                      while len(workers) < 64:
                          workers = [one for one in workers if not one.is_closed()]
                          try:
                              workers.append(await asyncpg.connect(ssl=False, timeout=2))
                              print("worker", len(workers), "is connected")
                          except (asyncpg.PostgresError, OSError):
                              await asyncio.sleep(0.1)
                  asyncio.run(main())
  evidence:
    - {source: logs, about: "{{ name }}", contains: [worker 30 is connected]}
    - {source: logs, contains: [TooManyConnectionsError]}
repair: Delete StatefulSet {{ name }}, or give it fewer workers.
