#include "languages/python/values/builtins.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "languages/python/bounds.h"
#include "languages/python/syntax/words.h"
#include "languages/python/values/formatting.h"
#include "languages/python/values/operators.h"

namespace assertcat::python {
namespace {

using enum Collection;

Value unevaluated() { return Unknown{Cause::kNotEvaluated}; }

Value make_range(Values arguments) {
  static constexpr int64_t kLargest = int64_t{1} << 48;
  const auto is_modest = [](const Value& v) {
    return v.is<int64_t>() && v.integer() > -kLargest && v.integer() < kLargest;
  };
  if (arguments.size() > 3 || !std::ranges::all_of(arguments, is_modest))
    return unknown_from(arguments);
  const int64_t step = arguments.size() == 3 ? *arguments[2].integer() : 1;
  const int64_t stop = *arguments[arguments.size() == 1 ? 0 : 1].integer();
  if (step == 0) return Unknown{Cause::kRaises};
  std::vector<Value> items;
  for (int64_t at = arguments.size() == 1 ? 0 : *arguments[0].integer();
       step > 0 ? at < stop : at > stop; at += step) {
    if (items.size() == kMaxMessagesPerCall) return Unknown{Cause::kTooManyValues};
    items.emplace_back(at);
  }
  return make_container(kView, std::move(items));
}

Value zip(Values sequences) {
  std::vector<Value> columns;
  for (const Value& sequence : sequences) columns.push_back(elements_of(sequence));
  if (std::optional<Unknown> missing = find_unknown(columns)) return *missing;
  std::vector<Value> rows;
  while (true) {
    std::vector<Value> row;
    for (const Value& column : columns) {
      if (rows.size() == column.items().size()) return make_container(kIterator, std::move(rows));
      row.push_back(column.items()[rows.size()]);
    }
    rows.push_back(make_container(kTuple, std::move(row)));
  }
}

Value product(Values sequences) {
  if (sequences.empty()) return make_container(kIterator, {make_container(kTuple, {})});
  const Value heads = product(sequences.first(sequences.size() - 1));
  const Value lasts = elements_of(sequences.back());
  if (std::optional<Unknown> missing = find_unknown({{heads, lasts}})) return *missing;
  if (heads.items().size() * lasts.items().size() > kMaxMessagesPerCall)
    return Unknown{Cause::kTooManyValues};
  std::vector<Value> rows;
  for (const Value& head : heads.items()) {
    for (const Value& last : lasts.items())
      rows.push_back(apply_binary("+", head, make_container(kTuple, {last})));
  }
  return make_container(kIterator, std::move(rows));
}

Value enumerate(const Value& sequence, const Value& start) {
  const Value elements = elements_of(sequence);
  const Value stop = apply_binary("+", start, std::ssize(elements.items()));
  return zip({{make_range({{start, stop}}), elements}});
}

Value rearrange(std::string_view name, const Value& sequence) {
  const bool is_set = name.ends_with("set");
  Value elements =
      elements_of(sequence, is_set || name == "sorted" ? Order::kAny : Order::kMatters);
  if (elements.is<Unknown>()) return elements;
  std::vector<Value> items(elements.items().begin(), elements.items().end());
  if (name == "reversed") std::ranges::reverse(items);
  if (name == "sorted") {
    const auto is_alike = [&](const Value& v) {
      return (v.is<std::string>() || v.is<int64_t>()) && v.has_type_of(items[0]);
    };
    if (!std::ranges::all_of(items, is_alike)) return unevaluated();
    std::ranges::sort(items, [](auto& a, auto& b) { return *truth_of(compare("<", a, b)); });
  }
  const Collection type = name == "tuple" ? kTuple : name == "reversed" ? kIterator : kList;
  return make_container(is_set ? kSet : type, std::move(items));
}

Value change_case(std::string text, std::string_view name) {
  if (!llvm::isASCII(text)) return unevaluated();
  for (size_t at = 0; at < text.size(); ++at) {
    const bool is_upper = name == "upper" || (name != "lower" && at == 0) ||
                          (name == "title" && !llvm::isAlpha(text[at - 1]));
    text[at] = is_upper ? llvm::toUpper(text[at]) : llvm::toLower(text[at]);
  }
  return text;
}

Value split(llvm::StringRef text, Values arguments) {
  llvm::SmallVector<llvm::StringRef> pieces;
  if (arguments.empty() && llvm::all_of(text, llvm::isPrint)) {
    llvm::SplitString(text, pieces);
  } else if (arguments.size() == 1 && !arguments[0].text()->empty()) {
    text.split(pieces, *arguments[0].text());
  } else {
    return unevaluated();
  }
  std::vector<Value> items;
  for (const llvm::StringRef piece : pieces) items.emplace_back(piece.str());
  return make_container(kList, std::move(items));
}

// For the methods whose arguments are all strings.
Value call_text_method(llvm::StringRef text, std::string_view name, Values arguments) {
  if (name == "split") return split(text, arguments);
  if (arguments.empty()) {
    if (is_among("upper lower title capitalize", name)) return change_case(text.str(), name);
    if (name == "strip" && llvm::all_of(text, llvm::isPrint)) return text.trim().str();
  } else if (arguments.size() == 1) {
    if (name == "startswith") return text.starts_with(*arguments[0].text());
    if (name == "endswith") return text.ends_with(*arguments[0].text());
  } else if (arguments.size() == 2 && name == "replace") {
    const Value pieces = split(text, arguments.first(1));
    if (pieces.is(kList)) return concatenate(pieces.items(), *arguments[1].text());
  }
  return unevaluated();
}

Value call_dictionary_method(const Value& dictionary, std::string_view name, Values arguments) {
  if (name == "get" && !arguments.empty()) {
    return look_up(dictionary, arguments[0], arguments.size() > 1 ? arguments[1] : None{});
  }
  if (!is_among("items keys values", name)) return unevaluated();
  std::vector<Value> items;
  for (const Value& pair : dictionary.items()) {
    items.push_back(name == "items" ? pair : pair.items()[name == "keys" ? 0 : 1]);
  }
  return make_container(kView, std::move(items));
}

}  // namespace

bool is_modelled_method(std::string_view name) {
  return is_among(
      "capitalize endswith format get items join keys lower replace split startswith strip title "
      "upper values",
      name);
}

Value call_builtin(std::string_view name, Values arguments, const Value& keywords) {
  if (std::optional<Unknown> missing = find_unknown(arguments)) return *missing;
  if (arguments.empty()) return name == "dict" ? keywords : unevaluated();
  if (name == "enumerate") {
    return enumerate(arguments[0], arguments.size() > 1
                                       ? arguments[1]
                                       : look_up(keywords, std::string("start"), int64_t{0}));
  }
  if (!keywords.items().empty()) return unevaluated();
  if (name == "zip") return zip(arguments);
  if (name == "product") return product(arguments);
  if (name == "range") return make_range(arguments);
  const Value& first = arguments[0];
  if (name == "isinstance" && arguments.size() == 2 && first.is_data() && !first.is<EnumMember>()) {
    if (arguments[1].is_external("builtins.str")) return first.is<std::string>();
    if (arguments[1].is_external("builtins.int")) return first.integer().has_value();
  }
  if (arguments.size() != 1) return unknown_from(arguments);
  if (name == "str" || name == "repr") return format_field(first, name.substr(0, 1), "");
  if (name == "bool") return apply_unary("not", apply_unary("not", first));
  if (name == "len") {
    const Value elements = elements_of(first, Order::kAny);
    return elements.is<Unknown>() ? elements : std::ssize(elements.items());
  }
  return is_among("sorted reversed list tuple set frozenset", name) ? rearrange(name, first)
                                                                    : unknown_from(arguments);
}

Value call_method(const Value& receiver, std::string_view name, Values arguments,
                  const Value& keywords) {
  const std::string* text = receiver.text();
  if (text != nullptr && name == "format") return format_with_braces(*text, arguments, keywords);
  if (!keywords.items().empty()) return unevaluated();
  if (receiver.is(kDict)) return call_dictionary_method(receiver, name, arguments);
  if (text != nullptr && name == "join" && arguments.size() == 1) {
    const Value elements = elements_of(arguments[0]);
    return elements.is<Unknown>() ? elements : concatenate(elements.items(), *text);
  }
  if (text == nullptr || !std::ranges::all_of(arguments, &Value::text))
    return unknown_from(arguments);
  return call_text_method(*text, name, arguments);
}

}  // namespace assertcat::python
