#include "languages/rust/crates/collector.h"

#include <fmt/core.h>

#include "trees/path.h"

namespace assertcat::rust {
namespace {

// These stop a module that includes itself.
constexpr size_t kMaxFileDepth = 64;
constexpr size_t kMaxReadsInCrate = 64;

void note_named(StringRef name, const Context& context) {
  llvm::StringMap<Crate::Link>& links = context.scope->crate->links;
  if (const auto link = links.find(name); link != links.end()) {
    link->second.named = either(link->second.named, context.left_out);
  }
}

const Scope* scope_of_visibility(Tokens visibility, Scope* scope) {
  if (visibility.empty() || visibility.back().is("self")) return scope->module();
  if (visibility.size() == 1) return nullptr;
  const Scope* above = scope->module()->parent;
  return visibility.size() == 3 && visibility.back().is("super") ? above : scope->crate->root;
}

// In `impl<T> Trait for path::Name<T> where ...`, or `trait Name<T>: Bound`.
StringRef implemented_name(Tokens head) {
  StringRef name;
  int depth = 0;
  for (Cursor cursor(head); !cursor.done();) {
    const Token& token = cursor.next();
    if (token.is_any({"<", "<<"})) depth += static_cast<int>(token.size);
    if (token.is_any({">", ">>"})) depth -= static_cast<int>(token.size);
    if (depth > 0) continue;
    if (token.is_any({"where", ":", "+"})) break;
    if (token.is_word()) name = token.text();
  }
  return name;
}

// Words that may stand just before `!` or `::` and are no part of a path.
bool is_keyword(const Token& token) {
  return token.is_any({"if", "while", "match", "return", "break", "in", "else", "mut", "as"});
}

// Among a macro's arguments a keyword may mean anything, as in `<use href=..>` or `{ mod x: 1 }`.
bool starts_use_declaration(Cursor cursor) {
  cursor.next();
  for (const Token& token : cursor.rest()) {
    if (token.is(";")) break;
    const bool fits = token.is_word() ? !token.is("use")
                                      : token.type == Token::Type::kCrate || token.is_group('{') ||
                                            token.is_any({"::", "*", ","});
    if (!fits) return false;
  }
  return true;
}

bool starts_module(Cursor cursor) {
  cursor.next();
  return cursor.next().is_word() && (cursor.peek().is(";") || cursor.peek().is_group('{'));
}

bool is_type_keyword(const Token& token) {
  return token.is_any({"struct", "enum", "union", "type", "trait"});
}

// Tells whether a walk is between the bars of `|a, b| ...`.
class ClosureParameters {
 public:
  // With the first token of each step.
  void pass(const Token& token) {
    if (token.type != Token::Type::kPunctuation) {
      follows_operand_ = !token.is_any({"move", "return", "async"});
      return;
    }
    if (token.is("|")) are_open_ = !are_open_ && !follows_operand_;
    if (token.is_any({"=>", "=", ";"})) are_open_ = false;  // it was a pattern's bar
    follows_operand_ = token.is_any({"?", ".", "::", ">", ">>"});
  }

  [[nodiscard]] bool are_open() const { return are_open_; }

 private:
  bool are_open_ = false;
  bool follows_operand_ = false;
};

// Among a macro's tokens, other brackets than braces may hold what declares a name.
bool can_skip(const Token& group, const Context& context) {
  return group.contents == Token::Contents::kNoWantedWord && !group.is_from_macro &&
         (group.is_group('{') || context.origin.text.empty());
}

}  // namespace

Collector Collector::resumed_at(Program& program, const Order& order) {
  Collector collector(program, order);
  collector.count_ = collector.place_.pop_back_val();
  return collector;
}

std::vector<Call> Collector::read_module(Program& program, const Scope* module) {
  const auto& [file, place] = program.unread_modules.at(module);
  program.files.load(*file);
  Collector collector = resumed_at(program, place.order);
  collector.walk(file->lexed.tokens, place.context);
  return collector.take_calls();
}

std::vector<Call> Collector::read_body(Program& program, const Call& body) {
  Collector collector = resumed_at(program, body.order);
  collector.walk_block(*body.arguments, body.context, Scope::Type::kBlock);
  return collector.take_calls();
}

Order Collector::next_order() {
  Order order = place_;
  order.push_back(count_++);
  return order;
}

Binding Collector::binding(Meaning meaning, const Item& item) {
  meaning.left_out = both(meaning.left_out, item.context.left_out);
  return {.meaning = meaning, .order = next_order(), .visible_in = item.visible_in};
}

void Collector::note_named_crates(Tokens tokens, const Context& context) {
  for (size_t index = 1; index < tokens.size(); ++index) {
    if (tokens[index].is("::")) note_named(tokens[index - 1].text(), context);
  }
}

bool Collector::enter_file(File& file, const ModuleFile& module_file, Context& context) {
  file.is_in_crate = true;
  if (module_file.depth > kMaxFileDepth ||
      ++context.scope->crate->times_read[&file] > kMaxReadsInCrate) {
    if (file.source == nullptr) return false;
    program_.catalog.observations.push_back(
        {{.file = file.source->path},
         Observation::Type::kUnreadable,
         fmt::format("modules include it more often or more deeply than the limit of {}",
                     kMaxFileDepth)});
    return false;
  }
  context.file = &program_.module_files.emplace_back(module_file);
  context.origin = {};
  context.written_function = {};
  return true;
}

void Collector::walk_file(File& file, const ModuleFile& module_file, Context context) {
  if (!enter_file(file, module_file, context)) return;
  program_.files.load(file);
  walk(file.lexed.tokens, context);
}

void Collector::walk_module(File& file, const ModuleFile& module_file, Context context) {
  if (file.is_loaded) {
    walk_file(file, module_file, context);
  } else if (enter_file(file, module_file, context)) {
    context.scope->is_unread = true;
    context.scope->crate->lazy_modules.push_back(context.scope);
    program_.unread_modules[context.scope] = {&file, {context, next_order()}};
    count_ += file.size;  // room for the orders in it
    for (const Rename& rename : file.renames) {
      program_.declaring.define(program_.texts.save(rename.alias),
                                program_.texts.save(rename.name));
    }
  }
}

void Collector::add_attribute(Tokens meta, const Context& context, Attributes& attributes) {
  attributes.add(meta, program_.cfg, *context.scope->crate->package);
  note_named_crates(meta, context);
  for (const Token& token : meta) {
    if (program_.procedurals.empty() || !program_.asserting.contains(token.text())) continue;
    for (auto& [crate, procedural] : program_.procedurals) {
      if (procedural.is_used.contains(token.text())) procedural.is_used[token.text()] = true;
    }
  }
}

// Like those of a macro from outside the tree, they are read as code.
void Collector::walk_arguments(const Attributes& attributes, const Context& context) {
  for (const auto& [tokens, left_out] : attributes.with_calls) {
    Context inner = context;
    inner.left_out = both(both(context.left_out, attributes.left_out), left_out);
    inner.scope = program_.names.add_scope(
        {Scope::Type::kBlock, context.scope, context.scope->crate, {}, inner.left_out});
    walk(tokens, inner);
  }
}

void Collector::walk(Tokens tokens, Context context) {
  ClosureParameters parameters;
  for (Cursor cursor(tokens); !cursor.done();) {
    const Cursor start = cursor;
    Attributes attributes;
    while (cursor.take("#")) {
      const bool is_inner = cursor.take("!");
      if (!cursor.peek().is_group('[')) break;
      add_attribute(cursor.next().inside(), context, attributes);
      if (!is_inner) continue;
      context.left_out = both(context.left_out, attributes.left_out);
      context.scope->passes_macros_up |= attributes.has_macro_use;
      attributes = {};
    }
    walk_arguments(attributes, context);
    if (attributes.left_out == LeftOut::kNo) {
      parameters.pass(cursor.peek());
      step(cursor, context, attributes);
      continue;
    }
    Context inner = context;
    inner.left_out = both(context.left_out, attributes.left_out);
    size_t size = program_.grammar.attributed_size(start.rest());
    if (parameters.are_open()) size = Cursor(start.rest().take_front(size)).take_until("|").size();
    Cursor part(cursor.skip(size - std::min(size, cursor.since(start).size())));
    while (!part.done()) step(part, inner, attributes);
  }
}

void Collector::step(Cursor& cursor, const Context& context, const Attributes& attributes) {
  const Token& token = cursor.peek();
  if (token.is_group()) {
    walk_block(cursor.next(), context, Scope::Type::kBlock);
  } else if (token.is_word() || token.type == Token::Type::kCrate ||
             (token.is("::") && cursor.peek_second().is_word())) {
    const Tokens visibility = take_visibility(cursor);
    const Item item{context, attributes, scope_of_visibility(visibility, context.scope)};
    if (!take_item(cursor, item)) take_path_or_call(cursor, context);
  } else if (cursor.next().is(".") && cursor.peek().is_word()) {
    cursor.next();
  }
}

void Collector::walk_block(const Token& group, Context context, Scope::Type type, StringRef name) {
  if (group.inner == 0 || (type == Scope::Type::kBlock && can_skip(group, context))) return;
  // Most blocks declare nothing, and need no scope.
  bool may_declare = type != Scope::Type::kBlock;
  for (Cursor cursor(group.inside()); group.is_group('{') && !cursor.done() && !may_declare;) {
    const Token& token = cursor.next();
    may_declare = token.is_any({"!", "use", "const", "static", "mod", "impl", "extern"}) ||
                  is_type_keyword(token);
  }
  if (may_declare) {
    context.scope = program_.names.add_scope(
        {type, context.scope, context.scope->crate, name, context.left_out});
  }
  walk(group.inside(), context);
}

bool Collector::take_item(Cursor& cursor, const Item& item) {
  const Token& first = cursor.peek();
  const Token& second = cursor.peek_second();
  Scope* scope = item.context.scope;
  if (is_type_keyword(first) && second.is_word() && scope->type != Scope::Type::kImpl) {
    // It hides a type that a glob brings. Its constants are bound by its `impl` blocks.
    Scope* empty = program_.names.add_scope({Scope::Type::kImpl, scope, scope->crate});
    program_.names.bind(scope, second.text(),
                        binding({Meaning::Type::kModule, second.text(), empty}, item));
  }
  if (first.is("use") && starts_use_declaration(cursor)) {
    cursor.next();
    add_imports(cursor.take_until(";"), {}, item);
  } else if (first.is("macro_rules") && second.is("!")) {
    take_macro(cursor, item);
  } else if (first.is("impl") || (first.is("trait") && second.is_word())) {
    take_impl(cursor, item.context);
  } else if (first.is("fn") && second.is_word()) {
    take_function(cursor, item.context);
  } else if (first.is("mod") && starts_module(cursor)) {
    take_module(cursor, item);
  } else if (first.is("extern") && second.is("crate")) {
    take_extern_crate(cursor, item);
  } else if (first.is_any({"const", "static"}) && second.is_word()) {
    take_constant(cursor, item);
  } else {
    return false;
  }
  return true;
}

void Collector::take_path_or_call(Cursor& cursor, const Context& context) {
  const Token& start = cursor.peek();
  if (is_keyword(start)) {
    cursor.next();
    return;
  }
  Path path = take_path(cursor);
  if (path.segments.empty()) return;
  if (path.segments.size() > 1 || cursor.peek().is("::")) {
    note_named(path.segments[0]->text(), context);
  }
  if (cursor.peek().is("!") && cursor.peek_second().is_group()) {
    const Token& marker = cursor.next();
    calls_.push_back(make_call(context, std::move(path), start, marker, &cursor.next()));
    calls_.back().order = next_order();
  } else if (program_.asserting.contains(path.last())) {
    const Token& name = *path.segments.back();
    const Token* arguments = cursor.peek().is_group('(') ? &cursor.peek() : nullptr;
    calls_.push_back(make_call(context, std::move(path), start, name, arguments));
  }
}

Tokens Collector::take_head(Cursor& cursor, const Context& context) {
  const Tokens head = take_item_head(cursor);
  note_named_crates(head, context);
  // In a macro's arguments, anything may follow `impl` or `fn`. Elsewhere, as in the length of an
  // array, code needs a macro or a block.
  const bool may_hold_code =
      !context.origin.text.empty() ||
      llvm::any_of(head, [](const Token& token) { return token.is("!") || token.is_group('{'); });
  for (Cursor part(head); may_hold_code && !part.done();) {
    if (part.peek().is_any({"impl", "fn", "trait"})) {
      part.next();
    } else {
      step(part, context, {});
    }
  }
  return head;
}

void Collector::take_function(Cursor& cursor, Context context) {
  const Cursor start = cursor;
  cursor.next();
  context.function = cursor.next().text();
  take_head(cursor, context);
  const Token& body = cursor.next();
  if (!body.is_group() || can_skip(body, context)) return;
  const bool is_outermost = context.origin.text.empty() && context.written_function.empty();
  if (is_outermost) context.written_function = cursor.since(start);
  // Other code may see a module or a macro that a body defines.
  if (!is_outermost || body.contents == Token::Contents::kModuleOrMacro) {
    walk_block(body, context, Scope::Type::kBlock);
    return;
  }
  // It waits until it is known which names may assert.
  calls_.push_back({context, {}, &body, next_order(), /*is_macro=*/false});
  count_ += body.tree_size();  // room for the orders in it
}

void Collector::take_impl(Cursor& cursor, Context context) {
  const bool is_impl = cursor.next().is("impl");
  const Tokens head = take_head(cursor, context);
  if (!cursor.peek().is_group()) return;  // a type, as in `impl Iterator`
  context.class_name = implemented_name(head);
  // Only in `impl Name` is it sure which type the constants belong to.
  walk_block(cursor.next(), context, Scope::Type::kImpl,
             is_impl && head.size() == 1 ? context.class_name : "");
}

void Collector::take_constant(Cursor& cursor, const Item& item) {
  cursor.next();
  if (!cursor.peek_second().is(":")) return;
  const StringRef name = cursor.next().text();
  // A const parameter, as in `<const N: usize>`, ends at one of these.
  Cursor ahead = cursor;
  while (!ahead.done() && !ahead.peek().is_any({"=", ";", ",", ">", ">>"})) ahead.next();
  const Tokens value = ahead.take("=") ? ahead.take_until(";") : Tokens();
  Scope* scope = item.context.scope;
  Binding constant = binding({Meaning::Type::kConstant, name, scope, value}, item);
  constant.meaning.place = &program_.places.emplace_back(Place{item.context, constant.order});
  if (scope->type != Scope::Type::kImpl) {
    program_.names.bind(scope, name, constant);
  } else if (!scope->name.empty()) {
    program_.names.bind(program_.names.scope_of_type(scope->parent, scope->name), name, constant);
  }
}

void Collector::take_macro(Cursor& cursor, const Item& item) {
  cursor.skip(2);
  const StringRef name = cursor.next().text();
  const Tokens rules = cursor.next().inside();
  Scope* scope = item.context.scope;
  Binding macro = binding({Meaning::Type::kMacro, name, scope, rules}, item);
  macro.meaning.has_local_inner_macros = item.attributes.has_local_inner_macros;
  program_.define(name, rules);
  note_named_crates(rules, item.context);
  program_.names.define_macro(scope, macro);
  macro.visible_in = nullptr;
  if (item.attributes.has_macro_export) program_.names.bind(scope->crate->root, name, macro);
}

void Collector::take_module(Cursor& cursor, const Item& item) {
  cursor.next();
  const StringRef name = cursor.next().text();
  const Token& body = cursor.next();
  LeftOut otherwise = LeftOut::kNo;  // of the paths still to come
  for (const Attributes::FilePath& path : item.attributes.paths) {
    add_module(name, body, {path.path, both(path.left_out, otherwise)}, item);
    if (path.left_out == LeftOut::kNo || body.is_group()) return;
    if (path.left_out == LeftOut::kCfgUnknown) otherwise = LeftOut::kCfgUnknown;
  }
  add_module(name, body, {"", otherwise}, item);
}

void Collector::add_module(StringRef name, const Token& body, const Attributes::FilePath& path,
                           const Item& item) {
  Context context = item.context;
  const ModuleFile& outer = *context.file;
  const bool has_path = !path.path.empty();
  const std::string base(has_path && !outer.is_inline ? parent_of(outer.path) : outer.folder);
  const std::string place =
      join_path(base, has_path ? StringRef(path.path) : name.substr(name.find('#') + 1));
  ModuleFile inner{outer.path, place, body.is_group(), outer.depth + 1};
  File* file = nullptr;
  if (!inner.is_inline) {
    if (has_path) inner.folder = parent_of(place);
    // rustc refuses a module that has both files, so the one that is known spares a search.
    const bool is_folder =
        program_.files.knows(place + "/mod.rs") && !program_.files.knows(place + ".rs");
    for (const char* ending : {has_path ? "" : is_folder ? "/mod.rs" : ".rs", "/mod.rs"}) {
      if (file == nullptr) file = program_.files.open(inner.path = place + ending);
    }
    if (file == nullptr) return;
  }
  context.left_out = both(context.left_out, path.left_out);
  context.function = context.class_name = {};
  context.scope =
      program_.names.add_scope({Scope::Type::kModule, context.scope, context.scope->crate, name,
                                context.left_out, item.attributes.has_macro_use});
  program_.names.bind(
      item.context.scope, name,
      binding({Meaning::Type::kModule, name, context.scope, {}, path.left_out}, item));
  if (file != nullptr) {
    walk_module(*file, inner, context);
  } else {
    context.file = &program_.module_files.emplace_back(inner);
    walk(body.inside(), context);
  }
}

void Collector::take_extern_crate(Cursor& cursor, const Item& item) {
  cursor.skip(2);
  const Token& name = cursor.next();
  const StringRef alias = cursor.take("as") ? cursor.next().text() : name.text();
  note_named(name.text(), item.context);
  Binding import = binding({}, item);
  import.import = {{&name}, true};
  Scope* scope = item.context.scope;
  program_.names.bind(scope, alias, import);
  if (scope != scope->crate->root) return;
  Scope* prelude = program_.names.prelude_of(*scope->crate);
  if (alias != name.text()) program_.names.bind(prelude, alias, import);
  if (item.attributes.has_macro_use) program_.names.bind_glob(prelude, import);
  for (const Token* macro : item.attributes.used_macros) {
    import.import = {{&name, macro}, true};
    program_.names.bind(prelude, macro->text(), import);
  }
}

void Collector::add_imports(Tokens tree, Path prefix, const Item& item) {
  Cursor cursor(tree);
  prefix.is_absolute |= cursor.take("::");
  llvm::append_range(prefix.segments, take_path(cursor).segments);
  cursor.take("::");
  if (cursor.peek().is_group('{')) {
    for (Cursor list(cursor.peek().inside()); !list.done();) {
      add_imports(list.take_until(","), prefix, item);
    }
    return;
  }
  if (prefix.segments.empty()) return;
  note_named(prefix.segments[0]->text(), item.context);
  if (prefix.segments.size() > 1 && prefix.last() == "self") prefix.segments.pop_back();
  Binding import = binding({}, item);
  import.import = prefix;
  if (cursor.take("*")) {
    program_.names.bind_glob(item.context.scope, std::move(import));
    return;
  }
  StringRef name = prefix.last();
  if (cursor.take("as")) {
    name = cursor.next().text();
    if (name == "_") return;
    program_.define(name, *prefix.segments.back());
  }
  program_.names.bind(item.context.scope, name, std::move(import));
}

}  // namespace assertcat::rust
