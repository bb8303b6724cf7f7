# An image that holds only the program, for other Dockerfiles to mount or copy it from.
#
#   ./dev build && docker build -f packaging/Dockerfile -t assertcat .
FROM scratch
COPY build/licenses /licenses
COPY build/assertcat /assertcat
ENTRYPOINT ["/assertcat"]
