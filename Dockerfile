# docker build -t clustersweep .
# docker run --rm clustersweep demo
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
ARG VERSION=dev
RUN --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X github.com/clustersweep/clustersweep/cli.version=$VERSION" \
    -o /clustersweep ./cli/clustersweep

# It has CA certificates and a user that is not root. It has no shell, so no credential_process can run in it.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /clustersweep /usr/local/bin/clustersweep
COPY LICENSE /usr/share/doc/clustersweep/LICENSE
ENTRYPOINT ["clustersweep"]
CMD ["--help"]
