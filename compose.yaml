# PostgreSQL, a server and two workers. It is not run in CI. See docs/production.md.
name: nightschool

x-nightschool: &nightschool
  build: .
  environment:
    NIGHTSCHOOL_DB: postgresql://nightschool@db/nightschool
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
  depends_on:
    db: { condition: service_healthy }
  restart: unless-stopped
  stop_grace_period: 30s  # A worker finishes the batch in hand.
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  db:
    image: pgvector/pgvector:pg18
    user: postgres
    environment:
      POSTGRES_USER: nightschool
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes: ["data:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens on a socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, nightschool]
      interval: 2s
      retries: 30
    restart: unless-stopped

  server:
    <<: *nightschool
    command: [serve, --bind, 0.0.0.0, --port, "8750", --no-jobs, --no-link]
    ports: ["127.0.0.1:8750:8750"]

  worker:
    <<: *nightschool
    command: [worker]
    deploy: { replicas: 2 }

volumes:
  data:
