#include "languages/rust/sites/messages.h"

#include "languages/rust/syntax/literals.h"
#include "trees/path.h"

namespace assertcat::rust {
namespace {

constexpr size_t kMaxDepth = 128;
constexpr size_t kMaxTexts = 16;

Texts texts_of(std::optional<std::string> value) {
  return value ? Texts{{std::move(*value)}} : Texts();
}

std::string module_path(Scope* scope) {
  const Scope* module = scope->module();
  return (module->parent != nullptr ? module_path(module->parent) + "::" : "") + module->name.str();
}

class Evaluator {
 public:
  // concat! takes literals of any type, and no constants.
  enum class Use { kMessage, kConcat };

  Evaluator(Program& program, Expander& expander)
      : program_(program), expander_(expander), budget_(expander.new_budget()) {}

  Texts evaluate(Tokens tokens, const Context& context, const Order& order, Use use) {
    if (tokens.empty() || depth_ == kMaxDepth) return {};
    ++depth_;
    Texts texts = evaluate_form(tokens, context, order, use);
    --depth_;
    size_t bytes = 1;
    for (const Text& text : texts) bytes += text.value.size() / kBytesForToken;
    return budget_.spend(bytes) && texts.size() <= kMaxTexts ? texts : Texts();
  }

 private:
  static constexpr size_t kBytesForToken = 8;

  Texts evaluate_form(Tokens tokens, const Context& context, const Order& order, Use use) {
    if (auto text = use == Use::kConcat ? concat_text(tokens) : string_value(tokens)) {
      return texts_of(std::move(text));
    }
    const Token& first = tokens.front();
    if (first.tree_size() == tokens.size() && (first.is_group('(') || first.is_group('{'))) {
      return evaluate(first.inside(), context, order, use);
    }
    Cursor cursor(tokens);
    Path path = take_path(cursor);
    if (path.segments.empty()) return {};
    if (cursor.done()) return constant(path, context, order);
    const Token& marker = cursor.next();
    const Token& arguments = cursor.next();
    if (!marker.is("!") || !arguments.is_group() || !cursor.done()) return {};
    Call call = make_call(context, std::move(path), first, marker, &arguments);
    call.order = order;
    return macro(call, use);
  }

  template <class Value>
  Texts for_each_meaning(const Meanings& meanings, Value value_of) {
    Texts all;
    for (const Meaning& meaning : meanings) {
      Texts texts = budget_.is_spent() ? Texts() : value_of(meaning);
      if (texts.empty() && may_be_on(meaning.left_out)) {
        return {};
      }
      for (Text& text : texts) {
        all.push_back({std::move(text.value), both(text.left_out, meaning.left_out)});
      }
    }
    return all;
  }

  Texts constant(const Path& path, const Context& context, const Order& order) {
    return for_each_meaning(program_.names.resolve(path, Namespace::kValue, context.scope, order),
                            [&](const Meaning& meaning) {
                              if (meaning.type != Meaning::Type::kConstant) return Texts();
                              if (meaning.scope->type == Scope::Type::kImpl) {
                                // A type that was cut from its file may hide this one.
                                program_.files.want(meaning.scope->name);
                                for (const Token* segment : llvm::drop_end(path.segments)) {
                                  if (!segment->is_any({"crate", "self", "super"}))
                                    program_.files.want(segment->text());
                                }
                              }
                              return evaluate(meaning.tokens, meaning.place->context,
                                              meaning.place->order, Use::kMessage);
                            });
  }

  Texts macro(const Call& call, Use use) {
    Meanings meanings =
        program_.names.resolve(call.path, Namespace::kMacro, call.context.scope, call.order);
    const bool is_of_std = call.path.segments.size() == 1
                               ? meanings.empty()
                               : call.path.segments[0]->is_any({"std", "core"});
    if (is_of_std) return builtin(call, use);
    return for_each_meaning(meanings, [&](const Meaning& meaning) {
      if (meaning.type != Meaning::Type::kMacro) return Texts();
      const auto tokens = expander_.expand_once(meaning, call.arguments->inside(), budget_);
      return tokens ? evaluate(*tokens, call.context, call.order, use) : Texts();
    });
  }

  Texts builtin(const Call& call, Use use) {
    const StringRef name = call.path.last();
    const Context& context = call.context;
    if (name == "concat") return concat(call);
    if (name == "stringify") return texts_of(stringify(call.arguments->inside()));
    if (name == "file") return texts_of(compiled_path(context));
    if (name == "module_path" && !context.scope->crate->is_stray) {
      return texts_of(module_path(context.scope));
    }
    if ((name != "line" && name != "column") || use != Use::kConcat ||
        context.origin.text.empty()) {
      return {};
    }
    const Location location = program_.location_of(context.origin.text);
    return texts_of(std::to_string(name == "line" ? location.line : location.column));
  }

  Texts concat(const Call& call) {
    Texts joined = {{}};
    for (const Tokens argument : program_.grammar.split_arguments(call.arguments->inside())) {
      const Texts parts = evaluate(argument, call.context, call.order, Use::kConcat);
      if (parts.empty() || parts.size() * joined.size() > kMaxTexts) return {};
      const size_t count = joined.size();
      for (size_t index = count; index < count * parts.size(); ++index) {
        joined.push_back(joined[index % count]);
      }
      for (size_t index = 0; index < joined.size(); ++index) {
        joined[index].value += parts[index / count].value;
        joined[index].left_out = both(joined[index].left_out, parts[index / count].left_out);
      }
    }
    return joined;
  }

  Program& program_;
  Expander& expander_;
  Budget budget_;
  size_t depth_ = 0;
};

}  // namespace

Texts evaluate(Tokens expression, const Call& call, Program& program, Expander& expander) {
  return Evaluator(program, expander)
      .evaluate(expression, call.context, call.order, Evaluator::Use::kMessage);
}

std::optional<std::string> compiled_path(const Context& context) {
  const Package& package = *context.scope->crate->package;
  StringRef path = context.file->path;
  // Cargo gives the path of any other package in full, as it is where the build runs.
  if (package.name.empty() || package.is_downloaded || !path.consume_front(package.workspace)) {
    return std::nullopt;
  }
  return path.ltrim('/').str();
}

}  // namespace assertcat::rust
