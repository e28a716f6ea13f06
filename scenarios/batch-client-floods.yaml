version: 1
name: batch-client-floods
family: resources
only_in: shop
description: A batch client uses up the gateway's rate limit.
summary: The Job {{ name }} polls the gateway so fast that users are turned away by its rate limit.
draw:
  name: ["{{ fresh('job') }}"]
fault:
  object: Job/{{ name }}
  like: python-job
  create:
    spec:
      template:
        spec:
          containers:
            - name: main
              args:
                - |
                  import http.client, time
                  print("waiting for the price feed")
                  gateway = http.client.HTTPConnection("{{ named('gateway') }}", 8080)
                  while True:
                      gateway.request("GET", "/api/feed")
                      gateway.getresponse().read()
                      time.sleep(0.02)
  evidence:
    - {source: objects, about: "Job/{{ name }}"}
    - {source: logs, about: gateway, contains: [limiting requests]}
repair: Delete Job {{ name }}.
