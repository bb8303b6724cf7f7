#include "languages/python/sites/uses.h"

#include <algorithm>

#include "languages/python/evaluate/arguments.h"
#include "languages/python/resolve/use_effects.h"
#include "languages/python/syntax/words.h"
#include "trees/path.h"

namespace assertcat::python {
namespace {

using enum NodeKind;
using Type = Escape::Type;

// They hand an object on to our own code, and call no method of it with text.
constexpr std::string_view kPassingModules =
    "asyncio atexit collections concurrent contextlib copy dataclasses functools logging "
    "multiprocessing operator threading typing weakref";

// False if Python would refuse these arguments for that function.
bool could_call(const Node& call, const Node& function) {
  if (call.find_child(kStarred) != nullptr || call.find_child(kDoubleStarred) != nullptr)
    return true;
  size_t required = 0;
  size_t allowed = 0;
  for (const Node* parameter : function.children) {
    if (!parameter->is(kParameter)) continue;
    if (parameter->style >= Style::kRest) return true;
    ++allowed;
    required += parameter->assigned() == nullptr ? 1 : 0;
  }
  const auto is_accepted = [&](const Node* argument) {
    return !argument->is(kKeyword) || llvm::any_of(function.children, [&](auto* each) {
      return each->text == argument->text;
    });
  };
  const size_t given = call.children.size() - (allowed > 0 && value_of_self(function[0]) ? 0 : 1);
  return required <= given && given <= allowed && std::ranges::all_of(call.children, is_accepted);
}

// A library may call any method of an object that it is given, as `print` calls `write`.
bool is_given_to_library(Names& names, const Node& object) {
  const Node* user = object.parent->is(kKeyword) ? object.parent->parent : object.parent;
  const bool is_stored = user->is(kAssign) && (*user)[0].is(kAttribute);
  const std::string name = user->is(kCall) || is_stored ? names.external_name((*user)[0]) : "";
  if (name.starts_with("builtins.")) return name == "builtins.print";
  return !name.empty() && (!is_among(kPassingModules, name.substr(0, name.find('.'))) ||
                           name.ends_with("Handler") || contains(name, "redirect"));
}

// As in "hit", "checks.hit" and "checks:hit".
bool ends_a_string(const Module& module, std::string_view name) {
  const std::string_view text = module.source().text;
  for (size_t at = 0; (at = find_word(text, name, at + 1)) != std::string_view::npos;) {
    const std::string_view after = text.substr(at + name.size(), 1);
    if (contains("\"'.:", text.substr(at - 1, 1)) && (after == "\"" || after == "'")) return true;
  }
  return false;
}

void add_lookups(const Flow& flow, std::string_view name, Nodes& starts) {
  starts.append(flow.attributes.lookup(name));
  llvm::copy_if(flow.computed_reads, std::back_inserter(starts),
                [&](const Node* call) { return may_spell((*call)[2], name); });
}

}  // namespace

void Uses::add(const Flow& flow) {
  calls.append(flow.calls);
  for (const auto& [node, subject] : flow.escapes)
    escapes.push_back({node->is(kUnparsed) ? Type::kUnparsed : Type::kPassedOn, node});
  for (const Node* node : llvm::concat<const Node* const>(flow.computed_reads, flow.reflections))
    escapes.push_back({Type::kPassedOn, node});
}

void UseFinder::ByClass::add(const Node& node, const Value& object) {
  const Value& value = object.is<Super>() ? *object.as<Super>()->self : object.without_none();
  Nodes* list = value.type() != nullptr ? &known[value.type()->definition] : nullptr;
  if (value.is<Unknown>() && !value.as<Unknown>()->is_foreign && !value.is(Cause::kUnreachable))
    list = &unknown;
  if (list != nullptr && (list->empty() || list->back() != &node)) list->push_back(&node);
}

Nodes UseFinder::of_family(const ByClass& table, const Node& definition) {
  Nodes found;
  for (const Node* each :
       resolver_.classes.family({.definition = &definition, .may_be_subclass = true}))
    found.append(table.known.lookup(each));
  return found;
}

const UseFinder::ByClass& UseFinder::receivers_of(std::string_view name) {
  const auto [entry, is_new] = receivers_.try_emplace(name);
  ByClass& table = entry->second;
  for (const Node* reference : is_new ? resolver_.references.to_name(name).object_reads : Nodes()) {
    const Node* receiver = receiver_of(*reference);
    memory_.steps_left += kStepsAddedByCall;
    Evaluation state{resolver_, memory_};
    do {
      Value object = receiver != nullptr ? evaluate(state, *receiver, nullptr) : Value();
      // What its class does not give, a hook may take from another object.
      if (const Class* type = object.without_none().type()) {
        const ClassFacts& facts = resolver_.classes.facts(*type->definition);
        if (facts.has_computed_base ||
            !resolver_.classes.owners(*type, "__getattr__").classes.empty())
          table.add(*reference, {});
      }
      // Nothing checks the annotation of a function that is called where we cannot see.
      if (const auto* unknown = object.as<Unknown>();
          unknown != nullptr && unknown->unless_none && unknown->callers_may_settle()) {
        const Flow* callers = resolver_.flows.of_function(*unknown->parameter->parent);
        if (callers == nullptr || !callers->escapes.empty()) table.add(*reference, {});
      }
      table.add(*reference, object);
    } while (!state.is_exhausted && state.next_combination());
  }
  return table;
}

Nodes UseFinder::calls_passing(const Node& parameter, const Node& definition) {
  const auto [entry, is_new] = callers_.try_emplace(&parameter);
  ByClass& table = entry->second;
  for (const Node* call : is_new ? uses_of(*parameter.parent).calls : Nodes()) {
    memory_.steps_left += kStepsAddedByCall;
    Evaluation state{resolver_, memory_};
    const FramePtr frame = enter(state, *call, nullptr, evaluate(state, (*call)[0], nullptr));
    const Value object = frame && frame->node == parameter.parent
                             ? evaluate_parameter(state, parameter, frame)
                             : Value();
    table.add(*call, state.choices.given().empty() && !object.is<Unknown>() ? object : Value());
  }
  Nodes found = of_family(table, definition);
  found.append(table.unknown);
  return found;
}

// For a function whose module or objects are handed around: any unknown object may be one of them.
void UseFinder::add_unknown_receivers(std::string_view name, const Node& function, Uses& uses) {
  if (!computed_calls_) {
    computed_calls_.emplace();
    for (const Node* read : resolver_.references.reflection().computed_reads) {
      const Variable* kept = read->parent->is(kAssign) && (*read->parent)[0].is(kName)
                                 ? resolver_.names.variable_of((*read->parent)[0])
                                 : nullptr;
      if (!read->is_callee() &&
          (kept == nullptr || llvm::none_of(kept->reads, std::mem_fn(&Node::is_callee))))
        continue;
      Evaluation state{resolver_, memory_};
      const Value object = receiver_of(*read) != nullptr
                               ? evaluate_as_chosen(state, *receiver_of(*read), nullptr)
                               : Value();
      if (object.without_none().is<Unknown>() && !object.as<Unknown>()->is_foreign)
        computed_calls_->push_back(read);
    }
  }
  for (const Node* node :
       llvm::concat<const Node* const>(receivers_of(name).unknown, *computed_calls_)) {
    const bool may_be_it = node->is_callee()
                               ? !function.is(kDef) || receiver_of(*node) == nullptr ||
                                     could_call(*node->parent, function)
                               : effect_of_use(resolver_.classes, *node, Subject::kCallable).type !=
                                     UseEffect::Type::kHarmless;
    if (may_be_it &&
        (!node->is(kCall) || node->children.size() < 3 || receiver_of(*node) == nullptr ||
         may_spell((*node)[2], name)) &&
        resolver_.references.may_meet(*node->module, *function.module)) {
      uses.possible.push_back(node);
    }
  }
}

const UseFinder::Spellings& UseFinder::spellings_of(std::string_view name) {
  const auto [entry, is_new] = spellings_.try_emplace(name);
  Spellings& found = entry->second;
  if (!is_new) return found;
  llvm::copy_if(resolver_.project.mentions(name), std::back_inserter(found.through_main),
                [&](const Node* node) {
                  return node->is(kImport)
                             ? (*node)[0].text == "__main__"
                             : node->is(kAttribute) &&
                                   resolver_.names.external_name((*node)[0]) == "__main__";
                });
  llvm::copy_if(resolver_.project.modules_with(name), std::back_inserter(found.in_strings),
                [&](const Module* user) { return ends_a_string(*user, name); });
  return found;
}

// Of a module whose variable holds a function or class. Its home is where it is defined or
// published.
void UseFinder::find_through_module(const Variable& variable, const Node& definition, Nodes& starts,
                                    Uses& uses) {
  Module& module = *variable.scope.module;
  const bool is_home =
      &module == definition.module || variable.reads.size() + variable.deferred_reads.size() == 0;
  if (is_home || spells_outside_code(module, variable.name)) {
    const NamespaceUses& own = resolver_.references.namespace_uses(module);
    for (const Node* node : {own.read.lookup(variable.name), own.computed_read}) {
      if (node != nullptr) uses.escapes.push_back({Type::kLookedUp, node});
    }
  }
  const bool has_unknown_receiver = !receivers_of(variable.name).unknown.empty();
  if (!is_home && !has_unknown_receiver) return;
  bool is_handed_around = false;
  for (const std::string_view stem : ModuleFinder::stems_of(resolver_.project.file_of(module))) {
    const Flow& flow = resolver_.flows.of_module(stem);
    add_lookups(flow, variable.name, starts);
    for (const Node* node : flow.reflections) uses.escapes.push_back({Type::kLookedUp, node});
    if (is_home && !flow.escapes.empty())
      uses.escapes.push_back({Type::kModulePassedOn, flow.escapes.front().node});
    is_handed_around =
        is_handed_around || !flow.escapes.empty() ||
        (has_unknown_receiver && !resolver_.flows.of_module(parent_of(stem)).escapes.empty());
  }
  if (is_handed_around && has_unknown_receiver)
    add_unknown_receivers(variable.name, definition, uses);
  if (&module != definition.module) return;

  // Any module may be one whose name is computed. What is then taken from it must be spelled
  // somewhere.
  const auto may_meet = [&](const Node* node) {
    return resolver_.references.may_meet(*node->module, module);
  };
  const Spellings& spellings = spellings_of(variable.name);
  starts.append(spellings.through_main);
  const bool is_spelled = std::ranges::any_of(spellings.in_strings, [&](const Module* user) {
    return resolver_.references.may_meet(*user, module);
  });
  if (!is_spelled && !has_unknown_receiver) return;
  const Flow& loaded = resolver_.flows.of_any_module();
  llvm::copy_if(loaded.attributes.lookup(variable.name), std::back_inserter(starts), may_meet);
  Nodes lookups = loaded.computed_reads;
  for (const Flow::Escape& escape : loaded.escapes) lookups.push_back(escape.node);
  const auto* lookup = std::ranges::find_if(lookups, may_meet);
  if (is_spelled && lookup != lookups.end()) uses.escapes.push_back({Type::kLookedUp, *lookup});
}

void UseFinder::find_for_function(const Node& function, Uses& uses) {
  const Flow flow = resolver_.flows.follow(Subject::kCallable, {&function});
  uses.add(flow);
  Nodes starts;
  for (const Variable* variable : flow.variables) {
    if (variable->scope.is_module()) find_through_module(*variable, function, starts, uses);
  }
  uses.add(resolver_.flows.follow(Subject::kCallable, starts));
}

void UseFinder::find_for_method(const Node& method, const Node& owner, Uses& uses) {
  const std::string_view name = method.text;
  const bool is_constructor = name == "__init__";
  Nodes starts = resolver_.names.variable_of(method)->reads;
  bool is_made = false;
  bool is_handed_around = false;
  for (const Flow* flow :
       resolver_.flows.of_objects({.definition = &owner, .may_be_subclass = true})) {
    add_lookups(*flow, name, starts);
    if (is_constructor) uses.calls.append(flow->constructions);
    if (name == "__call__") uses.calls.append(flow->calls);
    is_made = is_made || !flow->constructions.empty();
    for (const auto& [node, subject] : flow->escapes) {
      is_handed_around = is_handed_around || !is_constructor;
      if (is_constructor ? subject == Subject::kClass : name == "__call__")
        uses.escapes.push_back({Type::kPassedOn, node});
      if (!is_constructor && is_given_to_library(resolver_.names, *node))
        uses.escapes.push_back({Type::kGivenToLibrary, node});
    }
    for (const Node* node : flow->reflections) {
      if (node->text == "__init__" && is_constructor) starts.push_back(node);
      const auto is_class = [](const std::optional<Value>& object) {
        return object && object->is<Class>();
      };
      if (is_class(resolver_.classes.evident_object((*node)[node->is(kCall) ? 1 : 0])))
        uses.escapes.push_back({Type::kLookedUp, node});
    }
  }
  for (const Node* each : resolver_.classes.descendants(owner)) {
    const ClassFacts& facts = resolver_.classes.facts(*each);
    if (!is_constructor && facts.unfamiliar_base != nullptr)
      uses.escapes.push_back({Type::kLibraryBase, facts.unfamiliar_base});
    is_handed_around = is_handed_around || !facts.is_modelled;
  }
  if (is_dunder(name) && !is_constructor && name != "__call__")
    uses.escapes.push_back({Type::kCalledByPython, &method});
  for (const Variable* variable : resolver_.flows.of_class(owner).variables) {
    Nodes classes;
    if (variable->scope.is_module() && variable->scope.module == owner.module)
      find_through_module(*variable, owner, classes, uses);
    const Flow flow = resolver_.flows.follow(Subject::kClass, classes);
    add_lookups(flow, name, starts);
    if (is_constructor) uses.calls.append(flow.constructions);
    is_handed_around = is_handed_around || !flow.escapes.empty();
  }
  if (!is_constructor) starts.append(of_family(receivers_of(name), owner));
  // Objects that we never see made are made where we cannot look.
  if (!is_constructor && (is_handed_around || !is_made)) add_unknown_receivers(name, method, uses);
  uses.add(resolver_.flows.follow(Subject::kCallable, starts));
}

// What a file or a line that we cannot read does with the function is not known.
void UseFinder::report_unreadable_users(const Node& function, Uses& uses) {
  const NameUses& named = resolver_.references.to_name(function.text);
  const auto may_import_it = [&](const Module& module) {
    const File& file = resolver_.project.file_of(module);
    const auto imports = [&](std::string_view word) {
      return std::ranges::binary_search(file.prefiltered.import_words, hash_word(word));
    };
    return &module == function.module || imports(function.text) ||
           std::ranges::any_of(
               ModuleFinder::stems_of(resolver_.project.file_of(*function.module)), [&](auto stem) {
                 return imports(file_name_of(stem)) || imports(file_name_of(parent_of(stem)));
               });
  };
  for (const Module* module : named.damaged) {
    const bool mentions_it = !module->source().error.empty() ||
                             find_word(module->source().text, function.text) != std::string::npos;
    if (mentions_it && may_import_it(*module) && resolver_.project.file_of(*module).in_catalog)
      catalog_.observations.push_back(*module->damage());
  }
  for (const Node* line : named.unparsed) {
    if (may_import_it(*line->module)) uses.escapes.push_back({Type::kUnparsed, line});
  }
}

const Uses& UseFinder::uses_of(const Node& function) {
  const auto [entry, is_new] = uses_.try_emplace(&function);
  Uses& uses = entry->second;
  if (!is_new) return uses;
  if (const Node* owner = class_of_method(function)) {
    find_for_method(function, *owner, uses);
  } else {
    find_for_function(function, uses);
  }
  if (function.is(kDef) && !scope_of(function).is_function())
    report_unreadable_users(function, uses);
  llvm::SetVector<const Node*, Nodes> distinct(uses.calls.begin(), uses.calls.end());
  llvm::erase_if(uses.possible, [&](const Node* node) {
    return node->is_callee() && distinct.contains(node->parent);
  });
  uses.calls = distinct.takeVector();
  resolver_.project.index_lines(uses.calls);
  return uses;
}

}  // namespace assertcat::python
