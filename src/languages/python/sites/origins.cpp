#include "languages/python/sites/origins.h"

#include <algorithm>

#include <llvm/ADT/Hashing.h>
#include <llvm/Support/SaveAndRestore.h>

#include "languages/python/evaluate/arguments.h"
#include "languages/python/program/standard_modules.h"
#include "languages/python/syntax/blocks.h"
#include "languages/python/syntax/words.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

constexpr std::string_view kChangingMethods =
    "add append clear discard extend insert pop popitem popleft put remove setdefault update";

bool is_test(const Node& node) {
  return node.is(kComparison) || node.is(kBoolean) || node.is(kUnary);
}

class Tracer {
 public:
  Tracer(Evaluation& state, size_t message_reads, InLoop in_loop)
      : state_(state), message_reads_(message_reads), is_in_loop_(in_loop == InLoop::kYes) {}

  // `is_bare`: the test asks about the node's value itself, and not about what is made from it.
  void trace(const Node& node, const FramePtr& frame, bool is_bare = false) {
    if (node.is(kUnparsed) || !state_.take_step()) found.is_selected = true;
    if (found.is_selected && found.is_environment && found.is_state) return;
    if (state_.is_exhausted) return;
    const llvm::SaveAndRestore deeper(state_.depth, state_.depth + 1);
    if (!node.is(kName) && !node.is(kAttribute) && !node.is(kCall) && !node.is(kSubscript)) {
      for (const Node* child : node.children) trace(*child, frame, is_bare && is_test(node));
      return;
    }
    const Value value = read(node, frame);
    found.is_fixed = found.is_fixed || (is_bare && value.is<Instance>());
    if (!value.is<Unknown>() && !value.is<Foreign>()) return add_value(node, value);
    if (node.is(kName)) return trace_name(node, value, frame, is_bare);
    const Value base = read(node[0], frame);
    if (node.is(kCall)) return trace_call(node, base, value, frame);
    for (const Node* index : node.children.drop_front()) trace(*index, frame);
    if (base.type() != nullptr || base.is<ModuleObject>() || base.is<Super>())
      return add_value(node, value);
    trace(node[0], frame);
    const bool may_be_ours =
        node.is(kAttribute) && base.is<Unknown>() && base.as<Unknown>()->parameter != nullptr;
    if (may_be_ours && (!is_behind_call_ || is_in_loop_) &&
        state_.resolver.classes.is_attribute_of_ours(node.text))
      found.is_state = true;
  }

  Origins found;
  // A loop over what a caller passes is like one at the caller.
  bool trusts_arguments = false;

 private:
  // Evaluates, and notes the choices and arguments that a known value rests on.
  Value read(const Node& node, const FramePtr& frame) {
    const size_t consulted = state_.choices.times_consulted();
    const size_t first = state_.frames_read.size();
    const llvm::SaveAndRestore frozen(state_.choices.allow, Choices::Allow::kNone);
    Value value =
        read_once(state_, node, nullptr, frame, [&] { return evaluate(state_, node, frame); });
    const llvm::ArrayRef reads = state_.frames_read;
    for (const auto& each : value.is_data() ? reads.drop_front(first) : reads.take_front(0)) {
      const bool is_argument = each.first->is(kParameter) && !value_of_self(*each.first);
      found.is_fixed = found.is_fixed || (is_argument && !is_behind_call_);
      found.is_selected = found.is_selected || each.first->is(kFor) ||
                          llvm::is_contained(reads.take_front(message_reads_), each);
    }
    state_.frames_read.resize(first);
    if (!value.is<Unknown>() && !value.is<External>() &&
        state_.choices.times_consulted() != consulted)
      found.is_selected = true;
    return value;
  }

  void add_source(llvm::hash_code source) {
    found.is_environment = true;
    found.sources.push_back(source);
  }

  // For what we do not trace further: its value alone tells where it comes from.
  void add_value(const Node& node, const Value& value) {
    const std::string* library = value.is<External>()  ? &value.as<External>()->name
                                 : value.is<Foreign>() ? &value.as<Foreign>()->maker
                                                       : nullptr;
    if (library != nullptr && (is_environment(*library) || *library == "builtins.__name__")) {
      // Each draw is a source of its own.
      add_source(contains(*library, "andom") ? llvm::hash_value(&node)
                                             : llvm::hash_value(*library));
    } else if (value.is(Cause::kEnvironment) || value.is(Cause::kLibrary)) {
      add_source(llvm::hash_value(node.text));
    } else if (!value.is_data() && !value.is<Function>() && !value.is<Class>() &&
               !value.is<ModuleObject>()) {
      found.is_state =
          found.is_state || !value.is<External>() || value.is_external("builtins.next");
    }
  }

  void trace_call(const Node& call, const Value& callee, const Value& value,
                  const FramePtr& frame) {
    trace(call[0], frame);
    const llvm::SaveAndRestore behind(
        is_behind_call_,
        is_behind_call_ || !callee.is<External>() || is_environment(callee.as<External>()->name));
    const size_t sources = found.sources.size();
    for (const Node* argument : call.children.drop_front()) trace(*argument, frame);
    // A function of ours that is given something from outside is taken to ask about that.
    const auto* function = callee.as<Function>();
    const bool asks_about_input =
        found.sources.size() > sources && !is_in_loop_ && function != nullptr && !function->self;
    if (!callee.is<Unknown>() && !asks_about_input &&
        (!callee.is<External>() || value.is<Foreign>()))
      add_value(call, value);
  }

  void trace_name(const Node& name, const Value& value, const FramePtr& from, bool is_bare) {
    const Variable* variable = state_.resolver.names.variable_of(name);
    if (variable == nullptr ||
        (variable->scope.is_module() && !scope_of(name).function().is_module()))
      return add_value(name, value);
    const auto is_changed = [](const Node* use) {
      return use->is_child(kAttribute, 0)
                 ? is_among(kChangingMethods, use->parent->text) ||
                       binder_of(*use->parent) != nullptr
                 : use->is_child(kSubscript, 0) && binder_of(*use->parent) != nullptr;
    };
    if (!seen_.insert({variable, id_of(from)}).second) return;
    if (value.is(Cause::kMayChange) || value.is(Cause::kIterator) ||
        value.is(Cause::kBoundInLoop) || !variable->nested_bindings.empty() ||
        (is_in_loop_ && std::ranges::any_of(variable->reads, is_changed))) {
      found.is_state = true;
    }
    const llvm::SaveAndRestore frozen(state_.choices.allow, Choices::Allow::kNone);
    const auto reached = reaching_binding(state_, *variable, &name, from);
    const auto* latest = std::get_if<const Node*>(&reached);
    for (const Node* binding : latest != nullptr ? llvm::ArrayRef(*latest) : variable->bindings) {
      const FramePtr frame = frame_at(*binding, from);
      const Node& binder = *binder_of(*binding);
      if (binder.is(kParameter)) {
        trace_parameter(binder, frame, is_bare);
      } else if (binder.is(kAs) ? binding->module->lines()[binding->line].kind == LineKind::kWith
                                : binder.children.size() > 1 && binding != &binder) {
        trace(binder.is(kAs) ? binder[0] : binder.last(), frame);
      } else {
        add_value(name, value);
      }
      if (latest == nullptr) trace_conditions(*binding, frame);
    }
  }

  void trace_parameter(const Node& parameter, const FramePtr& frame, bool is_bare) {
    if (!frame || frame->node != parameter.parent || frame->call == nullptr) {
      found.parameter = &parameter;
      return add_source(llvm::hash_value(&parameter));
    }
    const std::optional<Argument> argument = argument_for(state_, parameter, *frame);
    if (!argument || argument->value) {
      (argument && argument->value->is(Cause::kRecursion) ? found.is_recursive : found.is_state) =
          true;
      return;
    }
    // `if error is None` goes the same way whenever one caller calls, unless that passes a test.
    const Node& given = *argument->node;
    if (trusts_arguments && !is_in_loop_) return add_source(llvm::hash_value(&given));
    const Variable* handed_on =
        given.is(kName) && argument->frame ? state_.resolver.names.variable_of(given) : nullptr;
    const bool is_handed_on = handed_on != nullptr && !handed_on->bindings.empty() &&
                              handed_on->bindings[0]->is(kParameter);
    const bool is_draw =
        given.is(kCall) && contains(state_.resolver.names.external_name(given[0]), "random");
    found.is_fixed = found.is_fixed || (is_bare && !is_test(given) && !is_handed_on && !is_draw);
    const llvm::SaveAndRestore behind(is_behind_call_,
                                      is_behind_call_ || (is_test(given) && !is_in_loop_));
    trace(given, argument->frame, is_bare && is_handed_on);
  }

  // Of what decides whether a binding is the latest.
  void trace_conditions(const Node& binding, const FramePtr& frame) {
    Module& module = *binding.module;
    const std::span<const Line> lines = module.lines();
    for (int line = lines[binding.line].parent; line != kNoLine && !lines[line].opens_scope();
         line = lines[line].parent) {
      const int first = first_clause(module, line);
      for (int each = first; each <= line; each = lines[each].after)
        trace(module.subject(each), frame);
      for (int each = first + 1; catches(module, first) && each < lines[first].after; ++each)
        trace(module.statement(each), frame);
    }
  }

  Evaluation& state_;
  size_t message_reads_;
  bool is_in_loop_;
  // A time-out that goes into a request does not pick the replies that can come.
  bool is_behind_call_ = false;
  llvm::DenseSet<std::pair<const Variable*, size_t>> seen_;
};

void add_subjects(Names& names, const Node& test, std::set<std::string_view>& subjects) {
  const bool is_asked_of = test.is(kCall) && is_among("bool isinstance len", test[0].text);
  if (is_asked_of || is_test(test) || test.is(kBinary)) {
    for (const Node* operand :
         test.children.drop_front(is_asked_of ? 1 : 0).take_front(is_asked_of ? 1 : ~0U))
      add_subjects(names, *operand, subjects);
  } else if (test.kind >= kName && test.kind <= kCall &&
             subjects.insert(test.module->text_of(test)).second) {
    const Variable* variable = test.is(kName) ? names.variable_of(test) : nullptr;
    const Node* binding =
        variable != nullptr && subjects.size() < 64 ? variable->only_binding() : nullptr;
    if (binding != nullptr && binding->is_child(kAssign, 0))
      add_subjects(names, binding->parent->last(), subjects);
  }
}

}  // namespace

Origins origins_of(Evaluation& state, size_t message_reads, const Node& expression,
                   const FramePtr& frame, InLoop in_loop) {
  Tracer tracer(state, message_reads, in_loop);
  tracer.trusts_arguments = expression.is_child(kFor, 1) || expression.is_child(kForClause, 1);
  if (expression.is(kCase))
    tracer.trace(expression.module->subject(expression.module->lines()[expression.line].parent),
                 frame, true);
  tracer.trace(expression, frame, true);
  return std::move(tracer.found);
}

bool ask_the_same(Names& names, const Node& one, const Node& other) {
  std::set<std::string_view> ones;
  std::set<std::string_view> others;
  add_subjects(names, one, ones);
  add_subjects(names, other, others);
  return std::ranges::any_of(ones,
                             [&](std::string_view subject) { return others.contains(subject); });
}

}  // namespace assertcat::python
