#include "languages/rust/cargo/precept.h"

#include "languages/rust/cargo/cfg.h"
#include "languages/rust/cargo/reachable.h"

namespace assertcat::rust {
namespace {

// A feature of the user's that asks for it is taken to be on in the build for the platform.
bool asks_for_antithesis(const Package& package, const Dependency& precept) {
  if (llvm::is_contained(precept.features, "antithesis")) return true;
  const auto asks = [&](llvm::StringRef implied) {
    const auto [key, feature] = implied.split('/');
    return key.rtrim('?') == precept.key && feature == "antithesis";
  };
  return !package.is_downloaded && llvm::any_of(package.features, [&](const auto& feature) {
    return llvm::any_of(feature.second, asks);
  });
}

}  // namespace

std::span<const DescribedWrapper> precept_macros() {
  static const std::vector<DescribedWrapper> kMacros = [] {
    std::vector<DescribedWrapper> macros;
    for (const Assertion& assertion : sdk_assertions()) {
      if (!assertion.guidance_type().empty()) continue;
      macros.push_back({"expect_" + std::string(assertion.name), &assertion,
                        assertion.message_index(), "{message}"});
      if (assertion.name == "sometimes")
        macros.push_back({"sometimes_fault", &assertion, 0, "precept fault: {message}"});
    }
    return macros;
  }();
  return kMacros;
}

bool mark_users_of_precept(Packages& packages) {
  Edges uses;
  Edges users;
  PackageSet with_precept;
  PackageSet with_antithesis;
  for (const Package& package : packages.all()) {
    for (const Dependency& dependency : package.dependencies) {
      if (dependency.is_for_tests && !may_be_on(dependency.left_out)) continue;
      if (dependency.package_name == kPreceptCrate) {
        with_precept.insert(&package);
        if (asks_for_antithesis(package, dependency)) with_antithesis.insert(&package);
      } else if (dependency.package != nullptr) {
        uses.emplace(&package, dependency.package);
        users.emplace(dependency.package, &package);
      }
    }
  }
  add_reachable(with_precept, users);
  // A program has one dispatcher, for all the libraries in it.
  add_reachable(with_antithesis, users);
  add_reachable(with_antithesis, uses);
  for (Package& package : packages.all()) {
    package.asserts_through_precept =
        with_precept.contains(&package) && with_antithesis.contains(&package);
  }
  return !with_antithesis.empty();
}

}  // namespace assertcat::rust
