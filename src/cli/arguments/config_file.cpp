#include "cli/arguments/config_file.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include "languages/front_end.h"
#include "source/source_text.h"
#include "source/toml.h"
#include "support/error.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::cli {
namespace {

constexpr std::string_view kFileName = "assertcat.toml";

Error error_at(const std::string& path, const toml::source_region& place, std::string_view text) {
  return Error(fmt::format("{}:{}: {}", path, place.begin.line, text));
}

toml::table parse(const std::string& path, const std::string& text) {
  if (text.size() > kMaxTomlBytes)
    throw Error(fmt::format("{} is larger than the limit of 1 MiB", path));
  if (looks_like_utf16(text) || text.find('\0') != std::string::npos) {
    throw Error(fmt::format("{} is UTF-16 or binary; save it as UTF-8", path));
  }
  if (!is_utf8(text)) throw Error(fmt::format("{} is not UTF-8; save it as UTF-8", path));
  if (has_too_many_dots(text)) {
    throw Error(fmt::format("{} has a line with more than {} dots", path, kMaxDotsInTomlLine));
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw error_at(path, error.source(), error.description());
  }
}

std::string describe_unknown_key(const std::string& key, std::span<const Option> known) {
  std::vector<std::string_view> keys;
  for (const Option& option : known) {
    if (option.setting.empty()) continue;
    keys.emplace_back(option.setting);
    keys.push_back(llvm::StringRef(option.setting).split('.').first);
  }
  std::string_view suggestion = nearest(key, keys);
  // The right name, in the wrong table.
  const auto last_part = [](std::string_view text) { return text.substr(text.rfind('.') + 1); };
  for (const std::string_view other : keys) {
    if (suggestion.empty() && last_part(other) == last_part(key)) suggestion = other;
  }
  if (!suggestion.empty()) {
    return fmt::format("there is no setting {}; did you mean `{}`?", in_quotes(key), suggestion);
  }
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return fmt::format("there is no setting {}; there are {}", in_quotes(key),
                     llvm::join(keys, ", "));
}

// Reads one [[wrapper]] table, which may name several macros.
class WrapperReader {
 public:
  WrapperReader(const std::string& path, const toml::table& table) : path_(path), table_(table) {
    for (const auto& [key, value] : table) {
      if (!llvm::is_contained({"name", "kind", "message", "format"}, key.str())) {
        throw error_at(path, key.source(),
                       fmt::format("a wrapper has no {}; it has name, kind, message and format",
                                   in_quotes(key.str())));
      }
    }
  }

  void add_to(std::vector<DescribedWrapper>& wrappers) const {
    const Assertion& made = assertion();
    const DescribedWrapper shared{"", &made, message(made), format()};
    const toml::array* names = table_["name"].as_array();
    if (names == nullptr || names->empty()) {
      wrappers.emplace_back(shared).name = name(table_["name"].value_or(std::string()));
      return;
    }
    for (const toml::node& each : *names) {
      wrappers.emplace_back(shared).name = name(each.value_or(std::string()));
    }
  }

 private:
  [[nodiscard]] Error must_be(std::string_view key, std::string_view wanted) const {
    return error_at(path_, table_.contains(key) ? table_.get(key)->source() : table_.source(),
                    fmt::format("a wrapper's `{}` must be {}", key, wanted));
  }

  [[nodiscard]] std::string name(std::string text) const {
    if (text.empty() || text.find_first_of("!: \t") != std::string::npos) {
      throw must_be("name", "a macro's name, with no path and no `!`, or a list of such names");
    }
    return text;
  }

  [[nodiscard]] const Assertion& assertion() const {
    std::vector<std::string_view> names;
    for (const Assertion& each : sdk_assertions()) {
      if (table_["kind"] == each.name) return each;
      names.push_back(each.name);
    }
    throw must_be("kind", "one of " + llvm::join(names, ", "));
  }

  [[nodiscard]] size_t message(const Assertion& made) const {
    if (!table_.contains("message")) return made.message_index();
    const int64_t position = table_["message"].value_exact<int64_t>().value_or(0);
    if (position < 1) throw must_be("message", "the position of that argument, from 1");
    return static_cast<size_t>(position - 1);
  }

  [[nodiscard]] std::string format() const {
    if (!table_.contains("format")) return "{message}";
    std::string text = table_["format"].value_or(std::string());
    bool is_valid = contains(text, "{message}");
    for (size_t at = 0; is_valid && (at = text.find('{', at)) != std::string::npos; ++at) {
      const std::string_view rest = std::string_view(text).substr(at);
      is_valid = rest.starts_with("{message}") || rest.starts_with("{file}");
    }
    if (!is_valid) throw must_be("format", "text with {message}, and no other field but {file}");
    return text;
  }

  const std::string& path_;
  const toml::table& table_;
};

Waiver read_waiver(const std::string& path, const toml::table& table) {
  for (const auto& [key, value] : table) {
    if (key != "message" && key != "reason") {
      throw error_at(
          path, key.source(),
          fmt::format("a waiver has no {}; it has message and reason", in_quotes(key.str())));
    }
  }
  Waiver waiver{table["message"].value_or(std::string()), table["reason"].value_or(std::string())};
  if (waiver.message.empty())
    throw error_at(path, table.source(), "a waiver needs the `message` of its property, in quotes");
  if (llvm::StringRef(waiver.reason).trim().empty())
    throw error_at(path, table.source(), "a waiver needs a `reason`, in quotes");
  return waiver;
}

// Puts one value where its option points.
class Setter {
 public:
  Setter(const std::string& path, const Option& option, const toml::node& value)
      : path_(path), option_(option), value_(value) {}

  void operator()(bool* target) const {
    *target = require(value_.value_exact<bool>(), "true or false");
  }
  void operator()(double* target) const { *target = require(value_.value<double>(), "a number"); }
  void operator()(unsigned* target) const {
    *target = whole_number(std::numeric_limits<unsigned>::max());
  }
  void operator()(std::optional<uint64_t>* target) const {
    *target = whole_number(std::numeric_limits<int64_t>::max());
  }

  // A list stands for its items with commas between.
  void operator()(std::string* target) const {
    const bool takes_list = value_.is_array() && !names_path();
    *target = takes_list ? llvm::join(words_of(value_), ",") : word_of(value_);
  }

  void operator()(std::vector<std::string>* target) const {
    const toml::table* table = value_.as_table();
    if (table == nullptr || !contains(option_.value_name, "=")) {
      *target = words_of(value_);
      return;
    }
    // In the file's order, which the table does not keep.
    std::map<toml::source_position, std::string> pairs;
    for (const auto& [name, value] : *table) {
      pairs[name.source().begin] = fmt::format("{}={}", name.str(), word_of(value));
    }
    target->clear();
    for (auto& [position, pair] : pairs) target->push_back(std::move(pair));
  }

  void operator()(std::vector<DescribedWrapper>* target) const {
    if (!value_.is_array_of_tables()) throw must_be("tables, each under [[wrapper]]");
    for (const toml::node& table : *value_.as_array()) {
      WrapperReader(path_, *table.as_table()).add_to(*target);
    }
  }

  void operator()(std::vector<Waiver>* target) const {
    if (!value_.is_array_of_tables()) throw must_be("tables, each under [[waiver]]");
    std::set<std::string> messages;
    for (const toml::node& table : *value_.as_array()) {
      target->push_back(read_waiver(path_, *table.as_table()));
      if (!messages.insert(target->back().message).second)
        throw error_at(path_, table.source(), "this message has a waiver already");
    }
  }

 private:
  [[nodiscard]] Error must_be(std::string_view wanted) const {
    return error_at(path_, value_.source(),
                    fmt::format("`{}` must be {}", option_.setting, wanted));
  }

  template <class T>
  [[nodiscard]] T require(std::optional<T> value, std::string_view wanted) const {
    if (!value) throw must_be(wanted);
    return *value;
  }

  [[nodiscard]] int64_t whole_number(int64_t most) const {
    const int64_t number = value_.value_exact<int64_t>().value_or(-1);
    if (number < 0 || number > most)
      throw must_be(fmt::format("a whole number from 0 to {}", most));
    return number;
  }

  [[nodiscard]] bool names_path() const {
    const std::string& name = option_.value_name;
    return name == "DIR" || name == "FILE" || name == "PATH" || name == "MANIFEST";
  }

  [[nodiscard]] std::string word_of(const toml::node& node) const {
    if (node.is_integer() && contains(option_.value_name, "="))
      return std::to_string(*node.value<int64_t>());
    const std::string word = require(node.value_exact<std::string>(), "given as text, in quotes");
    if (!option_.choices.empty() && !llvm::is_contained(option_.choices, word)) {
      throw must_be("one of " + llvm::join(option_.choices, ", "));
    }
    return names_path() && !word.empty() ? join_path(parent_of(path_), word) : word;
  }

  [[nodiscard]] std::vector<std::string> words_of(const toml::node& node) const {
    if (!node.is_array()) return {word_of(node)};
    std::vector<std::string> words;
    for (const toml::node& item : *node.as_array()) words.push_back(word_of(item));
    return words;
  }

  const std::string& path_;
  const Option& option_;
  const toml::node& value_;
};

void apply_table(const std::string& path, const toml::table& table, const std::string& prefix,
                 std::span<const Option> options, std::span<const Option> known) {
  for (const auto& [name, value] : table) {
    const std::string key = prefix + std::string(name.str());
    const auto is_set = [&](const Option& option) { return !key.empty() && option.setting == key; };
    const auto is_below = [&](const Option& option) {
      return option.setting.starts_with(key + '.');
    };
    if (std::ranges::any_of(known, is_below)) {
      if (!value.is_table())
        throw error_at(path, name.source(), fmt::format("`{0}` must be a table: [{0}]", key));
      apply_table(path, *value.as_table(), key + '.', options, known);
    } else if (std::ranges::none_of(known, is_set)) {
      // A table that we do not know may hold a key that we do.
      const bool has_keys = value.is_table() && !value.as_table()->empty();
      const std::string shown =
          has_keys ? fmt::format("{}.{}", key, value.as_table()->cbegin()->first.str()) : key;
      throw error_at(path, name.source(), describe_unknown_key(shown, known));
    } else if (const auto option = std::ranges::find_if(options, is_set); option != options.end()) {
      std::visit(Setter(path, *option, value), option->target);
    }
  }
}

}  // namespace

std::string find_config_file(const FileSystem& host, const std::string& scanned_folder) {
  llvm::SmallString<256> start;
  if (llvm::sys::fs::current_path(start)) return "";
  const auto is_file = [&](const std::string& path) {
    const ErrorOr<Resolved> real = resolve(host, join_path(start.str(), path));
    return real && real->status.type == FileType::kRegular;
  };
  for (const std::string& folder : {scanned_folder, std::string()}) {
    if (std::string path = join_path(folder, kFileName); is_file(path)) return path;
  }
  std::string found;
  for (std::string_view folder = start.str();; folder = parent_of(folder)) {
    const std::string path = join_path(folder, kFileName);
    if (found.empty() && is_file(path)) found = path;
    if (resolve(host, join_path(folder, ".git"))) return found;
    if (folder.size() <= 1) return "";
  }
}

void apply_config_file(const std::string& path, const std::string& text,
                       std::span<const Option> options, std::span<const Option> known) {
  apply_table(path, parse(path, text), "", options, known);
}

}  // namespace assertcat::cli
