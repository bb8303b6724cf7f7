x-member: &member
  image: assertcat-etcd-node
  build: node
  environment:
    ETCD_INITIAL_CLUSTER: etcd1=http://etcd1:2380,etcd2=http://etcd2:2380,etcd3=http://etcd3:2380

services:
  etcd1: {<<: *member, hostname: etcd1}
  etcd2: {<<: *member, hostname: etcd2}
  etcd3: {<<: *member, hostname: etcd3}
  client:
    image: assertcat-etcd-client
    build: client
    environment:
      # "serializable" plants the bug: a member then answers from its own copy of the data.
      READS: ${READS:-linearizable}
