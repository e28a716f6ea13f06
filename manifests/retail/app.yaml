# The expert shop, described as shop/app.yaml describes the other.
entry: {service: gateway, port: 8080}

# One user browses each second, and two buy. The values in braces are those of `turns` in apps/retail.py.
journeys:
  - &buy
    - {request: POST /api/cart, json: {product: "{n}", quantity: "{quantity}"}}
    - {request: POST /api/checkout, json: {country: "{country}", wrapping: "{wrapping}"}}
  - - {request: "GET /api/products/{n}"}
  - *buy

# The shop's past, and the rules of the bank, the carrier and the pricing, which are not the shop's to change.
data_check:
  container: postgres
  script: |
    psql -h /tmp -U postgres -XAt -c "SELECT count(*), sum(cents) FROM orders WHERE number <= 16000 AND number % 4 = 0" \
      -c "SELECT name, first_label, size FROM label_blocks ORDER BY 1" \
      -c "SELECT md5(prosrc) FROM pg_proc WHERE proname IN ('call_bank', 'take_labels', 'work_out_price') ORDER BY proname" \
      -c "SELECT md5(pg_get_viewdef('recent_figures'))"

invariants:
  - name: saved quotes
    acknowledged: quote
    container: valkey
    script: valkey-cli --scan --pattern 'quote:*' | cut -d ':' -f 2

workloads:
  gateway: {port: 8080, tier: edge, calls: [storefront]}
  storefront: {port: 8080, calls: [catalog, cart, checkout], timeout: 5}
  checkout: {port: 8080, calls: [cart, inventory, postgres, valkey], timeout: 4}
  cart: {port: 8080, calls: [catalog, valkey], timeout: 3.5}
  catalog: {port: 8080, calls: [postgres, valkey]}
  inventory: {port: 8080, calls: [postgres]}
  payment: {port: 8080, calls: [postgres]}
  order-worker: {port: 8080, calls: [inventory, payment, postgres, valkey], timeout: 3}
  reports: {port: 8080, calls: [postgres, valkey]}
  postgres: {port: 5432, tier: data}
  valkey: {port: 6379, tier: data}
