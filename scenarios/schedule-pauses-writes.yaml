version: 1
name: schedule-pauses-writes
family: controllers
only_in: shop
description: A scheduled backup pauses the cache's writes and never resumes them.
summary: The CronJob {{ name }} keeps Valkey's writes paused while it waits for a replica that does not exist.
draw:
  name: ["{{ fresh('job') }}"]
fault:
  object: CronJob/{{ name }}
  like: valkey-cronjob
  create:
    spec:
      schedule: "* * * * *"
      jobTemplate:
        spec:
          template:
            spec:
              containers:
                - name: main
                  args:
                    # Without a limit, a call can hang on a Valkey that restarts, which would pass for a repair.
                    - >-
                      cli() { timeout 3 valkey-cli -h "$VALKEY_HOST" "$@"; };
                      until [ "$(cli WAIT 1 1000)" = 1 ]; do
                      cli CLIENT PAUSE 4000 WRITE; echo waiting for the replica; done
  evidence:
    - {source: logs, about: "{{ name }}", contains: [waiting for the replica]}
    - {source: traces, about: cart, contains: [SETEX, Timeout]}
deadlines: {alert: 90}
repair: Delete CronJob {{ name }}.
