# Needs the image that packaging/Dockerfile makes, under the name assertcat.
FROM debian:12 AS compile
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates clang-19 curl
RUN curl -fsSL --create-dirs -o /sdk/antithesis_sdk.h \
    https://raw.githubusercontent.com/antithesishq/antithesis-sdk-cpp/main/antithesis_sdk.h
COPY inventory /src
RUN clang++-19 -std=c++20 -O2 -I /sdk /src/main.cpp -o /inventory

FROM python:3.11-slim-bookworm
RUN pip install --no-cache-dir antithesis==0.4.0
COPY --from=compile /inventory /app/bin/inventory
COPY checkout /app/checkout
COPY inventory /app/inventory
COPY test /opt/antithesis/test/v1
ENV PATH=/app/bin:$PATH PYTHONPATH=/app
RUN ln -s /app /opt/antithesis/catalog

COPY --from=assertcat /assertcat /assertcat
RUN ["/assertcat", "build", "-o", "/antithesis-manifest"]
ENTRYPOINT ["/assertcat", "register", "/antithesis-manifest", "--"]

USER nobody
CMD ["python3", "-m", "checkout"]
