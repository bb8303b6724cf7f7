FROM debian:12
RUN apt-get update && apt-get install -y --no-install-recommends etcd-server
CMD exec etcd --name "$HOSTNAME" --data-dir /var/lib/etcd/data \
    --listen-peer-urls http://0.0.0.0:2380 --initial-advertise-peer-urls "http://$HOSTNAME:2380" \
    --listen-client-urls http://0.0.0.0:2379 --advertise-client-urls "http://$HOSTNAME:2379"
