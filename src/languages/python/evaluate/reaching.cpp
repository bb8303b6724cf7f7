// Reaching definitions: goes back from a use, through the branch of each `if` that is taken.
#include <algorithm>

#include "languages/python/evaluate/evaluation.h"
#include "languages/python/program/standard_modules.h"
#include "languages/python/syntax/blocks.h"

namespace assertcat::python {
namespace {

using enum NodeKind;
using Reached = std::variant<const Node*, Cause>;

// True for the SDK, and for a module of ours that needs nothing else but Python's own library.
bool is_importable(Imports& imports, const Node& import, int depth = 0) {
  return std::ranges::all_of(
      imports.modules_named(*import.module, import[0].text), [&](const Value& each) {
        if (const auto* library = each.as<External>())
          return is_sdk_module(library->name) || (depth > 0 && is_standard(library->name));
        Module* source = imports.source_of(each);
        return source == nullptr || depth == 2 ||
               std::ranges::all_of(source->imports_with("import"), [&](const Node* inner) {
                 return source->lines()[inner->line].parent != kNoLine ||
                        is_importable(imports, *inner, depth + 1);
               });
      });
}

// True for a `try` whose body only imports those, defines and assigns. Its handlers are the
// fallback for a machine without the SDK.
bool cannot_fail(Imports& imports, Module& module, int header) {
  bool imports_ours = false;
  const auto may_fail = [&](const Node& node) {
    if (!node.is(kImport))
      return node.is(kCall) || node.is(kSubscript) || node.is(kBinary) || node.is(kUnparsed);
    imports_ours = imports_ours || !is_standard(node[0].text);
    return !is_standard(node[0].text) && !is_importable(imports, node);
  };
  const std::span<const Line> lines = module.lines();
  for (int line = header + 1; line < lines[header].after; line = lines[line].after) {
    if (lines[line].opens_scope() || lines[line].kind == LineKind::kDecorator) continue;
    if (lines[line].kind > LineKind::kImport || module.statement(line).any(may_fail)) return false;
  }
  return imports_ours;
}

class Search {
 public:
  Search(Evaluation& state, const Variable& variable, FramePtr frame)
      : state_(state),
        variable_(variable),
        module_(*variable.scope.module),
        lines_(module_.lines()),
        frame_(std::move(frame)) {}

  Reached before(int start) {
    for (int line = start; line != variable_.scope.line; line = lines_[line].parent) {
      const Node* own = last_in(line, line + 1);
      if (line != start && own != nullptr && !lines_[line].opens_scope()) return own;
      const bool repeats =
          lines_[line].kind == LineKind::kWhile || (lines_[line].is_loop() && line != start);
      if (repeats && last_in(line, lines_[line].after) != nullptr) return Cause::kBoundInLoop;
      const int first = first_clause(module_, line);
      if (lines_[line].kind == LineKind::kCase) continue;
      if (lines_[first].kind != LineKind::kIf && last_in(first, line) != nullptr) {
        if (lines_[first].kind != LineKind::kTry || lines_[line].kind != LineKind::kElse)
          return Cause::kRebound;
        if (const auto found = in_block(first, lines_[first].after)) return *found;
      }
      if (const auto found = in_block(lines_[line].parent, first)) return *found;
    }
    return at_start();
  }

  Reached at_end() {
    const int scope = variable_.scope.line;
    return in_block(scope, scope == kNoLine ? lines_.size() : lines_[scope].after)
        .value_or(at_start());
  }

 private:
  [[nodiscard]] Reached at_start() const {
    const Node* first = variable_.bindings.front();
    return first->is(kParameter) ? Reached(first) : Cause::kUndefined;
  }

  [[nodiscard]] const Node* last_in(int first, int end) const {
    const auto* after = std::ranges::lower_bound(variable_.bindings, end, {}, &Node::line);
    return after != variable_.bindings.begin() && after[-1]->line >= first ? after[-1] : nullptr;
  }

  // Among the statements of the header's block that come before line `end`.
  std::optional<Reached> in_block(int header, int end) {
    while (const Node* binding = last_in(header + 1, end)) {
      if (!state_.take_step()) return Cause::kTooMuchWork;
      int line = binding->line;
      while (lines_[line].parent != header) line = lines_[line].parent;
      if (!lines_[line].is_header() || lines_[line].opens_scope()) return binding;
      end = first_clause(module_, line);
      if (const auto found = in_statement(end)) return found;
    }
    return std::nullopt;
  }

  std::optional<Reached> in_clause(int header) {
    int last = lines_[header].after - 1;
    while (lines_[last].parent != header && last > header) last = lines_[last].parent;
    if (is_jump(module_, last) && lines_[last].kind != LineKind::kAssert)
      return Cause::kUnreachable;
    if (const auto found = in_block(header, lines_[header].after)) return found;
    const Node* own = last_in(header, header + 1);
    return own != nullptr ? std::optional<Reached>(own) : std::nullopt;
  }

  std::optional<Reached> in_statement(int first) {
    const LineKind kind = lines_[first].kind;
    if (kind == LineKind::kIf || kind == LineKind::kMatch) {
      const std::optional<int> clause = clause_taken(state_, module_, first, frame_);
      if (!clause) return Cause::kRebound;
      return *clause != kNoLine ? in_clause(*clause) : std::nullopt;
    }
    if (kind == LineKind::kWith && !catches(module_, first)) return in_clause(first);
    if (lines_[first].is_loop()) return Cause::kBoundInLoop;
    if (kind != LineKind::kTry ||
        (catches(module_, first) && !cannot_fail(state_.resolver.imports, module_, first)))
      return Cause::kRebound;
    std::optional<Reached> found;
    for (int clause = first; clause < end_of_statement(module_, first);
         clause = lines_[clause].after) {
      if (lines_[clause].kind == LineKind::kExcept) continue;
      if (const auto later = in_clause(clause)) found = later;
    }
    return found;
  }

  Evaluation& state_;
  const Variable& variable_;
  Module& module_;
  std::span<const Line> lines_;
  FramePtr frame_;
};

// False if code of ours may run between a module's first and last binding of the variable.
bool is_settled_before_use(Evaluation& state, const Variable& variable) {
  const auto [entry, is_new] = state.memory.is_settled_before_use.try_emplace(&variable, true);
  Module& module = *variable.scope.module;
  const bool is_data =
      std::ranges::any_of(variable.bindings, [](const Node* each) { return each->is(kName); });
  const auto may_be_ours = [&](const Node& node) {
    if (node.is(kImport))
      return is_data && !is_standard(node[0].text) && !is_sdk_module(node[0].text);
    const bool is_run = node.is_callee() ||
                        (module.lines()[node.line].kind == LineKind::kDecorator && node.is(kName));
    if (is_run) return state.resolver.names.external_name(node).empty();
    return node.is(kName) && node.parent->is(kCall) &&
           llvm::any_of(state.resolver.names.resolve(node), std::mem_fn(&Value::is<Function>));
  };
  for (int line = variable.bindings.front()->line + 1;
       is_new && line <= variable.bindings.back()->line;) {
    const Line& each = module.lines()[line];
    if (each.kind != LineKind::kDef && module.statement(line).any(may_be_ours))
      return entry->second = false;
    line = each.kind == LineKind::kDef ? each.after : line + 1;
  }
  return entry->second;
}

}  // namespace

Reached reaching_binding(Evaluation& state, const Variable& variable, const Node* use,
                         const FramePtr& frame) {
  if (!variable.nested_bindings.empty()) return Cause::kRebound;
  if (variable.bindings.empty()) return Cause::kUndefined;
  if (variable.is_deleted && variable.scope.is_class()) return Cause::kRunTime;
  const Scope scope = variable.scope;
  const Module& module = *scope.module;
  const bool runs_with_it = use != nullptr && scope_of(*use).function() == scope.function();
  if (const Node* only = variable.only_binding()) {
    const Node& binder = *binder_of(*only);
    if (scope.node != nullptr)
      return runs_with_it || binder.is(kParameter) ? Reached(only) : Cause::kBoundInLoop;
    const bool is_always_alike =
        binder.is(kParameter) || binder.is(kImport) || binder.is(kDef) || binder.is(kClass);
    const bool is_too_late = runs_with_it && (only->line > use->line ||
                                              (only->line == use->line && !binder.is(kWalrus)));
    if (is_always_alike || loop_around(module, only->line) == kNoLine)
      return is_too_late ? Reached(Cause::kUndefined) : only;
  }
  // A `:=` may stand in a part of its statement that does not run.
  if (scope.node != nullptr || variable.has_walrus) return Cause::kRebound;
  Search search(state, variable, frame);
  if (runs_with_it) return search.before(use->line);
  if (scope.is_class()) return search.at_end();
  if (use != nullptr) {
    // A function that is defined after the last binding cannot run before it.
    Scope inner = scope_of(*use);
    while (inner.outer() != scope) inner = inner.outer();
    if (inner.line > variable.bindings.back()->line && loop_around(module, inner.line) == kNoLine)
      return search.before(inner.line);
  }
  return scope.is_module() && is_settled_before_use(state, variable) ? search.at_end()
                                                                     : Cause::kRebound;
}

}  // namespace assertcat::python
