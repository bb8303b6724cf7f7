#include "languages/rust/cargo/cfg.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include "languages/rust/syntax/literals.h"
#include "support/error.h"
#include "support/text.h"

namespace assertcat::rust {
namespace {

constexpr uint64_t kMaxSetterBytes = uint64_t{4} << 20;

// How far the code is from being in a program.
int distance(LeftOut why) { return why == LeftOut::kCfgUnknown ? 1 : 2 * static_cast<int>(why); }

bool is_in_name(char letter) { return llvm::isAlnum(letter) || letter == '_'; }

// Null where the platform does not settle it.
const char* platform_value(StringRef name) {
  return llvm::StringSwitch<const char*>(name)
      .Cases("unix", "true", "")
      .Case("target_os", "linux")
      .Case("target_family", "unix")
      .Case("target_arch", "x86_64")
      .Case("target_endian", "little")
      .Case("target_pointer_width", "64")
      .Case("target_vendor", "unknown")
      .Default(nullptr);
}

}  // namespace

LeftOut both(LeftOut first, LeftOut second) {
  return std::ranges::max(first, second, {}, distance);
}

LeftOut either(LeftOut first, LeftOut second) {
  return std::ranges::min(first, second, {}, distance);
}

Cfg::Cfg(const Sources& sources) : files_(sources.files) {
  for (const std::string& cfg : sources.build.cfgs) {
    const auto [name, value] = StringRef(cfg).split('=');
    if (name.trim().empty() || !llvm::all_of(name.trim(), is_in_name)) {
      throw Error(fmt::format("--cfg takes NAME or NAME=VALUE, not {}", in_quotes(cfg)));
    }
    given_[name.trim().str()].insert(value.trim().trim('"').str());
  }
}

LeftOut Cfg::of_tests() const {
  return given_.contains("test") ? LeftOut::kNo : LeftOut::kOnlyInTests;
}

LeftOut Cfg::where(Tokens predicate, const Package& package) {
  return judge(predicate, package, Truth::kTrue);
}

LeftOut Cfg::unless(Tokens predicate, const Package& package) {
  return judge(predicate, package, Truth::kFalse);
}

LeftOut Cfg::judge(Tokens predicate, const Package& package, Truth wanted) {
  const Truth truth = evaluate(predicate, package, given_.contains("test"));
  if (truth == wanted) return LeftOut::kNo;
  if (truth == Truth::kUnknown) return LeftOut::kCfgUnknown;
  return evaluate(predicate, package, true) == truth ? LeftOut::kCfgOff : LeftOut::kOnlyInTests;
}

Cfg::Truth Cfg::evaluate(Tokens predicate, const Package& package, bool is_test) {
  Cursor cursor(predicate);
  const Token& name = cursor.next();
  if (!name.is_word()) return Truth::kUnknown;
  if (name.is("test")) return is_test ? Truth::kTrue : Truth::kFalse;
  if (cursor.take("=")) {
    const std::optional<std::string> value = string_value(cursor.take_until(","));
    return value ? option(name.text(), *value, package) : Truth::kUnknown;
  }
  if (!cursor.peek().is_group()) return option(name.text(), "", package);
  if (!name.is_any({"all", "any", "not"})) return Truth::kUnknown;
  Truth result = name.is("all") ? Truth::kTrue : Truth::kFalse;
  for (Cursor operands(cursor.peek().inside()); !operands.done();) {
    const Truth operand = evaluate(operands.take_until(","), package, is_test);
    result = name.is("all") ? std::min(result, operand) : std::max(result, operand);
  }
  if (!name.is("not") || result == Truth::kUnknown) return result;
  return result == Truth::kTrue ? Truth::kFalse : Truth::kTrue;
}

Cfg::Truth Cfg::option(StringRef name, const std::string& value, const Package& package) {
  const auto truth = [](bool holds) { return holds ? Truth::kTrue : Truth::kFalse; };
  const auto given = given_.find(name);
  if (given != given_.end() && given->second.contains(value)) return Truth::kTrue;
  if (name == "feature") {
    // With no Cargo.toml, nothing tells the default features.
    if (package.name.empty() && !package.enabled.contains(value)) return Truth::kUnknown;
    return truth(package.enabled.contains(value));
  }
  if (const char* settled = platform_value(name)) return truth(value == settled);
  if (name == "target_has_atomic" && value != "128") return Truth::kTrue;
  if (name == "target_env" && value != "gnu" && value != "musl") return Truth::kFalse;
  if (name == "windows" || name == "false" || (given != given_.end() && name != "target_feature")) {
    return Truth::kFalse;
  }
  const bool depends_on_profile = name == "debug_assertions" || name == "overflow_checks" ||
                                  name == "panic" || name.starts_with("target_");
  return depends_on_profile || may_be_set(name, package) ? Truth::kUnknown : Truth::kFalse;
}

bool Cfg::may_be_set(StringRef name, const Package& package) {
  return llvm::any_of(package.cfg_setters, [&](const std::string& path) {
    const auto [words, is_new] = words_.try_emplace(path);
    if (is_new) {
      const ErrorOr<std::string> text = files_.read(path, kMaxSetterBytes);
      for (StringRef rest = text ? StringRef(*text) : ""; !rest.empty();) {
        const StringRef word = rest.take_while(is_in_name);
        words->second.insert(word.str());
        rest = rest.substr(word.size() + 1);
      }
    }
    return words->second.contains(name);
  });
}

}  // namespace assertcat::rust
