-- Makes the tutorial's four Parquet files. Run it with DuckDB in this folder: duckdb < samples.sql
CREATE MACRO orders(n) AS TABLE
  SELECT id, 'customer ' || id % 7 AS customer, (5 + id % 40)::DECIMAL(8, 2) AS total FROM range(1, n + 1) t(id);

COPY (FROM orders(100)) TO 'first.parquet';
COPY (SELECT *, hash(customer) AS customer_hash FROM orders(110)) TO 'hashed.parquet';
COPY (SELECT *, hash(customer)::DECIMAL(20, 0) AS customer_hash FROM orders(110)) TO 'cast.parquet';
COPY (SELECT id, customer, hash(customer)::DECIMAL(20, 0) AS customer_hash FROM orders(70)) TO 'broken.parquet';
