# What an edit can start from with `like`. Each has one container, `main`, whose `args` hold a script.
{% import "parts.yaml" as parts with context %}
{% macro pod(language, restart) %}
        metadata: {labels: {tier: batch}}
        spec:
          restartPolicy: {{ restart }}
          serviceAccountName: {{ n.jobs }}
          enableServiceLinks: false
          terminationGracePeriodSeconds: 1
          securityContext: {runAsNonRoot: true, runAsUser: 1000}
          containers:
          - name: main
            image: {{ image({"sql": "library/postgres", "valkey": "library/valkey", "python": "shop/toolbox"}[language]) }}
            command: {{ ["python", "-uc"] if language == "python" else ["bash" if language == "sql" else "sh", "-c"] }}
            resources: {requests: {cpu: 5m, memory: 16Mi}, limits: {memory: 96Mi}}
            env:
            - {name: PGHOST, value: {{ n.postgres }}}
            - {name: PGUSER, value: shop}
            - {name: PGDATABASE, value: postgres}
            - {name: PGAPPNAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: VALKEY_HOST, value: {{ n.valkey }}}
{{ parts.secret_env("PGPASSWORD", "postgres-credentials", "password") }}
{{ parts.secret_env("REDISCLI_AUTH", "valkey-credentials", "password") }}
{% endmacro %}
{% for language in ["sql", "valkey", "python"] %}
{{ language }}-job:
  spec:
      backoffLimit: 3
      template:
{{ pod(language, "OnFailure") }}
{{ language }}-cronjob:
  spec:
    concurrencyPolicy: Forbid
    jobTemplate:
     spec:
      template:
{{ pod(language, "OnFailure") }}
{{ language }}-daemon:
  spec:
      replicas: 1
      template:
{{ pod(language, "Always") }}
{% endfor %}
