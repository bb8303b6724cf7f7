#include "trees/image/digest.h"

#include <array>

// The later interface would link all of OpenSSL and read its configuration from the machine.
#define OPENSSL_API_COMPAT 10101
#include <openssl/sha.h>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "support/error.h"
#include "support/text.h"
#include "support/thread.h"
#include "trees/image/bounds.h"

namespace assertcat::image {
namespace {

bool is_digest(llvm::StringRef algorithm, llvm::StringRef hex) {
  return ((algorithm == "sha256" && hex.size() == 64) ||
          (algorithm == "sha512" && hex.size() == 128)) &&
         hex.find_first_not_of("0123456789abcdef") == llvm::StringRef::npos;
}

}  // namespace

std::optional<std::string> digest_in_path(std::string_view path) {
  llvm::StringRef algorithm = "sha256";
  llvm::StringRef hex = path;
  if (hex.consume_front("/blobs/")) {
    std::tie(algorithm, hex) = hex.split('/');
  } else if (!hex.consume_front("/sha256:") &&
             !(hex.consume_front("/") && hex.consume_back(".json"))) {
    return std::nullopt;
  }
  if (!is_digest(algorithm, hex)) return std::nullopt;
  return (algorithm + ":" + hex).str();
}

std::string path_of_digest(std::string_view digest) {
  const auto [algorithm, hex] = llvm::StringRef(digest).split(':');
  if (!is_digest(algorithm, hex)) {
    throw Error(fmt::format("{} is no SHA-256 or SHA-512 digest", in_quotes(digest)));
  }
  return ("/blobs/" + algorithm + "/" + hex).str();
}

void expect_digest(std::string_view actual, std::string_view expected) {
  if (actual == expected) return;
  throw Error(fmt::format("it is corrupt: its digest is {}, not {}", actual, expected));
}

struct Hasher::State {
  bool is_long = false;
  SHA256_CTX sha256{};
  SHA512_CTX sha512{};

  void update(std::string_view bytes) {
    if (is_long) {
      SHA512_Update(&sha512, bytes.data(), bytes.size());
    } else {
      SHA256_Update(&sha256, bytes.data(), bytes.size());
    }
  }
};

Hasher::Hasher(std::string_view like, std::launch launch)
    : state_(std::make_unique<State>()), launch_(launch) {
  state_->is_long = like.starts_with("sha512:");
  SHA256_Init(&state_->sha256);
  SHA512_Init(&state_->sha512);
}

Hasher::~Hasher() = default;

void Hasher::add(std::string_view bytes) {
  filling_ += bytes;
  if (filling_.size() < 2 * kMiB) return;
  if (hashed_.valid()) hashed_.get();
  hashing_.swap(filling_);
  filling_.clear();
  try {
    hashed_ = std::async(launch_, [this] { state_->update(hashing_); });
  } catch (const std::system_error& error) {
    throw cannot_start_thread(error.code());
  }
}

std::string Hasher::finish() {
  if (hashed_.valid()) hashed_.get();
  state_->update(filling_);
  if (state_->is_long) {
    std::array<uint8_t, SHA512_DIGEST_LENGTH> sum{};
    SHA512_Final(sum.data(), &state_->sha512);
    return "sha512:" + llvm::toHex(sum, /*LowerCase=*/true);
  }
  std::array<uint8_t, SHA256_DIGEST_LENGTH> sum{};
  SHA256_Final(sum.data(), &state_->sha256);
  return "sha256:" + llvm::toHex(sum, /*LowerCase=*/true);
}

}  // namespace assertcat::image
