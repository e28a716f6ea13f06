# The shop, described as docs/own-application.md has it for any application. Workloads go by their roles here.
entry: {service: gateway, port: 8080}

# {n} is a number from 1 to 100, the same throughout one user's journey.
journeys:
  - - {request: GET /api/products}
    - {request: "GET /api/products/{n}"}
  - - {request: POST /api/cart, json: {product: "{n}", quantity: 1}}
    - {request: POST /api/checkout, json: {country: DE}}

data_check:
  container: postgres
  script: PGPASSWORD=$SHOP_PASSWORD psql -h 127.0.0.1 -U shop -Atc 'SELECT id FROM orders ORDER BY placed, id LIMIT 1' postgres

# A caller waits longer than its callees do, so that the one nearest a failure reports it.
# A workload with a `journey` is optional. Failures in different lanes do not hide each other.
# The worker has no lane: its backlog pages so late that another root's page would end the window first.
workloads:
  gateway: {port: 8080, tier: edge, calls: [storefront]}
  storefront: {port: 8080, calls: [catalog, cart, checkout, reviews, search], timeout: 5}
  checkout: {port: 8080, calls: [cart, inventory, payment, postgres, valkey], timeout: 4, lane: orders}
  cart: {port: 8080, calls: [catalog, valkey], timeout: 3.5}
  catalog: {port: 8080, calls: [inventory, postgres], timeout: 3}
  inventory: {port: 8080, calls: [postgres]}
  payment: {port: 8080, calls: [postgres], lane: orders}
  order-worker: {port: 8080, calls: [inventory, postgres, valkey], timeout: 3}
  reviews: {port: 8080, calls: [postgres], lane: reviews, journey: [{request: "GET /api/reviews/{n}"}]}
  search: {port: 8080, calls: [postgres], lane: search, journey: [{request: GET /api/search/lamp}]}
  postgres: {port: 5432, tier: data}
  valkey: {port: 6379, tier: data}
