// GitHub's runners obey a line of a log that starts with "::", after any white space. A file's name
// or a wrapped message can come to stand there, so text for people passes through this stream.
#pragma once

#include <llvm/Support/raw_ostream.h>

namespace assertcat::cli {

// Writes the second colon of such a line as "\x3a". It takes over the buffering of its target.
class GuardedStream : public llvm::raw_ostream {
 public:
  explicit GuardedStream(llvm::raw_ostream& target);
  ~GuardedStream() override { flush(); }

  [[nodiscard]] bool is_displayed() const override { return target_.is_displayed(); }

 private:
  enum class After { kBlanks, kOneColon, kText };  // in the current line

  void write_impl(const char* bytes, size_t size) override;
  [[nodiscard]] uint64_t current_pos() const override { return target_.tell(); }

  llvm::raw_ostream& target_;
  After after_ = After::kBlanks;
};

}  // namespace assertcat::cli
