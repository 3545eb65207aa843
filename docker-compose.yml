# Reckon and all that it needs, on one host. See docs/deployment.md.
#
#   deploy/make-secrets.sh
#   docker compose up -d --build
name: reckon

x-healthcheck: &healthcheck
  interval: 5s
  timeout: 10s
  retries: 24

x-reckon: &reckon
  build:
    context: .
    args:
      VERSION: ${VERSION:-dev}
  read_only: true
  volumes: [/tmp] # temporary files of large downloads
  cap_drop: [ALL]
  environment:
    RECKON_DATABASE_URL: postgres://reckon:${BOOKS_PASSWORD:?run deploy/make-secrets.sh}@postgres:5432/reckon?sslmode=disable
    RECKON_REDIS_URL: redis://default:${REDIS_PASSWORD:?run deploy/make-secrets.sh}@redis:6379/0
    RECKON_TEMPORAL_ADDRESS: temporal:7233
    RECKON_TEMPORAL_NAMESPACE: reckon
    RECKON_TEMPORAL_UI_URL: http://127.0.0.1:8233
    RECKON_PAYLOAD_KEYS: ${PAYLOAD_KEYS:?run deploy/make-secrets.sh}
    RECKON_METRICS_LISTEN: 0.0.0.0:9464
    # These are passed on if they are set, in .env or the shell.
    RECKON_KAFKA_BROKERS:
    RECKON_OTLP_ENDPOINT:
    RECKON_OUTBOUND_ALLOW:
    RECKON_RATE_LIMIT:

services:
  postgres:
    image: postgres:17.11-alpine
    restart: unless-stopped
    command: [postgres, -c, max_connections=300, -c, shared_buffers=512MB]
    shm_size: 256mb
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/make-secrets.sh}
      BOOKS_PASSWORD: ${BOOKS_PASSWORD:?run deploy/make-secrets.sh}
      TEMPORAL_PASSWORD: ${TEMPORAL_PASSWORD:?run deploy/make-secrets.sh}
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./deploy/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      <<: *healthcheck
      # Over TCP, because the server that runs the first start's scripts listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]

  redis:
    image: redis:7.4.7-alpine
    restart: unless-stopped
    # Redis only saves work, so it keeps nothing on disk and may forget.
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?run deploy/make-secrets.sh}", --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run deploy/make-secrets.sh}
    healthcheck:
      <<: *healthcheck
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  temporal-schema:
    image: &temporal-tools temporalio/admin-tools:1.32.1
    command:
      - sh
      - -ec
      - |
        for store in temporal:temporal temporal_visibility:visibility; do
          export SQL_DATABASE=$${store%:*}
          temporal-sql-tool setup-schema --version 0.0
          temporal-sql-tool update-schema --schema-name postgresql/v12/$${store#*:}
        done
    environment:
      SQL_PLUGIN: postgres12_pgx
      SQL_HOST: postgres
      SQL_PORT: 5432
      SQL_USER: temporal
      SQL_PASSWORD: ${TEMPORAL_PASSWORD:?run deploy/make-secrets.sh}
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.32.1
    restart: unless-stopped
    environment:
      DB: postgres12_pgx
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${TEMPORAL_PASSWORD:?run deploy/make-secrets.sh}
      BIND_ON_IP: 0.0.0.0
      NUM_HISTORY_SHARDS: 16 # fixed for good by the first start
      LOG_LEVEL: warn
      TEMPORAL_ALLOW_NO_AUTH: "true" # it has no port on the host
    volumes:
      - ./deploy/temporal.yml:/etc/temporal/config/dynamicconfig/docker.yaml:ro
    depends_on:
      temporal-schema: { condition: service_completed_successfully }
    healthcheck:
      <<: *healthcheck
      test: [CMD, nc, -z, 127.0.0.1, "7233"]

  temporal-namespace:
    image: *temporal-tools
    command:
      - sh
      - -c
      - |
        for try in $$(seq 60); do
          temporal operator namespace describe --namespace reckon > /dev/null && exit 0
          temporal operator namespace create --namespace reckon --retention 7d
          sleep 2
        done
        exit 1
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    depends_on:
      temporal: { condition: service_healthy }

  temporal-ui:
    image: temporalio/ui:2.55.0
    restart: unless-stopped
    ports: ["127.0.0.1:8233:8080"]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: reckon
      # The browser calls this address, with the cookie of Reckon's console.
      TEMPORAL_CODEC_ENDPOINT: http://127.0.0.1:8080/codec
      TEMPORAL_CODEC_INCLUDE_CREDENTIALS: "true"
      TEMPORAL_CSRF_COOKIE_INSECURE: "true" # the pages are plain HTTP
      TEMPORAL_DISABLE_NEWS_FETCH: "true"
    depends_on:
      temporal-namespace: { condition: service_completed_successfully }
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/"]

  migrate:
    <<: *reckon
    command: [migrate]
    depends_on:
      postgres: { condition: service_healthy }

  reckon:
    <<: *reckon
    command: [serve]
    restart: unless-stopped
    stop_grace_period: 1m
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:9464:9464"]
    depends_on:
      migrate: { condition: service_completed_successfully }
      redis: { condition: service_healthy }
      temporal-namespace: { condition: service_completed_successfully }
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/readyz"]

  kafka:
    profiles: [kafka]
    image: apache/kafka:4.1.1
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      <<: *healthcheck
      test: [CMD, nc, -z, 127.0.0.1, "9092"]

volumes:
  postgres:
  kafka:
