#include "languages/dotnet/names.h"

#include "support/text.h"

namespace assertcat::dotnet {
namespace {

constexpr int kMaxTypeNesting = 64;
constexpr std::string_view kTopLevel = "<Main>$";

// No name in C# can start so.
bool is_generated(std::string_view name) { return name.starts_with('<'); }

// The name that a generated one holds: "Pay" in <Pay>b__0 and <<Pay>b__0>d, the local function
// "Check" in <Pay>g__Check|0_0, and none in <>c.
std::string_view unwrapped(std::string_view name) {
  for (int depth = 0; depth < kMaxTypeNesting && is_generated(name) && name != kTopLevel; ++depth) {
    const size_t close = name.rfind('>');
    if (close == std::string_view::npos) break;
    constexpr std::string_view kLocalFunction = ">g__";
    if (name.substr(close).starts_with(kLocalFunction)) {
      name.remove_prefix(close + kLocalFunction.size());
      return name.substr(0, name.find('|'));
    }
    name = name.substr(1, close - 1);
  }
  return name;
}

// An explicit implementation has its interface in front, with "-" for "." inside a type's name.
std::string_view unqualified(std::string_view name) {
  return name.substr(name.find_last_of(".-") + 1);
}

}  // namespace

Token declaring_type(const Metadata& metadata, Token method) {
  // Each type owns the methods from its first up to the next type's first.
  uint32_t low = 1;
  for (uint32_t high = metadata.rows(Table::kTypeDef); low < high;) {
    const uint32_t middle = (low + high + 1) / 2;
    const Token type = token_of(Table::kTypeDef, middle);
    if (metadata.number(type, column::kTypeFirstMethod) <= row_of(method)) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return token_of(Table::kTypeDef, low);
}

Names::Names(const Metadata& metadata) : metadata_(metadata) {
  for (uint32_t row = 1; row <= metadata.rows(Table::kNestedClass); ++row) {
    const auto type_in = [&](int column) {
      return token_of(Table::kTypeDef,
                      row_of(metadata.number(token_of(Table::kNestedClass, row), column)));
    };
    enclosing_types_.emplace(type_in(column::kNested), type_in(column::kEnclosing));
  }
  constexpr uint32_t kSpecialName = 0x800;
  for (uint32_t row = 1; row <= metadata.rows(Table::kMethodDef); ++row) {
    const Token method = token_of(Table::kMethodDef, row);
    if ((metadata.number(method, column::kMethodFlags) & kSpecialName) == 0) continue;
    const std::string_view name = unqualified(metadata.name(method, column::kMethodName));
    if (!name.starts_with("op_")) accessors_.emplace(declaring_type(metadata, method), name);
  }
}

bytecode::Origin Names::origin_of(Token method) const {
  Token type = declaring_type(metadata_, method);
  std::string_view type_name = metadata_.name(type, column::kTypeName);
  std::string_view function = metadata_.name(method, column::kMethodName);
  // A state machine's methods, such as MoveNext, say nothing; its own name does.
  const bool in_generated_type = is_generated(type_name) && enclosing_types_.contains(type);
  function = in_generated_type && !is_generated(function) ? "" : unwrapped(function);
  for (int depth = 0; depth < kMaxTypeNesting && is_generated(type_name); ++depth) {
    const auto enclosing = enclosing_types_.find(type);
    if (enclosing == enclosing_types_.end()) break;
    if (function.empty()) function = unwrapped(type_name);
    type = enclosing->second;
    type_name = metadata_.name(type, column::kTypeName);
  }
  if (function == kTopLevel) return {};

  // A `file` class is <Source>F0123__Name.
  const size_t separator =
      is_generated(type_name) ? type_name.find("__", type_name.find('>')) : std::string_view::npos;
  if (separator != std::string_view::npos) type_name.remove_prefix(separator + 2);
  type_name = type_name.substr(0, type_name.find('`'));

  if (function == ".ctor" || function == "-ctor") {
    function = type_name;
  } else if (function == ".cctor" || function == "-cctor") {
    function = "";
  } else {
    function = unqualified(function);
    if (accessors_.contains({type, function})) function.remove_prefix(function.find('_') + 1);
  }
  return {valid_utf8(type_name), valid_utf8(function)};
}

}  // namespace assertcat::dotnet
