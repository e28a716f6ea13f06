# Once Gitea has made its tables, this adds the user of the journeys, and a repository of hers.
apiVersion: batch/v1
kind: Job
metadata:
  name: gitea-first-user
  annotations: {helm.sh/hook: post-install, helm.sh/hook-delete-policy: hook-succeeded}
spec:
  template:
    metadata: {labels: {{ include "labels" (list . "first-user") }}}
    spec:
      restartPolicy: OnFailure
      enableServiceLinks: false
      terminationGracePeriodSeconds: 1
      securityContext: {runAsUser: 1000, fsGroup: 1000}
      initContainers:
        - name: wait
          image: {{ .Values.images.gitea }}
          command: [bash, -c, "until timeout 2 bash -c ': </dev/tcp/gitea/80'; do sleep 1; done"]
        - name: user
          {{- include "gitea" . | nindent 10 }}
          args: [admin, user, create, --username={{ .Values.firstUser.name }}, --password=$(FIRST_PASSWORD),
                 --email={{ .Values.firstUser.name }}@{{ .Values.host }}, --must-change-password=false]
      containers:
        - name: repository
          image: {{ .Values.images.python }}
          env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: gitea-credentials, key: first-login}}}]
          args:
            - -c
            - |
              import base64, os, urllib.request
              login = base64.b64encode(f"{{ .Values.firstUser.name }}:{os.environ['PASSWORD']}".encode()).decode()
              headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
              urllib.request.urlopen(urllib.request.Request("http://gitea/api/v1/user/repos", b'{"name": "notes"}', headers))
      volumes:
        - {name: config, configMap: {name: gitea-config}}
        - {name: data, emptyDir: {}}
