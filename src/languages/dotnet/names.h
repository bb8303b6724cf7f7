// Gives back the names that the user wrote, from those that the compiler made.
#pragma once

#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "languages/bytecode/recorder.h"
#include "languages/dotnet/metadata.h"

namespace assertcat::dotnet {

// The TypeDef that a MethodDef belongs to.
[[nodiscard]] Token declaring_type(const Metadata& metadata, Token method);

class Names {
 public:
  explicit Names(const Metadata& metadata);

  // Sets the class and the function. A lambda, a closure or a state machine takes the names of
  // what is around it, a constructor that of its class, and an accessor that of its property.
  [[nodiscard]] bytecode::Origin origin_of(Token method) const;

 private:
  const Metadata& metadata_;
  std::map<Token, Token> enclosing_types_;
  std::set<std::pair<Token, std::string_view>> accessors_;  // with their types
};

}  // namespace assertcat::dotnet
