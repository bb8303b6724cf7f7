#include "run/backends/compose/docker.h"

#include <sys/socket.h>

#include <array>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/Errno.h>

#include "run/backends/compose/channel.h"
#include "run/system.h"
#include "support/error.h"

namespace assertcat::run::compose {
namespace {

constexpr std::string_view kScheme = "unix://";
constexpr std::string_view kHear = "hear from the Docker engine";
// Saving a large image takes minutes before the first byte comes.
constexpr timeval kPatience = {.tv_sec = 600};

size_t read_into(std::span<char> block, const Descriptor& connection) {
  return checked(
      llvm::sys::RetryAfterSignal(-1, read, connection.get(), block.data(), block.size()), kHear);
}

// Byte by byte, so that none of a stream is taken.
int read_status(const Descriptor& connection) {
  std::string head;
  for (char byte = 0; !head.ends_with("\r\n\r\n"); head += byte) {
    if (read_into({&byte, 1}, connection) == 0) throw Error("the Docker engine hung up");
  }
  int status = 0;
  if (llvm::StringRef(head).split(' ').second.take_front(3).getAsInteger(10, status)) {
    throw Error("the Docker engine's socket does not answer in HTTP");
  }
  return status;
}

}  // namespace

json Docker::read_body(const Descriptor& connection) {
  std::string text;
  std::array<char, 8192> block;
  while (const size_t size = read_into(block, connection)) text.append(block.data(), size);
  json body = json::parse(text, nullptr, /*allow_exceptions=*/false);
  return body.is_discarded() ? json{{"message", text}} : body;
}

json Reply::require(std::string_view action) && {
  if (!is_ok()) throw Error(fmt::format("cannot {}: {}", action, text_at(body, "message")));
  return std::move(body);
}

Docker::Docker(std::string host) : host_(std::move(host)) {
  if (!host_.starts_with(kScheme)) {
    throw Error(fmt::format(
        "the Docker engine at {} is not reached by a Unix socket; a run mounts files of this "
        "machine, so it needs an engine here",
        host_));
  }
}

Descriptor Docker::send(std::string_view request, const json& body) const {
  const std::string action = "reach the Docker engine at " + host_;
  Descriptor connection = connect_to(host_.substr(kScheme.size()), SOCK_STREAM, action);
  setsockopt(connection.get(), SOL_SOCKET, SO_RCVTIMEO, &kPatience, sizeof kPatience);
  const std::string payload = body.is_null() ? "" : body.dump();
  // With version 1.0, a reply has no chunks and ends with the connection.
  const std::string text = fmt::format(
      "{} HTTP/1.0\r\nHost: docker\r\nContent-Type: application/json\r\nContent-Length: "
      "{}\r\n\r\n{}",
      request, payload.size(), payload);
  if (!send_message(connection, text)) fail_to(action);
  return connection;
}

Reply Docker::receive(const Descriptor& connection) {
  const int status = read_status(connection);
  return {status, read_body(connection)};
}

Descriptor Docker::stream(std::string_view request, std::string_view action,
                          const json& body) const {
  Descriptor connection = send(request, body);
  Reply reply{read_status(connection)};
  if (!reply.is_ok()) reply.body = read_body(connection);
  std::move(reply).require(action);
  return connection;
}

std::optional<std::string> AttachedOutput::read_some() {
  constexpr size_t kHeaderBytes = 8;
  std::array<char, 65536> block;
  std::string_view rest(block.data(), read_into(block, stream_));
  if (rest.empty()) return std::nullopt;
  if (is_terminal_) return std::string(rest);
  std::string text;
  while (!rest.empty()) {
    const bool is_header = left_ == 0;
    const std::string_view part = rest.substr(0, is_header ? kHeaderBytes - header_.size() : left_);
    rest.remove_prefix(part.size());
    (is_header ? header_ : text) += part;
    if (!is_header) left_ -= part.size();
    if (header_.size() < kHeaderBytes) continue;
    left_ = llvm::support::endian::read32be(header_.data() + 4);
    header_.clear();
  }
  return text;
}

const json& member(const json& object, std::string_view key) {
  static const json kNull;
  const auto found = object.find(key);
  return found == object.end() ? kNull : *found;
}

std::string text_at(const json& object, std::string_view key) {
  const json& value = member(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const bool is_safe = llvm::isAlnum(c) || std::string_view("/:@._-").find(c) != text.npos;
    encoded += is_safe ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

}  // namespace assertcat::run::compose
