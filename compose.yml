# Put the Slack tokens, the model key and POSTGRES_PASSWORD in .env, then: docker compose up --detach --build
x-promptjury: &promptjury
  build: .
  env_file: .env
  environment:
    PROMPTJURY_DATABASE_URL: postgresql://promptjury@database/promptjury
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
  depends_on:
    database:
      condition: service_healthy
  restart: unless-stopped
  stop_grace_period: 70s  # A process waits up to 60 s for replies that are paid for.

services:
  slack:
    <<: *promptjury

  worker:
    <<: *promptjury
    command: [worker, --port, "3000"]

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: promptjury
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, promptjury]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  database:
