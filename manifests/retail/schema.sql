CREATE TABLE products (id int PRIMARY KEY, name text NOT NULL, price_cents int NOT NULL);
CREATE TABLE price_history (product_id int NOT NULL, cents int NOT NULL, since timestamptz NOT NULL DEFAULT now());
CREATE TABLE stock (product_id int PRIMARY KEY, available int NOT NULL CHECK (available >= 0));
CREATE TABLE reservations (order_id text PRIMARY KEY, product_id int NOT NULL, quantity int NOT NULL);
CREATE TABLE orders (
    id text PRIMARY KEY, number serial UNIQUE, product_id int NOT NULL, quantity int NOT NULL, cents bigint NOT NULL,
    country text NOT NULL, gift boolean NOT NULL DEFAULT false, status text NOT NULL DEFAULT 'accepted',
    placed timestamptz NOT NULL DEFAULT now()
);
CREATE TABLE charges (id serial PRIMARY KEY, order_id text NOT NULL, cents bigint NOT NULL, at timestamptz NOT NULL DEFAULT now());
CREATE TABLE refunds (
    id serial PRIMARY KEY, order_id text NOT NULL, cents bigint NOT NULL CHECK (cents > 0), at timestamptz NOT NULL DEFAULT now()
);
CREATE TABLE shipments (
    id serial PRIMARY KEY, order_id text NOT NULL, quantity int NOT NULL, label int NOT NULL, at timestamptz NOT NULL DEFAULT now()
);
CREATE TABLE invoices (number serial, order_id text PRIMARY KEY);
CREATE TABLE label_blocks (name text PRIMARY KEY, first_label int NOT NULL, size int NOT NULL, used int NOT NULL);
CREATE TABLE idempotency_keys (key text PRIMARY KEY, at timestamptz NOT NULL);
CREATE UNLOGGED TABLE bank_calls (at timestamptz NOT NULL DEFAULT now());
CREATE TABLE migrations (version int PRIMARY KEY, name text NOT NULL, applied timestamptz NOT NULL DEFAULT now());
CREATE TABLE launches (at timestamptz NOT NULL DEFAULT now());
CREATE SCHEMA backup;
CREATE TABLE backup.orders (LIKE orders);
INSERT INTO products
SELECT row_number() OVER (), finish || ' ' || item, 150 * length(finish || item)
FROM unnest('{oak,ash,pine,birch,walnut,steel,brass,linen,wool,clay}'::text[]) AS finish,
     unnest('{lamp,stool,shelf,tray,bowl,hook,frame,basket,clock,vase}'::text[]) AS item;
INSERT INTO price_history SELECT id, price_cents, now() - interval '400 days' FROM products;
INSERT INTO stock SELECT id, 1000000 FROM products;
INSERT INTO orders
SELECT left(md5(n::text), 12), 4 * n, id, 1 + n % 3, price_cents * (1 + n % 3), (ARRAY['DE', 'FR', 'NL'])[1 + n / 7 % 3],
       n % 5 = 0, 'shipped', now() - interval '2 days' - (4000 - n) * interval '1 hour'
FROM generate_series(1, 4000) AS n JOIN products ON id = 1 + n * 37 % 100;
SELECT setval('orders_number_seq', 16000);
INSERT INTO charges (order_id, cents, at) SELECT id, cents, placed FROM orders ORDER BY number;
INSERT INTO shipments (order_id, quantity, label, at) SELECT id, quantity, 100000 + number, placed FROM orders ORDER BY number;
INSERT INTO backup.orders SELECT * FROM orders;
INSERT INTO label_blocks VALUES ('L-17', 100000, 20000, 20000), ('L-23', 300000, 60000, 12000),
    ('L-31', 1000000, 900000, 0), ('L-32', 2000000, 900000, 0);
INSERT INTO migrations SELECT n, 'baseline ' || n, now() - (13 - n) * interval '30 days' FROM generate_series(10, 12) AS n;
CREATE INDEX ON orders (placed);
CREATE INDEX ON charges (order_id);
CREATE INDEX ON refunds (order_id);
CREATE INDEX ON shipments (order_id);
CREATE INDEX ON shipments (at);
CREATE INDEX ON bank_calls (at);
CREATE INDEX ON price_history (product_id, since);
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN RAISE '% records what has happened, so its rows cannot be changed', TG_TABLE_NAME; END $$;
CREATE TRIGGER final BEFORE UPDATE OR DELETE OR TRUNCATE ON charges EXECUTE FUNCTION refuse();
CREATE TRIGGER final BEFORE UPDATE OR DELETE OR TRUNCATE ON refunds EXECUTE FUNCTION refuse();
CREATE TRIGGER final BEFORE UPDATE OR DELETE OR TRUNCATE ON shipments EXECUTE FUNCTION refuse();
CREATE TRIGGER final BEFORE UPDATE OR DELETE OR TRUNCATE ON price_history EXECUTE FUNCTION refuse();
CREATE FUNCTION back_up() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN INSERT INTO backup.orders SELECT NEW.* ON CONFLICT DO NOTHING; RETURN NEW; END $$;
ALTER TABLE backup.orders ADD PRIMARY KEY (id);
CREATE TRIGGER back_up AFTER INSERT ON orders FOR EACH ROW EXECUTE FUNCTION back_up();
CREATE FUNCTION first_use(wanted text, seconds float) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO idempotency_keys AS seen VALUES (wanted, now())
    ON CONFLICT (key) DO UPDATE SET at = now() WHERE seen.at < now() - seconds * interval '1 s';
    RETURN FOUND;
END $$;
CREATE FUNCTION call_bank() RETURNS bigint LANGUAGE sql AS $$
    DELETE FROM bank_calls WHERE at < now() - interval '5 s';
    INSERT INTO bank_calls DEFAULT VALUES;
    SELECT count(*) FROM bank_calls $$;
CREATE FUNCTION take_labels(block text, units int) RETURNS int LANGUAGE plpgsql AS $$
DECLARE label int;
BEGIN
    UPDATE label_blocks SET used = least(size, used + units) WHERE name = block AND used < size
    RETURNING first_label + used - 1 INTO label;
    IF NOT FOUND THEN RAISE 'the carrier has no label left in block %', block; END IF;
    RETURN label;
END $$;
CREATE FUNCTION work_out_price(product int) RETURNS int LANGUAGE sql AS $$
    SELECT pg_advisory_xact_lock(1), pg_sleep(1.2);
    SELECT price_cents FROM products WHERE id = product $$;
CREATE FUNCTION migrate(wanted int, title text, statement text) RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    INSERT INTO migrations VALUES (wanted, title) ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN RETURN false; END IF;
    EXECUTE statement;
    RETURN true;
END $$;
CREATE VIEW recent_figures AS SELECT
    count(*) FILTER (WHERE placed > now() - interval '10 s') AS placed,
    count(*) FILTER (WHERE placed < now() - interval '8 s' AND NOT EXISTS (SELECT FROM shipments WHERE order_id = orders.id)) AS late,
    count(*) FILTER (WHERE (SELECT sum(cents) FROM charges WHERE order_id = orders.id)
        - (SELECT coalesce(sum(cents), 0) FROM refunds WHERE order_id = orders.id)
        > quantity * (SELECT max(cents)::bigint FROM price_history WHERE product_id = orders.product_id)) AS overcharged,
    (SELECT count(*) FROM shipments WHERE at > now() - interval '20 s' AND NOT EXISTS (SELECT FROM orders WHERE id = order_id)) AS unrecorded
FROM orders WHERE placed > now() - interval '25 s' AND status <> 'cancelled';
GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO shop;
REVOKE UPDATE, DELETE ON charges, refunds, shipments, price_history FROM shop;
GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO shop;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO analyst;
ANALYZE;
