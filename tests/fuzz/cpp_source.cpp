// Our own readers of C++ text, without Clang. Seeds: fixtures/cpp/*.txt.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "languages/cpp/text/excerpt.h"
#include "languages/cpp/text/outline.h"
#include "languages/cpp/text/raw_lexer.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace assertcat::cpp;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const Outline outline(text);
  for_each_hash_line(text, [](const Directive& directive) { (void)directive.header(); });

  WatchedWords words;
  words.add("REACHABLE", WatchedWords::Role::kMayAssert);
  const Excerpt excerpt = excerpt_of(text, words, KeepQuiet::kYes);
  if (std::ranges::count(excerpt.text, '\n') != std::ranges::count(text, '\n')) std::abort();
  return 0;
}
