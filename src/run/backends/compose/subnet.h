#pragma once

#include <string>

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/StringRef.h>

namespace assertcat::run::compose {

// Of IPv4 or IPv6.
class Subnet {
 public:
  // As in 10.0.0.0/24; a lone address is a subnet of one. Throws Error.
  explicit Subnet(llvm::StringRef text);

  [[nodiscard]] unsigned prefix() const { return prefix_; }
  [[nodiscard]] bool overlaps(const Subnet& other) const;
  // The address that many after its first.
  [[nodiscard]] std::string at(uint64_t offset) const;

 private:
  llvm::APInt first_;
  unsigned prefix_ = 0;
};

}  // namespace assertcat::run::compose
