-- A shop: bulk loads, indexes, joins, reports, and changes under triggers.
CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT, joined TEXT);
CREATE TABLE product(id INTEGER PRIMARY KEY, title TEXT UNIQUE, price REAL, stock INTEGER);
CREATE TABLE sale(id INTEGER PRIMARY KEY, customer INTEGER, product INTEGER, amount INTEGER, day TEXT);
CREATE TABLE audit(product INTEGER, old REAL, new REAL);
CREATE TRIGGER repriced AFTER UPDATE OF price ON product
BEGIN INSERT INTO audit VALUES (old.id, old.price, new.price); END;
CREATE VIEW random AS WITH RECURSIVE r(n, x) AS
  (SELECT 1, 4242 UNION ALL SELECT n + 1, x * 48271 % 2147483647 FROM r) SELECT * FROM r;

BEGIN;
INSERT INTO customer SELECT n, printf('customer %x', x), 'city ' || (x % 211),
  date('2015-01-01', '+' || (x % 3000) || ' days') FROM random LIMIT 8000;
INSERT INTO product SELECT n, 'item-' || hex(x), x % 20000 / 100.0, x % 97 FROM random LIMIT 4000;
CREATE INDEX sale_customer ON sale(customer, day);
INSERT INTO sale SELECT n, 1 + x % 8000, 1 + x / 7 % 4000, 1 + x % 5,
  printf('2024-%02d-%02d', 1 + x % 12, 1 + x / 13 % 28) FROM random LIMIT 60000;
CREATE INDEX sale_product ON sale(product);
COMMIT;
ANALYZE;

SELECT city, count(*), round(sum(amount * price)) AS total FROM sale
  JOIN customer ON customer.id = customer JOIN product ON product.id = product
  GROUP BY city ORDER BY total DESC LIMIT 3;
SELECT substr(day, 1, 7) AS month, count(DISTINCT customer), avg(amount) FROM sale
  GROUP BY month ORDER BY 2 DESC LIMIT 3;
SELECT count(*) FROM customer WHERE name LIKE '%a%7%' AND NOT EXISTS
  (SELECT 1 FROM sale WHERE customer = customer.id AND day BETWEEN '2024-03' AND '2024-06');
SELECT max(running) FROM (SELECT sum(amount) OVER (PARTITION BY product ORDER BY day) AS running
  FROM sale WHERE product < 1200);
SELECT count(*) FROM (SELECT customer FROM sale WHERE amount = 5
  EXCEPT SELECT id FROM customer WHERE upper(city) GLOB '*1');
SELECT length(group_concat(title)) FROM (SELECT title FROM product ORDER BY lower(title) DESC);

BEGIN;
UPDATE product SET price = price * 1.05, stock = stock +
  (SELECT coalesce(sum(amount), 0) FROM sale WHERE product = product.id);
UPDATE sale SET day = replace(day, '2024', '2025') WHERE id % 4 = 0;
DELETE FROM sale WHERE customer IN (SELECT id FROM customer WHERE joined < '2016-06');
COMMIT;
SELECT count(*), (SELECT count(*) FROM audit) FROM sale;
PRAGMA integrity_check;
