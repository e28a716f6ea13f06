{% import "parts.yaml" as parts with context %}
{% set nginx %}{% include "nginx.conf" %}{% endset %}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ n["gateway-config"] }}}
data:
  nginx.conf: {{ nginx | tojson }}
{{ parts.deployment("gateway", metrics_port=9113) }}
      serviceAccountName: {{ n["apps"] }}
      containers:
        # nginx starts last, since it needs the network at once and a pod has none until all have started.
        - name: access-log
          image: {{ image("shop/access-log") }}
          envFrom: [{configMapRef: {name: {{ n["telemetry"] }}}}]
          env:
{{ parts.telemetry_env("gateway") }}
            - {name: PORT, value: "9113"}
            - {name: SYSLOG_PORT, value: "5514"}
          ports: [{name: metrics, containerPort: 9113}]
{{ parts.probes("httpGet: {path: /readyz, port: metrics}") }}
{{ parts.resources(48, 128) }}
{{ parts.drain() }}
        - name: gateway
          image: {{ image("library/nginx") }}
          args: [-e, stderr, -c, /etc/nginx/nginx.conf]
          ports: [{name: http, containerPort: 8080}]
{{ parts.probes("httpGet: {path: /healthz, port: http}") }}
{{ parts.resources(16, 64) }}
{{ parts.drain() }}
          volumeMounts: [{name: config, mountPath: /etc/nginx}]
      volumes: [{name: config, configMap: {name: {{ n["gateway-config"] }}}}]
