#include "trees/dockerfile/base_images.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace assertcat::dockerfile {
namespace {

constexpr llvm::StringRef kOfficialImages =
    "almalinux alpine amazoncorretto amazonlinux archlinux bash buildpack-deps busybox caddy "
    "cassandra centos clickhouse clojure consul couchbase couchdb dart debian docker "
    "eclipse-temurin elasticsearch elixir erlang fedora flink gcc golang gradle groovy haproxy "
    "haskell httpd ibm-semeru-runtimes influxdb julia maven mariadb memcached mongo mono mysql "
    "nats neo4j nginx node openjdk oraclelinux perl photon php postgres pypy python r-base "
    "rabbitmq redis registry rockylinux ros ruby rust sapmachine solr spark swift tomcat traefik "
    "ubuntu vault zookeeper";

// Each is one name in the path of a repository.
constexpr llvm::StringRef kPublishers =
    "amazonlinux amd64 arm64v8 astral-sh azul bitnami bitnamilegacy centos chainguard condaforge "
    "confluentinc continuumio coreos denoland devcontainers distroless dotnet fedora graalvm "
    "lukemathwalker mambaorg nixos nvidia opensuse oven pypa rustlang ubi8 ubi9 ubi10";

}  // namespace

std::string repository_of(std::string_view image) {
  llvm::StringRef name = llvm::StringRef(image).split('@').first;
  name = name.take_front(name.find(':', name.rfind('/') + 1));
  for (const llvm::StringRef prefix : {"localhost/", "docker.io/", "mirror.gcr.io/", "library/"}) {
    name.consume_front(prefix);
  }
  return name.str();
}

bool is_public_image(std::string_view image) {
  const std::string repository = repository_of(image);
  llvm::StringRef name = repository;
  // Mirrors keep the official images under this name.
  if (name.contains("/library/")) name = name.split("/library/").second;
  if (!name.contains('/')) return llvm::is_contained(llvm::split(kOfficialImages, ' '), name);
  return llvm::any_of(llvm::split(name.rsplit('/').first, '/'), [](llvm::StringRef part) {
    return llvm::is_contained(llvm::split(kPublishers, ' '), part);
  });
}

}  // namespace assertcat::dockerfile
