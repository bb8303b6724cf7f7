FROM debian:12
RUN apt-get update && apt-get install -y --no-install-recommends python3 python3-pip
RUN pip install --no-cache-dir --break-system-packages antithesis==0.4.0
COPY test /opt/antithesis/test/v1
RUN ln -s test/v1 /opt/antithesis/catalog
USER nobody
CMD ["python3", "/opt/antithesis/test/v1/registers/helper_setup.py"]
