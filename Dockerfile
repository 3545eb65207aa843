FROM golang:1.26.8-alpine3.23 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /reckon ./cmd/reckon

# The image is for `serve` and the other commands. `up` needs PostgreSQL and Redis beside it.
FROM alpine:3.23.3
COPY --from=build /reckon /usr/local/bin/reckon
USER nobody
ENV RECKON_LISTEN=0.0.0.0:8080
EXPOSE 8080
ENTRYPOINT ["reckon"]
CMD ["serve"]
