#include "languages/rust/cargo/features.h"

#include <utility>

#include <llvm/ADT/StringExtras.h>

#include "languages/rust/syntax/lexer.h"

namespace assertcat::rust {
namespace {

class Selection {
 public:
  Selection(Cfg& cfg, bool is_first_resolver) : cfg_(cfg), is_first_resolver_(is_first_resolver) {}

  void build(Package& package) {
    if (std::exchange(package.is_built, true)) return;
    for (Dependency& dependency : package.all_dependencies()) {
      if (!dependency.is_optional) turn_on(package, dependency);
    }
  }

  // Takes any of the forms of a [features] table: `name`, `dep:key`, `key/name` and `key?/name`.
  void enable(Package& package, StringRef feature) {
    if (!package.enabled.insert(feature.str()).second) return;
    if (const auto implied = package.features.find(feature); implied != package.features.end()) {
      for (const std::string& each : implied->second) enable(package, each);
      return;
    }
    auto [key, inner] = feature.split('/');
    key.consume_front("dep:");
    const bool is_weak = key.consume_back("?");
    for (Dependency& dependency : package.all_dependencies()) {
      if (dependency.key != key) continue;
      if (!inner.empty()) dependency.features.push_back(inner.str());
      if (!inner.empty() && !is_weak && dependency.is_optional) enable(package, key);
      if (!is_weak || dependency.left_out != LeftOut::kCfgOff) turn_on(package, dependency);
    }
  }

 private:
  LeftOut on_platform(const Package& package, StringRef platform) {
    if (platform.empty()) return LeftOut::kNo;
    if (!platform.starts_with("cfg")) {
      return platform.starts_with("x86_64-unknown-linux-") ? LeftOut::kCfgUnknown
                                                           : LeftOut::kCfgOff;
    }
    const Lexed lexed = lex(platform);
    return cfg_.where(Cursor(lexed.tokens).peek_second().inside(), package);
  }

  void turn_on(const Package& package, Dependency& dependency) {
    dependency.left_out = both(on_platform(package, dependency.platform),
                               dependency.is_for_tests ? cfg_.of_tests() : LeftOut::kNo);
    // Cargo's first resolver also turns on what is asked for by other platforms, by what runs
    // during the build, and by the tests of the package that is built.
    const bool is_unified =
        is_first_resolver_ &&
        (!dependency.is_for_tests || (package.makes_program() && package.has_first_resolver));
    const bool is_for_host =
        dependency.is_for_build ||
        (package.is_procedural && !package.makes_program() && !dependency.is_for_tests);
    const bool is_linked = may_be_on(dependency.left_out) && !is_for_host;
    if (dependency.package == nullptr || (!is_linked && !is_unified)) return;
    build(*dependency.package);
    // A copy, as a cycle of dependencies may add to it.
    for (const std::string& feature : std::vector(dependency.features)) {
      enable(*dependency.package, feature);
    }
  }

  Cfg& cfg_;
  bool is_first_resolver_;
};

// What `name`, a word of --features, asks of the package; "" if nothing.
StringRef feature_for(Package& package, StringRef name) {
  const auto [first, second] = name.split('/');
  if (first == package.name && package.features.contains(second)) return second;
  const bool has_it =
      package.features.contains(name) ||
      llvm::any_of(package.all_dependencies(), [&](const Dependency& dependency) {
        return dependency.key == first && (dependency.is_optional || !second.empty());
      });
  return has_it ? name : "";
}

}  // namespace

std::vector<std::string> select_features(Packages& packages, std::span<const std::string> requested,
                                         Cfg& cfg) {
  llvm::SmallVector<StringRef> names;
  for (const std::string& value : requested) llvm::SplitString(value, names, ", ");
  std::vector<std::string> unknown(names.begin(), names.end());
  packages.none().enabled.insert(unknown.begin(), unknown.end());
  if (packages.all().size() == 1) return {};
  const bool builds_tests = cfg.of_tests() == LeftOut::kNo;
  // A program's resolver holds for all that it depends on. Nothing is visited twice, so the one
  // that turns on more goes first.
  for (const bool is_first_resolver : {true, false}) {
    Selection selection(cfg, is_first_resolver);
    for (Package& package : packages.all()) {
      if (package.is_sdk || package.is_downloaded ||
          package.has_first_resolver != is_first_resolver)
        continue;
      for (const StringRef name : names) {
        const StringRef feature = feature_for(package, name);
        if (feature.empty()) continue;
        selection.enable(package, feature);
        std::erase(unknown, name.str());
      }
      if (!package.makes_program() && !builds_tests) continue;
      selection.build(package);
      selection.enable(package, "default");
    }
  }
  return unknown;
}

}  // namespace assertcat::rust
