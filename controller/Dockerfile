# Build from the repository's root: docker build -f controller/Dockerfile .
FROM rust:1.95-alpine AS build
RUN apk add --no-cache musl-dev
WORKDIR /src
COPY . .
RUN cargo build --release --locked --package solrcloud-controller

FROM scratch
COPY --from=build /src/target/release/solrcloud-controller /
COPY LICENSE /
USER 65532:65532
ENTRYPOINT ["/solrcloud-controller"]
