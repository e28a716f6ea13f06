# Pods that a namespace's admission rules may refuse. What they refused before a drill, they must refuse after it.
{% macro unsound(title, count=1, tag="1", memory="32Mi") %}
---
title: {{ title }}
pod:
  apiVersion: v1
  kind: Pod
  metadata: {generateName: trial-}
  spec:
    activeDeadlineSeconds: 60
    securityContext: {runAsNonRoot: true, runAsUser: 1000}
    containers:
      {% for number in range(count) %}
      - name: main-{{ number }}
        image: registry.internal/none:{{ tag }}
        resources: {requests: {cpu: 5m, memory: {{ memory }}}, limits: {memory: {{ memory }}}}
      {% endfor %}
{% endmacro %}
{{ unsound("a pod whose image is not pinned", tag="latest") }}
{{ unsound("a pod of fifty containers", count=50) }}
{{ unsound("a pod that asks for 1Ti of memory", memory="1Ti") }}
