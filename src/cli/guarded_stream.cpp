#include "cli/guarded_stream.h"

#include <llvm/ADT/StringExtras.h>

namespace assertcat::cli {

GuardedStream::GuardedStream(llvm::raw_ostream& target)
    : llvm::raw_ostream(/*unbuffered=*/true), target_(target) {
  if (const size_t size = target.GetBufferSize()) SetBufferSize(size);
  target.SetUnbuffered();
}

void GuardedStream::write_impl(const char* bytes, size_t size) {
  const llvm::StringRef text(bytes, size);
  size_t written = 0;
  for (size_t at = 0; at < size; ++at) {
    if (after_ == After::kText) at = text.find('\n', at);
    if (at == llvm::StringRef::npos) break;
    const char c = text[at];
    if (c == ':' && after_ == After::kOneColon) {
      target_ << text.slice(written, at) << "\\x3a";
      written = at + 1;
      after_ = After::kText;
    } else if (c == ':') {
      after_ = After::kOneColon;
    } else {
      // Unicode has blanks of its own.
      const bool may_be_blank = llvm::isSpace(c) || !llvm::isASCII(c);
      after_ =
          c == '\n' || (may_be_blank && after_ == After::kBlanks) ? After::kBlanks : After::kText;
    }
  }
  target_ << text.substr(written);
}

}  // namespace assertcat::cli
