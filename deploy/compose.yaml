# The set-up for several machines, on one Docker host. docs/operations.md says how to start it.
name: kbportal

x-kbportal: &kbportal
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  init: true
  networks: [outside, stores]
  environment:
    KB_BASE_URL: ${KB_BASE_URL:-http://127.0.0.1:8000}
    KB_SECRET_KEY: ${KB_SECRET_KEY:?put a long random value in deploy/.env}
    KB_DATABASE_URL: postgresql://kbportal:${POSTGRES_PASSWORD:?put letters and digits in deploy/.env}@postgresql/kbportal
    KB_REDIS_URL: redis://redis:6379/0
    KB_CHROMA_URL: http://chroma:8000
  # Any other KB_ setting in that file reaches the containers too.
  env_file:
    - path: .env
      required: false
  depends_on:
    postgresql: { condition: service_healthy }
    redis: { condition: service_started }
    chroma: { condition: service_started }

services:
  web:
    <<: *kbportal
    command: [kbportal, serve, --host, 0.0.0.0, --processes, "2"]
    # Loopback only: put a proxy that speaks HTTPS in front.
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 15s
      timeout: 10s
      start_period: 60s

  worker:
    <<: *kbportal
    command: [kbportal, worker]
    deploy: { replicas: 2 }

  beat:
    <<: *kbportal
    command: [kbportal, beat]

  postgresql:
    image: postgres:15
    restart: unless-stopped
    networks: [stores]
    environment:
      POSTGRES_USER: kbportal
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgresql:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, kbportal]
      interval: 2s
      retries: 30

  # It holds only wake-up messages and rate counts, so it saves nothing.
  redis:
    image: redis:7
    restart: unless-stopped
    networks: [stores]
    command: [redis-server, --save, ""]

  # From the same image, so that the server is always the version that the client was pinned with.
  chroma:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    init: true
    networks: [stores]
    command: [chroma, run, --path, /data, --host, 0.0.0.0, --port, "8000"]
    environment:
      ANONYMIZED_TELEMETRY: "False"
    volumes: ["chroma:/data"]

networks:
  outside:
  # Chroma has no log-in, so nothing but these containers may reach it.
  stores: { internal: true }

volumes:
  postgresql:
  chroma:
