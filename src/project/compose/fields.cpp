#include "project/compose/fields.h"

#include <filesystem>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

#include "support/text.h"
#include "trees/path.h"

namespace assertcat::compose {
namespace {

using yaml::Node;
using enum Node::Type;

// No shell runs the command, so Compose drops all from the first operator on.
std::optional<std::vector<std::string>> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote == 0 && std::string_view(";&|<>").find(c) != std::string_view::npos) {
      if (c == '>' && is_in_word && llvm::isDigit(words.back()[0])) words.pop_back();
      break;
    }
    if (quote == 0 && llvm::isSpace(c)) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    if (c == '\\' && quote != '\'') {
      if (++at == text.size()) return std::nullopt;
      words.back() += text[at] == 'n' ? '\n' : text[at] == 't' ? '\t' : text[at];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  return quote == 0 ? std::optional(std::move(words)) : std::nullopt;
}

// Compose prints the number that it has read, so `1.10` gives "1.1".
std::string text_of(const Node& scalar) {
  const nlohmann::json json = yaml::to_json(scalar);
  if (json.is_number_float()) return fmt::format("{}", json.get<double>());
  return json.is_string() ? scalar.text : json.dump();
}

// Calls `visit` with no value for a bare name.
void for_each_pair(
    const Fields& fields, const Node& node,
    llvm::function_ref<void(const Node&, const std::string&, std::optional<Value>)> visit) {
  if (node.is(kScalar)) fields.refuse(node, "a mapping or a list");
  for (const Node& child : node.children) {
    std::optional<Value> value = fields.optional(&child);
    if (node.is(kMapping)) {
      visit(child, child.key, std::move(value));
    } else if (value) {
      const size_t sign = value->text.find('=');
      const std::string name = value->text.substr(0, sign);
      value->text.erase(0, name.size() + 1);
      visit(child, name, sign != std::string::npos ? std::move(value) : std::nullopt);
    }
  }
}

}  // namespace

std::string absolute_path(std::string_view folder, std::string_view path) {
  std::string normal = std::filesystem::path(join_path(folder, path)).lexically_normal();
  if (normal.size() > 1 && normal.ends_with('/')) normal.pop_back();
  return normal;
}

bool is_remote(std::string_view path) {
  return contains(path, "://") || path.starts_with("git@") || path.starts_with("github.com/");
}

Location Fields::location_of(const Node& node) const {
  const Position position = node.key_position.line > 0 ? node.key_position : node.position;
  return {.file = file, .line = position.line, .column = position.column};
}

void Fields::refuse(const Node& node, std::string_view expected) const {
  throw Fault{
      location_of(node), Fault::Type::kInvalid,
      fmt::format("{} must be {}", node.key.empty() ? "this" : '`' + node.key + '`', expected)};
}

Value Fields::value(const Node& node, std::vector<UnsetVariable>& unset) const {
  if (!node.is(kScalar)) refuse(node, "text");
  const auto lookup = [&](std::string_view name) {
    const auto found = variables.find(name);
    return found != variables.end() ? &found->second : nullptr;
  };
  const Location location{.file = file, .line = node.position.line, .column = node.position.column};
  budget.spend(sizeof(Value), location);
  return Interpolator{lookup, budget, unset}.interpolate(text_of(node), location);
}

Value Fields::value(const Node& node) const {
  std::vector<UnsetVariable> unset;
  return value(node, unset);
}

std::optional<Value> Fields::optional(const Node* node) const {
  if (node == nullptr || node->is(kNull) || is_reset(*node)) return std::nullopt;
  return value(*node);
}

std::optional<Value> Fields::non_empty(const Node* node) const {
  std::optional<Value> given = optional(node);
  if (given && given->text.empty() && !given->lacks_variable) given.reset();
  return given;
}

Value Fields::required(const Node& mapping, std::string_view key) const {
  const Node* member = mapping.find(key);
  if (member == nullptr) refuse(mapping, fmt::format("text, or a mapping with `{}`", key));
  return value(*member);
}

bool Fields::flag(const Node* node, bool otherwise) const {
  const std::optional<Value> word = optional(node);
  if (!word) return otherwise;
  return llvm::is_contained<std::string_view>({"true", "yes", "y", "on"},
                                              llvm::StringRef(word->text).lower());
}

Value Fields::as_path(Value value) const {
  if (!is_remote(value.text) && !value.text.starts_with('~'))
    value.text = absolute_path(folder, value.text);
  return value;
}

std::span<const Node> Fields::members(const Node* mapping) const {
  if (mapping == nullptr || mapping->is(kNull) || is_reset(*mapping)) return {};
  if (!mapping->is(kMapping)) refuse(*mapping, "a mapping");
  budget.spend(mapping->children.size() * sizeof(Value), location_of(*mapping));
  return mapping->children;
}

std::span<const Node> Fields::items(const Node* node) {
  if (node == nullptr || node->is(kNull) || is_reset(*node)) return {};
  return node->is(kSequence) ? std::span(node->children) : std::span(node, 1);
}

std::optional<Words> Fields::words(const Node& node) const {
  if (node.is(kNull) || is_reset(node)) return std::nullopt;
  Words result{.location = location_of(node), .is_list = node.is(kSequence)};
  for (const Node& item : items(&node)) {
    Value word = value(item);
    if (result.words.empty())
      result.lacks_program = word.lacks_variable && llvm::getToken(item.text).first.contains('$');
    result.written.push_back(item.text);
    result.words.push_back(std::move(word.text));
  }
  if (result.is_list) return result;
  std::optional<std::vector<std::string>> split = split_words(result.words.front());
  if (!split) refuse(node, "a command whose quotes are closed");
  result.words = std::move(*split);
  return result;
}

void Fields::merge_pairs(const Node& node, OptionalValues& pairs) const {
  if (replaces(node)) pairs.clear();
  if (is_reset(node)) return;
  for_each_pair(*this, node, [&](const Node& pair, const std::string& name, const auto& given) {
    pairs[name] = std::move(given);
    if (is_reset(pair)) pairs.erase(name);
  });
}

void Fields::merge_pairs(const Node& node, Values& pairs) const {
  if (replaces(node)) pairs.clear();
  if (is_reset(node)) return;
  for_each_pair(*this, node, [&](const Node& pair, const std::string& name, const auto& given) {
    pairs[name] = given.value_or(Value{.location = location_of(pair)});
    if (is_reset(pair)) pairs.erase(name);
  });
}

}  // namespace assertcat::compose
