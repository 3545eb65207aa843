-- Run by psql at the first start of docker-compose.yml's PostgreSQL. Neither role can enter the other's databases.
\getenv books_password BOOKS_PASSWORD
\getenv temporal_password TEMPORAL_PASSWORD

CREATE ROLE reckon LOGIN PASSWORD :'books_password';
CREATE DATABASE reckon OWNER reckon;

CREATE ROLE temporal LOGIN PASSWORD :'temporal_password';
CREATE DATABASE temporal OWNER temporal;
CREATE DATABASE temporal_visibility OWNER temporal;

REVOKE CONNECT ON DATABASE reckon, temporal, temporal_visibility FROM PUBLIC;
