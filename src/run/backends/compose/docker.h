// The user's Docker engine, through its HTTP API. A call takes a few milliseconds where the client
// takes a process, so faults strike when they are due. Everything throws Error.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "trees/descriptor.h"

namespace assertcat::run::compose {

using nlohmann::json;

struct Reply {
  int status = 0;
  json body;

  [[nodiscard]] bool is_ok() const { return status < 400; }
  // Gives the body. `action` follows "cannot".
  json require(std::string_view action) &&;
};

class Docker {
 public:
  // `host` is as in DOCKER_HOST.
  explicit Docker(std::string host);

  [[nodiscard]] const std::string& host() const { return host_; }

  // `request` is a method and a path, such as "GET /info". The result is readable once the engine
  // has answered.
  [[nodiscard]] Descriptor send(std::string_view request, const json& body = {}) const;
  static Reply receive(const Descriptor& connection);
  Reply call(std::string_view request, const json& body = {}) const {  // NOLINT(*-nodiscard)
    return receive(send(request, body));
  }
  // Gives the connection, at the start of the reply's body.
  [[nodiscard]] Descriptor stream(std::string_view request, std::string_view action,
                                  const json& body = {}) const;
  static json read_body(const Descriptor& connection);

 private:
  std::string host_;
};

// What a container prints, from a stream that was attached to it.
class AttachedOutput {
 public:
  AttachedOutput(Descriptor stream, bool is_terminal)
      : stream_(std::move(stream)), is_terminal_(is_terminal) {}

  [[nodiscard]] const Descriptor& stream() const { return stream_; }
  // Reads once, and gives nothing at the end.
  [[nodiscard]] std::optional<std::string> read_some();

 private:
  Descriptor stream_;
  bool is_terminal_;    // else each piece has a header that gives its size
  std::string header_;  // as far as it has come
  size_t left_ = 0;     // of the current piece
};

// A member, or null where there is none.
[[nodiscard]] const json& member(const json& object, std::string_view key);
// "" unless that member is a string.
[[nodiscard]] std::string text_at(const json& object, std::string_view key);
[[nodiscard]] std::string percent_encoded(std::string_view text);

}  // namespace assertcat::run::compose
