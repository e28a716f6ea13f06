# Objects that hold no credential, written by a language model. Each could be an incident's evidence.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: path}, data: {GOOGLE_APPLICATION_CREDENTIALS: /keys/cloud.json}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: key-path}, data: {TLS_KEY: /etc/tls/tls.key, SSH_KEY: ~/.ssh/id_ed25519}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: address}, data: {AUTH: "http://auth:8080/verify"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: limits}, data: {MAX_TOKENS: "4096", TOKEN_REFRESH_INTERVAL: 5m}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: cookie}, data: {COOKIE_DOMAIN: shop.example, COOKIE_SAMESITE: lax}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: template}, data: {a.yaml: "password: {{ .Values.password }}\n"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: reference}, data: {a.yaml: "password: ${db.password}\nport: 1\n"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: chart}, data: {a.yaml: "auth:\n  existingSecret: db\n  database: orders\n"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: empty}, data: {a.yaml: "password:\nhost: db\n"}}
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: nginx}
    data:
      auth.conf: |
        ssl_certificate_key /etc/tls/tls.key;
        proxy_set_header Authorization $http_authorization;
        location / { proxy_pass http://auth:8080; }
        fastcgi_pass php:9000;
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: scrape}
    data:
      prometheus.yml: |
        authorization:
          type: Bearer
          credentials_file: /var/run/secrets/kubernetes.io/serviceaccount/token
        scrape_interval: 15s
  - apiVersion: v1
    kind: Pod
    metadata: {name: volumes}
    spec:
      imagePullSecrets: [{name: registry-2}]
      volumes:
        - {name: tls, secret: {secretName: web-tls, defaultMode: 420, items: [{key: tls.key, path: a.key}]}}
        - {name: api, projected: {sources: [{serviceAccountToken: {path: token, expirationSeconds: 3607}}]}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: variables}
    spec:
      containers:
        - name: main
          args: [--tls-key, /etc/tls/tls.key, --token, $(TOKEN), --enable-auth, --port, "80"]
          env: [{name: DB_PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: checksum
      annotations: {checksum/secret: 9b2a1c0d7e6f5a4b3c2d1e0f9a8b7c6d5e4f3a2b1c0d9e8f7a6b5c4d3e2f1a0b}
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: web, annotations: {nginx.ingress.kubernetes.io/auth-secret: basic-users}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: reader}
    rules: [{apiGroups: [""], resources: [secrets, configmaps], verbs: [get]}]
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: counts}, spec: {hard: {secrets: "10", count/secrets: "10"}}}
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: web}, secrets: [{name: web-token-x7k2p}]}
  - apiVersion: external-secrets.io/v1
    kind: ExternalSecret
    metadata: {name: db}
    spec: {data: [{secretKey: password, remoteRef: {key: prod/shop/db, property: password}}]}
