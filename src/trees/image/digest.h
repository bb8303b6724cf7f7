// Digests as images write them: "sha256:" or "sha512:", then lower-case hex.
#pragma once

#include <future>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace assertcat::image {

// The digest that a member's clean path promises, as /blobs/sha256/HEX and /HEX.json do.
[[nodiscard]] std::optional<std::string> digest_in_path(std::string_view path);

// The member that holds this digest's bytes. Throws Error if it is no digest that we can check.
[[nodiscard]] std::string path_of_digest(std::string_view digest);

// Throws Error if they differ.
void expect_digest(std::string_view actual, std::string_view expected);

class Hasher {
 public:
  // Uses the algorithm of the digest `like`. With std::launch::async, the caller can decompress
  // while another thread hashes.
  explicit Hasher(std::string_view like, std::launch launch = std::launch::deferred);
  ~Hasher();

  void add(std::string_view bytes);
  [[nodiscard]] std::string finish();

 private:
  struct State;

  std::unique_ptr<State> state_;
  std::launch launch_;
  std::string filling_;
  std::string hashing_;
  std::future<void> hashed_;  // last, so that it is waited for before the rest goes
};

}  // namespace assertcat::image
