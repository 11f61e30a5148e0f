# See docs/hosting.md. It needs DOMAIN, BOOKREC_SECRET_KEY and POSTGRES_PASSWORD in .env.
x-bookrec: &bookrec
  build: .
  init: true
  restart: unless-stopped
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }
  volumes: [shared:/shared]
  environment:
    BOOKREC_URL: https://${DOMAIN:?}
    BOOKREC_SECRET_KEY: ${BOOKREC_SECRET_KEY:?}
    BOOKREC_STORAGE: /shared
    BOOKREC_HSTS_SUBDOMAINS: ${BOOKREC_HSTS_SUBDOMAINS:-off}
    # Only the proxy is published, so whatever reaches the site from these networks is ours.
    BOOKREC_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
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
    image: postgres:17
    restart: unless-stopped
    command: -c max_connections=300
    environment:
      POSTGRES_USER: bookrec
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username bookrec
      interval: 5s
  redis:
    image: redis:7
    restart: unless-stopped
  proxy:
    image: caddy:2
    restart: unless-stopped
    command: caddy reverse-proxy --from ${DOMAIN:?} --to web:8000
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]

volumes:
  certificates:
  postgres:
  shared:
