# Untested: no container engine was at hand when this was written.
# PostgreSQL and three workers for one project; see docs/teams.md.
#
#   export PGPASSWORD=... PROJECT=/path/to/your/project
#   docker compose up --build
services:
  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: assay
      POSTGRES_PASSWORD: ${PGPASSWORD:?choose a password}
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["evidence:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "assay"]
      interval: 2s
      retries: 30

  worker:
    build: .
    deploy: {replicas: 3}
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      ASSAY_DATABASE_URL: postgres://assay@postgres/assay
      PGPASSWORD: ${PGPASSWORD}
      # A name without a value is passed on from your shell.
      OPENAI_API_KEY:
      ANTHROPIC_API_KEY:
    volumes: ["${PROJECT:?name your project's folder}:/project:ro"]
    restart: unless-stopped
    # Calls in flight have been paid for, so let them finish.
    stop_grace_period: 10m

volumes:
  evidence:
