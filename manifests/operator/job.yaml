# One trial's pod. Two users share its disk: the loader owns the snapshot, so the agent cannot change it.
{% macro container(name, user) %}
        - name: {{ name }}
          image: {{ image("infra/workbench") }}
          securityContext:
            runAsUser: {{ user }}
            runAsGroup: {{ user }}
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: {{ limits.memory_bytes }}}}
{% endmacro %}
apiVersion: batch/v1
kind: Job
metadata: {name: {{ name }}, namespace: kubedrill-trials}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      hostname: {{ sandbox.HOSTNAME }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      dnsPolicy: None
      dnsConfig: {nameservers: [127.0.0.1]}
      terminationGracePeriodSeconds: 1
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {medium: Memory, sizeLimit: {{ limits.file_bytes }}}}
      initContainers:
{{ container("loader", 1000) }}
          # It ends once the program that unpacks the files has, whose process ID that one leaves here.
          command: [bash, -c, "until [ -s /data/loaded ] && ! kill -0 $$(</data/loaded) 2>&-; do sleep 0.1; done"]
          volumeMounts: [{name: data, mountPath: /data}]
      containers:
{{ container("agent", sandbox.NOBODY) }}
          command: [bash, -c, "while :; do sleep 3600; done"]
          workingDir: {{ sandbox.HOME }}
          env:
            {% for variable, value in sandbox.ENVIRONMENT.items() %}
            - {name: {{ variable }}, value: {{ value | tojson }}}
            {% endfor %}
          volumeMounts:
            - {name: data, mountPath: {{ sandbox.HOME }}, subPath: {{ sandbox.HOME[1:] }}}
            - {name: data, mountPath: {{ sandbox.PROGRAMS }}, subPath: {{ sandbox.PROGRAMS[1:] }}, readOnly: true}
            - {name: tmp, mountPath: /tmp}
