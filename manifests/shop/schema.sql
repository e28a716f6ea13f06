CREATE TABLE products (id int PRIMARY KEY, name text NOT NULL, price_cents int NOT NULL);
CREATE TABLE stock (product_id int PRIMARY KEY REFERENCES products, available int NOT NULL CHECK (available >= 0));
CREATE TABLE reservations (
    order_id text, product_id int REFERENCES products, quantity int NOT NULL,
    shipped boolean NOT NULL DEFAULT false, PRIMARY KEY (order_id, product_id)
);
CREATE TABLE payments (order_id text PRIMARY KEY, cents int NOT NULL, signature text NOT NULL);
CREATE TABLE orders (
    id text PRIMARY KEY, cents int NOT NULL, status text NOT NULL, placed timestamptz NOT NULL DEFAULT now()
);
CREATE TABLE reviews (product_id int PRIMARY KEY REFERENCES products, stars int NOT NULL);
CREATE TABLE invoices (order_id text PRIMARY KEY, cents int NOT NULL);
CREATE TABLE refunds (order_id text PRIMARY KEY, cents int NOT NULL);
CREATE TABLE customers (id int PRIMARY KEY, country text NOT NULL);
CREATE INDEX products_name ON products (name);
INSERT INTO products
SELECT row_number() OVER (), finish || ' ' || item, 450 * length(finish || item)
FROM unnest('{oak,ash,pine,birch,walnut,steel,brass,linen,wool,clay}'::text[]) AS finish,
     unnest('{lamp,stool,shelf,tray,bowl,hook,frame,basket,clock,vase}'::text[]) AS item;
INSERT INTO stock SELECT id, 100000 FROM products;
INSERT INTO reviews SELECT id, 1 + id % 5 FROM products;
GRANT SELECT, INSERT, UPDATE ON ALL TABLES IN SCHEMA public TO shop;
