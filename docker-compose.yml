# Temporal on PostgreSQL, its UI, the store and pawl's workers. docs/reference/deploy.md says what to put in .env.
# No password has a default: without them, the database and the store refuse to start.
name: pawl

x-container: &container
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: [no-new-privileges=true]
  # This driver rotates its files.
  logging: { driver: local }

x-probe: &probe
  interval: 30s
  timeout: 15s
  start_period: 2m
  start_interval: 2s

x-job: &job
  <<: *container
  image: temporalio/admin-tools:1.31.0
  restart: "no"
  entrypoint: [sh, -euc]

x-store-keys: &store-keys
  AWS_ACCESS_KEY_ID: pawl
  AWS_SECRET_ACCESS_KEY: ${PAWL_STORE_PASSWORD}

x-worker-environment: &worker-environment
  <<: *store-keys
  TEMPORAL_ADDRESS: temporal:7233
  TEMPORAL_NAMESPACE: ${TEMPORAL_NAMESPACE:-default}
  AWS_ENDPOINT_URL_S3: http://store:8333
  PAWL_STORE: s3://pawl
  PAWL_CREATE_BUCKET: "1"
  PAWL_LOG_LEVEL: ${PAWL_LOG_LEVEL:-info}

x-worker: &worker
  <<: *container
  build:
    context: .
    args:
      PAWL_UID: ${PAWL_UID:-1000}
      PAWL_GID: ${PAWL_GID:-1000}
  user: node
  read_only: true
  tmpfs: [/tmp]
  # Bubblewrap and Chromium make user namespaces, and need no capability for that.
  security_opt:
    - no-new-privileges=true
    # Docker's own filter refuses new namespaces and mounts.
    - seccomp=./deploy/seccomp.json
    # Its AppArmor profile refuses mounts. On Ubuntu, load deploy/apparmor and name it here.
    - apparmor=${PAWL_APPARMOR:-unconfined}
    # The kernel mounts no new /proc while parts of the container's own are masked.
    - systempaths=unconfined
  environment: *worker-environment
  networks: [work]
  depends_on:
    namespace: { condition: service_completed_successfully }
    store: { condition: service_healthy }
  healthcheck:
    <<: *probe
    test: [CMD, pawl, health, "9464"]
  stop_grace_period: 1m

services:
  postgres:
    <<: *container
    image: postgres:16.15-bookworm
    user: postgres
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: ${PAWL_DATABASE_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    networks: [database]
    healthcheck:
      <<: *probe
      # Over TCP, since a first start runs a temporary server on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]

  # Makes Temporal's two databases, or brings them up to the image's version.
  schema:
    <<: *job
    command:
      - |
        migrate() {
          temporal-sql-tool --db "$$1" create
          temporal-sql-tool --db "$$1" setup-schema -v 0.0
          temporal-sql-tool --db "$$1" update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        migrate temporal temporal
        migrate temporal_visibility visibility
    environment:
      SQL_PLUGIN: postgres12
      SQL_HOST: postgres
      SQL_PORT: "5432"
      SQL_USER: temporal
      SQL_PASSWORD: ${PAWL_DATABASE_PASSWORD}
    networks: [database]
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    <<: *container
    image: temporalio/server:1.31.0
    environment:
      DB: postgres12
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${PAWL_DATABASE_PASSWORD}
      BIND_ON_IP: 0.0.0.0
      # Its parts are one process. The default is one of the container's three addresses, which a restart may change.
      TEMPORAL_BROADCAST_ADDRESS: 127.0.0.1
      TEMPORAL_VERSION_CHECK_DISABLED: "1"
      LOG_LEVEL: warn
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
    configs: [{ source: temporal, target: /etc/temporal/dynamic.yaml }]
    ports: ["127.0.0.1:7233:7233"]
    networks: [database, ui, work]
    depends_on:
      schema: { condition: service_completed_successfully }
    healthcheck:
      <<: *probe
      test: [CMD, nc, -z, 127.0.0.1, "7233"]

  # The server listens before it is ready, and takes some seconds to learn of a new namespace.
  namespace:
    <<: *job
    command:
      - |
        operator() { temporal operator "$$@" --namespace "$$TEMPORAL_NAMESPACE"; }
        prepare() {
          { operator namespace describe || operator namespace create --retention 90d; } &&
            operator search-attribute create --name PawlRepo --type Keyword --name PawlPhase --type Keyword
        }
        for _ in $$(seq 60); do prepare && exit; sleep 2; done
        exit 1
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: ${TEMPORAL_NAMESPACE:-default}
    networks: [work]
    depends_on:
      temporal: { condition: service_healthy }

  ui:
    <<: *container
    image: temporalio/ui:2.49.1
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: ${TEMPORAL_NAMESPACE:-default}
      # It is served over plain HTTP, where some browsers drop a secure cookie.
      TEMPORAL_CSRF_COOKIE_INSECURE: "true"
    ports: ["127.0.0.1:8233:8080"]
    networks: [ui]
    depends_on:
      temporal: { condition: service_healthy }
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/healthz"]

  store:
    <<: *container
    image: chrislusf/seaweedfs:4.18
    user: seaweed
    # Without a key, SeaweedFS would let everybody in.
    entrypoint: [sh, -c, ': "$${AWS_SECRET_ACCESS_KEY:?Set PAWL_STORE_PASSWORD in .env}"; exec weed "$$@"', weed]
    # The master, the volumes and the filer take no key, so only the S3 gateway listens beyond the container's loopback.
    command:
      - -logtostderr
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.peers=none
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
    environment:
      <<: *store-keys
      # The gateway's gRPC port, 18333, adds keys for anyone, and has no switch or address of its own. With these it
      # demands mutual TLS, and since it has no certificate, no handshake succeeds. Nothing here uses that port.
      WEED_GRPC_S3_CERT: /dev/null
      WEED_GRPC_S3_KEY: /dev/null
      WEED_GRPC_CA: /dev/null
    volumes: [store:/data]
    ports: ["127.0.0.1:8333:8333"]
    networks: [work]
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
    stop_grace_period: 1m

  # Workflows and the inbox. It alone sees your repositories, and holds a forge's token.
  pawl:
    <<: *worker
    command: [up, --queues, pawl, --port, "7295", --listen-all, --metrics, "0.0.0.0:9464"]
    environment:
      <<: *worker-environment
      TEMPORAL_UI_URL: http://127.0.0.1:8233
    env_file: [{ path: .env.pawl, required: false }]
    volumes:
      - pawl:/var/lib/pawl/state
      - locks:/var/lib/pawl/locks
      # At the same path as on the host, since a run names its repository by path.
      - type: bind
        source: ${PAWL_REPOS:-/srv/repos}
        target: ${PAWL_REPOS:-/srv/repos}
        bind: { create_host_path: false }
    # The inbox answers only under its own port, so both numbers must be that one.
    ports: ["127.0.0.1:7295:7295"]

  # Agents, builds and checks. It alone holds the models' keys.
  agent:
    <<: *worker
    command: [worker, --queues, pawl-agent, --slots, "${PAWL_SLOTS:-32}", --metrics, "0.0.0.0:9464"]
    env_file: [{ path: .env.agent, required: false }]
    volumes: [agent:/var/lib/pawl/state, locks:/var/lib/pawl/locks]

  measure:
    <<: *worker
    command: [worker, --queues, pawl-measure, --metrics, "0.0.0.0:9464"]
    env_file: [{ path: .env.measure, required: false }]
    volumes: [measure:/var/lib/pawl/state, locks:/var/lib/pawl/locks]

configs:
  temporal:
    # The default of 20 polls a second makes up half of an activity's latency.
    content: |
      history.transferProcessorMaxPollRPS: [{ value: 1000 }]

networks:
  database: { internal: true }
  ui:
  work:

volumes:
  database:
  store:
  # Caches, and the locks through which a measurement has the host to itself.
  pawl:
  agent:
  measure:
  locks:
