#include "run/backends/compose/subnet.h"

#include <arpa/inet.h>

#include <array>

#include <fmt/core.h>
#include <llvm/ADT/ArrayRef.h>

#include "support/error.h"
#include "support/text.h"

namespace assertcat::run::compose {

Subnet::Subnet(llvm::StringRef text) {
  const auto [address, length] = text.split('/');
  const unsigned bits = address.contains(':') ? 128 : 32;
  std::array<uint64_t, 2> words{};
  prefix_ = bits;
  if (inet_pton(bits == 32 ? AF_INET : AF_INET6, address.str().c_str(), words.data()) != 1 ||
      (!length.empty() && length.getAsInteger(10, prefix_)) || prefix_ > bits) {
    throw Error(fmt::format("{} is no address or subnet", in_quotes(text)));
  }
  first_ = llvm::APInt(bits, llvm::ArrayRef<uint64_t>(words)).byteSwap() &
           llvm::APInt::getHighBitsSet(bits, prefix_);
}

bool Subnet::overlaps(const Subnet& other) const {
  return first_.getBitWidth() == other.first_.getBitWidth() &&
         (first_ ^ other.first_).countl_zero() >= std::min(prefix_, other.prefix_);
}

std::string Subnet::at(uint64_t offset) const {
  const llvm::APInt bytes = (first_ + offset).byteSwap();
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(bytes.getBitWidth() == 32 ? AF_INET : AF_INET6, bytes.getRawData(), text.data(),
            text.size());
  return text.data();
}

}  // namespace assertcat::run::compose
