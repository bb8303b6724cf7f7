// What the platform's own scanner, `python -m antithesis.catalog`, makes of a call. It goes by
// spelling, and by the order of the lines.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "languages/python/syntax/module.h"
#include "model/catalog.h"

namespace assertcat::python {

class PlatformScanner {
 public:
  // Why it would not find the site at this call, as static text; "" if it would.
  [[nodiscard]] std::string_view miss(const Node& call, const Site& site, bool is_through_wrapper);

 private:
  // The SDK function that it takes the callee for, or "".
  std::string_view recognize(const Node& callee);

  std::map<Module*, std::vector<const Node*>> imports_;
};

}  // namespace assertcat::python
