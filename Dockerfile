# Untested: no container engine was at hand when this was written.
# An image for workers. Mount a checkout of your project at /project. If the
# project has Python or JavaScript code, copy the binary into its own image.
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /assay ./cmd/assay

FROM debian:bookworm-slim
# With git, a worker can tell that its checkout is at another commit than the run.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system --add safe.directory /project
COPY --from=build /assay /usr/local/bin/assay
USER nobody
WORKDIR /project
ENTRYPOINT ["assay"]
CMD ["worker", "--listen", ":9464"]
