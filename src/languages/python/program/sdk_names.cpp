#include "languages/python/program/sdk_names.h"

#include "languages/python/python.h"
#include "languages/python/syntax/words.h"
#include "model/sdk.h"

namespace assertcat::python {

bool is_assertion_name(std::string_view name) {
  return name == kRawAssertion || kLanguage.spellings.find(name) != nullptr;
}

void for_each_assertion_name(std::string_view text,
                             llvm::function_ref<void(std::string_view)> visit) {
  // Each name holds one of these.
  for (const std::string_view stem : {"always", "sometimes", "reachable", "assert_raw"}) {
    for (size_t at = 0; (at = find_bytes(text, stem, at)) != std::string_view::npos;) {
      const std::string_view word = word_at(text, at);
      if (is_assertion_name(word)) visit(word);
      at = word.data() + word.size() - text.data();
    }
  }
}

}  // namespace assertcat::python
