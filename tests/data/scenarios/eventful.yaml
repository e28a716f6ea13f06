version: 1
name: eventful
family: test
summary: A release crashes again and again, while a pod is replaced, a Secret rotated and a LimitRange deleted.
draw:
  cart: "{{ app.services | selectattr('name', 'eq', 'cart') }}"
fault:
  object: Deployment/payment
  patch:
    spec:
      template:
        spec:
          containers:
            - name: payment
              command: [bash, -c, 'echo "gave up at $EPOCHREALTIME"; sleep 3; exit 1']
  evidence: [{source: logs, about: payment, contains: [gave up]}]
triggers:
  - {object: LimitRange/container-defaults, delete: true}
  - {object: Secret/ledger, patch: {data: {signing-key: cm90YXRlZC1zaWduaW5nLWtleQ==}}}
  - {object: ConfigMap/banner, create: {data: {text: "$$ and ${namespace} stay"}}}
  - object: Deployment/cart
    patch: {spec: {template: {spec: {containers: [{name: cart, image: "{{ cart.next_image }}"}]}}}}
repair: Roll payment back.
