#include "languages/python/resolve/star_exports.h"

#include <algorithm>

#include "languages/python/program/sdk_names.h"
#include "languages/python/syntax/scopes.h"
#include "languages/python/syntax/words.h"
#include "trees/path.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

// Asking each of these is cheaper than reading all files for their words.
constexpr size_t kFewExporters = 32;
constexpr std::string_view kSdkNames = "assertions lifecycle setup_complete random_choice";

bool sdk_gives(const Node& star, std::string_view name) {
  const std::string_view module = star[0].text;
  if (module == kAssertionsModule) return is_assertion_name(name);
  if (module == kLifecycleModule) return name == kSetupComplete;
  if (module == kSdkPackage) return name == "assertions" || name == "lifecycle";
  return name == "random_choice" && is_sdk_module(module);
}

}  // namespace

unsigned StarExports::add_exporter(const Value& module, Module& source) {
  const auto [entry, is_new] = numbers_.try_emplace(&source, exporters_.size());
  if (!is_new) return entry->second;
  Exporter& exporter = exporters_.emplace_back(Exporter{module, &source});
  const std::vector<const Node*>& mentions = source.mentions("__all__").nodes;
  exporter.is_restricted = !mentions.empty();
  for (const Node* mention : mentions) {
    (void)source.statement(mention->line).any([&](const Node& node) {
      if (node.is(kText)) exporter.listed.insert(node.text);
      const bool is_computed = (node.is(kName) || node.is(kAttribute)) &&
                               !is_among("__all__ append extend list str", node.text);
      if (is_computed || mention->is(kAttribute)) exporter.is_restricted = false;
      return false;
    });
  }
  const auto is_of_sdk = [](const Node* star) { return is_sdk_module((*star)[0].text); };
  if (std::ranges::any_of(source.star_imports(), is_of_sdk))
    sdk_exporters_.push_back(entry->second);
  return entry->second;
}

void StarExports::build() {
  if (std::exchange(is_built_, true)) return;
  for (File* file : project_.files()) {
    if (!file->prefiltered.has_star_import) continue;
    Module& importer = project_.module_of(*file);
    for (const Node* star : importer.star_imports()) {
      for (const Value& module : imports_.modules_named(importer, (*star)[0].text)) {
        Module* source = imports_.source_of(module);
        if (source != nullptr) stars_[&importer].push_back({star, add_exporter(module, *source)});
      }
    }
  }
  // With each exporter after those that it imports, only a cycle takes more than one round.
  std::vector<unsigned> order;
  std::vector<std::pair<unsigned, bool>> pending;
  pending.reserve(exporters_.size());
  for (unsigned number = 0; number < exporters_.size(); ++number)
    pending.emplace_back(number, false);
  while (!pending.empty()) {
    const auto [number, is_finished] = pending.back();
    pending.pop_back();
    Exporter& exporter = exporters_[number];
    if (is_finished) order.push_back(number);
    if (!exporter.passes_on.empty()) continue;
    exporter.passes_on.resize(exporters_.size());
    exporter.passes_on.set(number);
    if (exporter.is_restricted) continue;
    pending.emplace_back(number, true);
    for (const Star& star : stars_[exporter.source]) pending.emplace_back(star.exporter, false);
  }
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const unsigned number : order) {
      llvm::BitVector& passes_on = exporters_[number].passes_on;
      for (const Star& star : stars_[exporters_[number].source]) {
        has_grown = has_grown || exporters_[star.exporter].passes_on.test(passes_on);
        passes_on |= exporters_[star.exporter].passes_on;
      }
    }
  }
}

const std::vector<unsigned>& StarExports::definers_of(std::string_view name) {
  const auto [entry, is_new] = definers_.try_emplace(name);
  if (!is_new) return entry->second;
  build();
  const auto consider = [&](const File* file, const auto& defines) {
    const auto number = numbers_.find(file != nullptr ? file->module.get() : nullptr);
    if (number == numbers_.end()) return;
    const Exporter& exporter = exporters_[number->second];
    if (exporter.is_restricted ? exporter.listed.contains(name) : defines(*exporter.source))
      entry->second.push_back(number->second);
  };
  const auto binds_it = [&](Module& source) {
    return Variables(source, name, {}).in({&source}) != nullptr;
  };
  if (exporters_.size() <= kFewExporters && project_.shortcuts() == Shortcuts::kOn) {
    for (const Exporter& each : exporters_) consider(&project_.file_of(*each.source), binds_it);
  } else {
    for (const File* file : project_.files_with(name)) consider(file, binds_it);
  }
  // A module that has been loaded is an attribute of its package.
  for (const std::string_view stem : project_.finder().stems_named(name)) {
    consider(project_.finder().file_at(parent_of(stem)), [](Module&) { return true; });
  }
  const bool is_of_sdk = is_assertion_name(name) || is_among(kSdkNames, name);
  for (const unsigned number : is_of_sdk ? sdk_exporters_ : std::vector<unsigned>()) {
    consider(&project_.file_of(*exporters_[number].source), [&](Module& source) {
      return llvm::any_of(source.star_imports(),
                          [&](auto* star) { return sdk_gives(*star, name); });
    });
  }
  return entry->second;
}

const StarExports::Exporter* StarExports::provider(const Star& star, std::string_view name,
                                                   const std::vector<unsigned>& definers) const {
  const Exporter& named = exporters_[star.exporter];
  const Exporter* found = nullptr;
  for (const unsigned number : definers) {
    if (!named.passes_on[number] || exporters_[number].source == star.import->module) continue;
    if (name.starts_with('_') && !named.listed.contains(name)) return nullptr;
    if (found != nullptr && found != &exporters_[number]) return &named;
    found = &exporters_[number];
  }
  return found;
}

Nodes StarExports::stars_giving(Module& module, std::string_view name) {
  Nodes giving;
  if (module.star_imports().empty()) return giving;
  const auto is_of_sdk = [](const Node* star) { return is_sdk_module((*star)[0].text); };
  if (is_assertion_name(name) || is_among(kSdkNames, name)) {
    llvm::copy_if(module.star_imports(), std::back_inserter(giving),
                  [&](const Node* star) { return sdk_gives(*star, name); });
  }
  if (std::ranges::all_of(module.star_imports(), is_of_sdk)) return giving;
  const std::vector<unsigned>& definers = definers_of(name);
  for (const Star& star : definers.empty() ? std::span<Star>() : stars_[&module]) {
    const bool is_repeated = !giving.empty() && giving.back() == star.import;
    if (!is_repeated && provider(star, name, definers) != nullptr) giving.push_back(star.import);
  }
  return giving;
}

Candidates StarExports::sources(const Node& star, std::string_view name) {
  if (is_sdk_module(star[0].text)) return {External{std::string(star[0].text)}};
  Candidates modules;
  const std::vector<unsigned>& definers = definers_of(name);
  for (const Star& each : std::ranges::equal_range(stars_[star.module], star.begin, {},
                                                   [](auto& s) { return s.import->begin; })) {
    if (const Exporter* found = provider(each, name, definers)) modules.push_back(found->module);
  }
  return modules;
}

}  // namespace assertcat::python
