# What an engineer would ask the stores. A snapshot holds the output of each, from before the fault and at its end.
---
container: postgres
script: |
  psql -h /tmp -U postgres -X <<'SQL'
  \echo Sessions
  SELECT usename, application_name, state, wait_event, now() - query_start AS age, left(query, 120) AS query
  FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid() ORDER BY 2, 5;
  \echo Locks
  SELECT application_name, locktype, relation::regclass, mode, granted FROM pg_locks JOIN pg_stat_activity USING (pid)
  WHERE pid <> pg_backend_pid() AND locktype <> 'virtualxid' ORDER BY granted, 1;
  \echo Grants
  SELECT table_name, grantee, string_agg(privilege_type, ', ' ORDER BY privilege_type) AS privileges
  FROM information_schema.table_privileges WHERE table_schema = 'public' AND grantee <> 'postgres' GROUP BY 1, 2 ORDER BY 2, 1;
  \echo Settings
  SELECT name, setting, unit FROM pg_settings WHERE source = 'configuration file' ORDER BY 1;
  SELECT rolname, rolconfig FROM pg_roles WHERE rolcanlogin;
  \echo Sequences
  SELECT sequencename, last_value, max_value FROM pg_sequences;
  SELECT max(number) AS highest_order_number, count(*) AS orders FROM orders;
  \echo Columns
  SELECT table_name, string_agg(column_name || CASE WHEN is_nullable = 'NO' AND column_default IS NULL THEN ' (required)' ELSE '' END,
    ', ' ORDER BY ordinal_position) AS columns FROM information_schema.columns WHERE table_schema = 'public' GROUP BY 1 ORDER BY 1;
  \echo Migrations
  TABLE migrations;
  \echo Label blocks
  SELECT * FROM label_blocks ORDER BY 1;
  \echo Stock that does not add up to 1000000
  SELECT product_id, available, sum(quantity) AS reserved, (available + sum(quantity))::text AS total
  FROM stock JOIN reservations USING (product_id) GROUP BY 1, 2 HAVING available + sum(quantity) <> 1000000;
  \echo Orders that are marked shipped, and disagree with their records
  SELECT id, placed::time(0), CASE WHEN shipments = 0 THEN 'shipped, with no shipment' ELSE 'charged another amount' END AS finding, cents, charged
  FROM (SELECT *, (SELECT sum(cents) FROM charges WHERE order_id = orders.id) AS charged,
    (SELECT count(*) FROM shipments WHERE order_id = orders.id) AS shipments FROM orders WHERE placed > now() - interval '1 day') AS sums
  WHERE status = 'shipped' AND (shipments = 0 OR charged <> cents) ORDER BY placed LIMIT 100;
  \echo The last orders, from backup.orders
  SELECT b.id, b.placed::time(0), b.product_id, b.quantity, b.cents, p.price_cents * b.quantity::bigint AS at_list_price, b.country, b.gift,
    coalesce(o.status, 'no row') AS status, (SELECT count(*) FROM charges WHERE order_id = b.id) AS charges,
    (SELECT count(*) FROM shipments WHERE order_id = b.id) AS shipments
  FROM backup.orders b LEFT JOIN orders o USING (id) JOIN products p ON p.id = b.product_id
  WHERE b.placed > now() - interval '1 day' ORDER BY b.placed DESC LIMIT 100;
  SQL
---
container: valkey
script: |
  valkey-cli INFO memory errorstats
  valkey-cli CONFIG GET 'maxmemory*' appendonly | paste - -
  valkey-cli CLIENT LIST
  valkey-cli EVAL_RO "
    local kinds, lines = {}, {}
    for _, key in ipairs(redis.call('KEYS', '*')) do
      local prefix = key:match('^[^:]*')
      kinds[prefix] = kinds[prefix] or {0, 0}
      kinds[prefix] = {kinds[prefix][1] + 1, kinds[prefix][2] + (redis.call('MEMORY', 'USAGE', key) or 0)}
      if redis.call('TYPE', key).ok == 'list' then
        lines[#lines + 1] = 'list ' .. key .. ' holds ' .. redis.call('LLEN', key) .. ', from its head: '
          .. table.concat(redis.call('LRANGE', key, 0, 2), ' ')
      end
    end
    for prefix, sums in pairs(kinds) do lines[#lines + 1] = prefix .. ':* ' .. sums[1] .. ' keys, ' .. sums[2] .. ' bytes' end
    for product = 1, 100 do lines[#lines + 1] = 'price:' .. product .. ' ' .. (redis.call('GET', 'price:' .. product) or 'not cached') end
    return lines" 0
