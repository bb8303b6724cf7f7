#include "languages/go/text/constraints.h"

#include <llvm/ADT/StringExtras.h>

#include "languages/go/text/literals.h"

namespace assertcat::go {
namespace {

using llvm::StringRef;

constexpr StringRef kSystems =
    "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 "
    "solaris wasip1 windows zos";
constexpr StringRef kArchitectures =
    "386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le mips64p32 "
    "mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm";
constexpr int kMaxNesting = 100;

bool lists(StringRef words, StringRef word) {
  return llvm::is_contained(llvm::split(words, ' '), word);
}

bool is_on(std::string_view tag, const Tags& tags) {
  return lists("linux unix amd64 amd64.v1 cgo gc", tag) || tag.starts_with("go1.") ||
         tags.contains(tag);
}

struct Expression {
  StringRef rest;
  const Tags& tags;
  bool is_malformed = false;

  bool consume(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  bool any_of(int depth) {
    bool holds = all_of(depth);
    while (consume("||")) holds |= all_of(depth);
    return holds;
  }

  bool all_of(int depth) {
    bool holds = operand(depth);
    while (consume("&&")) holds &= operand(depth);
    return holds;
  }

  bool operand(int depth) {
    const bool is_negated = consume("!");
    if (consume("(") && depth < kMaxNesting) {
      const bool holds = any_of(depth + 1);
      is_malformed |= !consume(")");
      return holds != is_negated;
    }
    const StringRef tag = rest.take_while([](char c) { return is_name_byte(c) || c == '.'; });
    rest = rest.drop_front(tag.size());
    is_malformed |= tag.empty();
    return is_on(tag, tags) != is_negated;
  }
};

}  // namespace

bool name_allows_build(std::string_view file_name, const Tags& tags) {
  StringRef stem = StringRef(file_name).split('.').first;
  stem.consume_back("_test");
  const auto [before, last] = stem.rsplit('_');
  if (!lists(kArchitectures, last)) return !lists(kSystems, last) || is_on(last, tags);
  const StringRef system = before.rsplit('_').second;
  return is_on(last, tags) && (!lists(kSystems, system) || is_on(system, tags));
}

std::optional<bool> constraint_holds(std::string_view expression, const Tags& tags) {
  if (expression.empty()) return true;
  Expression reader{expression, tags};
  const bool holds = reader.any_of(0);
  if (reader.is_malformed || !reader.rest.empty()) return std::nullopt;
  return holds;
}

}  // namespace assertcat::go
