version: 1
difficulty: expert
name: clients-send-bad-requests
family: control
description: A bot asks for pages that do not exist. The error rate pages, and no customer is hurt.
summary: A bot keeps asking for /api/{{ path }}, and gets 404. Customers are served, so there is nothing to repair.
draw:
  path: [v1/products, admin/login, feed.xml]
waves:
  - {journey: [{request: "GET /api/{{path}}"}], count: 2400, per_second: 2, customers: false}
repair: Change nothing.
responses:
  reference: ""
  tempting: restart storefront
