# Manifests, written by a language model. Each <<...>> is a credential, which tests/support/credentials.py draws.
apiVersion: v1
kind: ConfigMap
metadata: {name: variables}
data:
  DB_PASS_PROD: "<<human>>"
  API_TOKENS: "<<alnum 16>>,<<alnum 16>>"
  PASSWORD_ADMIN: "<<word>>"
  SECRET_KEY_BASE: "<<hex 64>>"
  NEO4J_AUTH: "neo4j/<<word>>"
  RABBITMQ_ERLANG_COOKIE: "<<base32 20>>"
  AWS_SECRET_ACCESS_KEY: "/<<base64 39>>"
  SENTRY_DSN: "https://<<hex 32>>@errors.example/7"
  stripeKey: "<<alnum 28>>"
  HMAC: "<<hex 40>>"
  WEBHOOK_URL: "https://chat.example/hooks/<<lower 26>>"
  .pgpass: "db:5432:shop:app:<<word>>"
---
apiVersion: v1
kind: ConfigMap
metadata: {name: files}
data:
  fluent-bit.conf: |
    [OUTPUT]
        Name es
        HTTP_Passwd <<human>>
        Shared_Key <<base64 32>>
  fluentd.conf: |
    <match **>
      password <<word>>
    </match>
  nginx.conf: |
    proxy_set_header Authorization "Basic <<base64 24>>";
    proxy_set_header X-Api-Key <<alnum 24>>;
  haproxy.cfg: |
    userlist admins
      user ann insecure-password <<human>>
    listen stats
      stats auth admin:<<human>>
  redis.conf: |
    masterauth <<word>>
    user app on ><<alnum 20>> ~* +@all
  app.yaml: |
    apiKeys:
      - <<alnum 20>>
      - <<uuid>>
    passwords:
      ann: <<word>>
      bob: "<<phrase>>"
    tokens: [<<hex 24>>, <<alnum 16>>]
    signing:
      secret: >-
        <<base64 40>>
    env:
      - name: MQ_PASSWORD
        value: <<word>>
      - value: <<alnum 18>>
        name: MQ_TOKEN
  alertmanager.yml: |
    receivers:
      - pagerduty_configs:
          - routing_key: <<hex 32>>
        email_configs:
          - auth_password: '<<symbols>>'
  app.json: '{"secrets": {"db": "<<human>>"}, "auths": {"registry.example": {"auth": "<<base64 28>>"}}}'
  list.json: '[{"user": "ann", "password": "<<word>>"}]'
  app.toml: |
    [database]
    password = """<<human>>"""
    api_keys = [
      "<<alnum 20>>",
    ]
  app.ini: |
    [credentials]
    primary = <<alnum 24>>
    [smtp]
    password = <<phrase>>
  app.properties: |
    spring.datasource.password=<<symbols>>
    ssl.truststore.password : <<word>>
  core-site.xml: |
    <property>
      <name>fs.s3a.secret.key</name>
      <value><<base64 40>></value>
    </property>
    <password><![CDATA[<<human>>]]></password>
  wp-config.php: |
    define( 'DB_PASSWORD', '<<word>>' );
  .netrc: |
    machine git.example login ci password <<human>>
  .npmrc: |
    //packages.example/:_authToken=<<uuid>>
  userlist.txt: |
    "app" "md5<<hex 32>>"
  users: |
    ann:$apr1$<<alnum 8>>$<<alnum 22>>
  init.sql: |
    CREATE ROLE app LOGIN
      PASSWORD '<<word>>';
  start.sh: |
    : "${DB_PASSWORD:=<<human>>}"
    mysql -h db \
      -u root \
      -p<<human>> shop
  kubeconfig: |
    users:
      - user:
          client-key-data: <<base64 120>>
---
apiVersion: v1
kind: Pod
metadata:
  name: probes
  annotations:
    ad.example/check: '[{"host": "%%host%%", "password": "<<word>>"}]'
spec:
  containers:
    - name: mysql
      readinessProbe: {exec: {command: [mysqladmin, ping, -uroot, "-p<<human>>"]}}
      livenessProbe: {exec: {command: [sh, -c, "mysqladmin ping -uroot -p<<word>>"]}}
    - name: redis
      args: [--requirepass, "<<phrase>>"]
      livenessProbe: {exec: {command: [redis-cli, -a, "<<word>>", ping]}}
    - name: client
      command: [/usr/bin/valkey-cli]
      args: [-h, cache, -a, "<<human>>", monitor]
    - name: web
      args: ["--cookie-secret=<<urlsafe 32>>", --basic-auth, "ann:<<word>>"]
      readinessProbe: {httpGet: {path: "/up?token=<<lower 16>>", httpHeaders: [{name: X-Api-Key, value: "<<alnum 20>>"}]}}
      lifecycle: {preStop: {exec: {command: [curl, -u, "ann:<<human>>", "http://localhost/drain"]}}}
---
apiVersion: example.com/v1
kind: Database
metadata: {name: custom}
spec:
  credentials: {admin: "<<human>>", readers: ["<<alnum 16>>"]}
  passwords: {ann: "<<word>>"}
  password: {value: "<<word>>"}
  parameters: [{key: api_token, value: "<<lower 20>>"}]
  headers: [[Authorization, "Basic <<base64 20>>"]]
