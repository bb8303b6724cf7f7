#include "project/compose/variable_uses.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "support/text.h"

namespace assertcat::compose {
namespace {

using yaml::Node;
using enum Node::Type;

bool is_among(std::string_view path, std::initializer_list<std::string_view> paths) {
  return llvm::is_contained(paths, path);
}

// What an item of a list sets, if a later one can take its place. Other lists only grow.
std::string key_of(const Fields& fields, const std::string& list, const Node& item) {
  if (is_among(list, {"annotations/", "build/args/", "environment/", "labels/", "sysctls/"}))
    return item.text.substr(0, item.text.find('='));
  if (list != "volumes/") return "";
  const bool is_long = !item.is(kScalar);
  const std::string text =
      fields.optional(is_long ? item.find("target") : &item).value_or(Value()).text;
  return is_long ? text : llvm::StringRef(text).split(':').second.split(':').first.str();
}

// No name holds a slash then, so that "/data" is no prefix of "/data/logs".
std::string below(const std::string& path, std::string key) {
  std::ranges::replace(key, '/', ':');
  return path + key + '/';
}

}  // namespace

void VariableUses::add(const Fields& fields, const Node& definition) {
  for (const Node& member : definition.children) {
    const size_t begin = uses_.size();
    add_member(fields, member, below("", member.key));
    // What an extension holds matters only where an alias has copied it to.
    for (Use& use : llvm::drop_begin(uses_, begin)) use.has_effect = !member.key.starts_with("x-");
  }
  earlier_.merge(current_);
}

void VariableUses::add_member(const Fields& fields, const Node& node, const std::string& path) {
  fields.budget.spend(path.size(), fields.location_of(node));
  if (replaces(node)) override_at(path);
  if (path == "extends/") {
    collect(fields, node);
  } else if (node.is(kMapping)) {
    for (const Node& child : node.children) add_member(fields, child, below(path, child.key));
  } else if (path == "build/") {
    set(fields, node, "build/context/");
  } else if (is_among(path, {"command/", "entrypoint/", "healthcheck/test/"})) {
    override_at(path);
    set(fields, node, path);
  } else if (node.is(kSequence) ||
             is_among(path, {"dns/", "dns_search/", "env_file/", "label_file/", "tmpfs/"})) {
    for (const Node& item : Fields::items(&node)) {
      set(fields, item, below(path, key_of(fields, path, item)));
    }
  } else {
    set(fields, node, path);
  }
}

void VariableUses::set(const Fields& fields, const Node& node, const std::string& path) {
  // An item with no key takes no other's place, nor does a null that of a whole section.
  if (!path.ends_with("//") && (!node.is(kNull) || llvm::count(path, '/') > 1)) override_at(path);
  const size_t begin = uses_.size();
  collect(fields, node);
  if (uses_.size() > begin) current_.emplace(path, Range{begin, uses_.size()});
}

void VariableUses::collect(const Fields& fields, const Node& node) {
  fields.budget.spend(1 + node.text.size(), fields.location_of(node));
  for (const Node& child : node.children) collect(fields, child);
  if (node.is(kScalar) && contains(node.text, "$")) uses_.push_back({fields, &node});
}

void VariableUses::override_at(const std::string& path) {
  auto entry = earlier_.lower_bound(path);
  while (entry != earlier_.end() && entry->first.starts_with(path)) {
    for (size_t at = entry->second.begin; at < entry->second.end; ++at)
      uses_[at].has_effect = false;
    entry = earlier_.erase(entry);
  }
}

}  // namespace assertcat::compose
