# As shop/books.yaml. The shop's past is left out, since the data check covers it.
container: postgres
stock: 1000000
told:
  order: [POST /api/checkout, order]
  cents: [POST /api/checkout, cents]
  product: [POST /api/cart, product]
  quantity: [POST /api/cart, quantity]
  quote: [POST /api/quotes, quote]
script: |
  journal() {
    echo "ARRAY(SELECT json_build_array(id::text, order_id, $2, extract(epoch FROM at)) FROM $1 WHERE at > now() - interval '1 day')"
  }
  PGOPTIONS='-c lock_timeout=500 -c log_min_messages=panic' psql -h /tmp -U postgres -XAt -c "SELECT json_build_object(
    'at', extract(epoch FROM now()),
    'orders', ARRAY(SELECT id FROM orders WHERE placed > now() - interval '1 day'),
    'charges', $(journal charges cents), 'refunds', $(journal refunds cents), 'shipments', $(journal shipments quantity),
    'prices', ARRAY(SELECT json_build_array(product_id, cents, extract(epoch FROM since)) FROM price_history),
    'stock', (SELECT json_object_agg(product_id, available + coalesce(reserved, 0)) FROM stock
      LEFT JOIN (SELECT product_id, sum(quantity) AS reserved FROM reservations GROUP BY 1) AS sums USING (product_id)))"
