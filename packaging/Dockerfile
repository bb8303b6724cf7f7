# Compiles assertcat, and makes an image that holds only the program, for other Dockerfiles to mount
# or copy it from. It is amd64 on every machine, as the images that Antithesis runs are.
#
#   docker build -f packaging/Dockerfile -t assertcat .
#   docker build -f packaging/Dockerfile --target packages --output dist .
FROM --platform=linux/amd64 debian:12 AS build
WORKDIR /src
COPY . .
RUN ./dev package && strip build/assertcat

FROM scratch AS packages
COPY --from=build /src/build/*.tar.gz /src/build/*.deb /src/build/*.whl /src/build/SHA256SUMS /

FROM --platform=linux/amd64 scratch
COPY --from=build /src/build/licenses /licenses
COPY --from=build /src/build/assertcat /assertcat
ENTRYPOINT ["/assertcat"]
