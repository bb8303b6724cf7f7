#pragma once

#include <string>
#include <string_view>

#include <llvm/Support/raw_ostream.h>

namespace assertcat {

enum class Paint { kBold, kDim, kRed, kGreen, kYellow, kBlue, kCyan };

// A stream for people. It does not escape: pass users' text through printable() first.
struct Terminal {
  llvm::raw_ostream& stream;
  bool color = false;

  [[nodiscard]] std::string paint(Paint style, std::string_view text) const;
};

}  // namespace assertcat
