# See docs/hosting.md. It needs DOMAIN, BOOKREC_SECRET_KEY and POSTGRES_PASSWORD in .env.
x-service: &service
  restart: unless-stopped
  # By default, Docker lets a log grow until the disk is full.
  logging:
    driver: local
    options: { max-size: 10m, max-file: "3" }

x-bookrec: &bookrec
  <<: *service
  build: .
  init: true
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }
  volumes: [shared:/shared, backups:/backups]
  # Every setting in this file is passed on, unless it is given below.
  env_file: [{ path: .env, required: false }]
  environment:
    BOOKREC_DATA_DIR: /data
    BOOKREC_URL: https://${DOMAIN:?}
    BOOKREC_SECRET_KEY: ${BOOKREC_SECRET_KEY:?}
    BOOKREC_STORAGE: ${BOOKREC_STORAGE:-/shared}
    BOOKREC_HSTS_SUBDOMAINS: ${BOOKREC_HSTS_SUBDOMAINS:-off}
    # Only the proxy is published, so whatever reaches the site from these networks is ours.
    BOOKREC_TRUSTED_PROXIES: ${BOOKREC_TRUSTED_PROXIES:-10.0.0.0/8,172.16.0.0/12,192.168.0.0/16}
    DATABASE_URL: postgres://bookrec:${POSTGRES_PASSWORD:?}@postgres/bookrec
    REDIS_URL: redis://redis:6379/0
    EMAIL_URL: ${EMAIL_URL:-}

services:
  web:
    <<: *bookrec
    command: serve --role web --host 0.0.0.0
  worker:
    <<: *bookrec
    command: serve --role worker
  postgres:
    <<: *service
    # Another major version could not open the volume.
    image: postgres:17
    # Parallel queries and VACUUM share memory through /dev/shm, of which Docker allows 64 MB.
    shm_size: 256mb
    command: >-
      -c max_connections=${POSTGRES_MAX_CONNECTIONS:-300}
      -c shared_buffers=${POSTGRES_SHARED_BUFFERS:-64MB}
      -c autovacuum_max_workers=1
      -c jit=off
    environment:
      POSTGRES_USER: bookrec
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username bookrec
      interval: 5s
  redis:
    <<: *service
    image: redis:7
  proxy:
    <<: *service
    image: caddy:2
    command: caddy reverse-proxy --from ${DOMAIN:?} --to web:8000
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]

volumes:
  backups:
  certificates:
  postgres:
  shared:
