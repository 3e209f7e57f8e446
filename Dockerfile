# The image that `simulate kube` runs: see docs/guides/kubernetes.md.
FROM --platform=$BUILDPLATFORM golang:1.26-bookworm AS build
WORKDIR /source
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -o /simulate ./cmd/simulate

# Node runs TypeScript worlds. Use the version that the server has.
FROM node:22-bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /simulate /usr/local/bin/
# A pod lays the scenario's files over this folder, so it must be writable.
RUN install -d -o 1000 -g 1000 /world
WORKDIR /world
USER 1000:1000
ENTRYPOINT ["simulate"]
