#include "languages/python/resolve/classes.h"

#include <algorithm>

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>

#include "languages/python/program/standard_modules.h"
#include "languages/python/resolve/linearize.h"
#include "languages/python/syntax/line_filters.h"
#include "languages/python/syntax/words.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

constexpr std::string_view kEmptyBases = "builtins.object abc.ABC typing.Generic typing.Protocol";
// They leave attributes alone, and pass no text to a method that a subclass adds.
constexpr std::string_view kFamiliarBases =
    "builtins.Exception builtins.RuntimeError builtins.ValueError builtins.AssertionError "
    "builtins.str enum.Enum enum.IntEnum enum.StrEnum multiprocessing.Process threading.Thread "
    "typing.NamedTuple unittest.IsolatedAsyncioTestCase unittest.TestCase";
constexpr std::string_view kHarmlessDecorators =
    "dataclasses.dataclass enum.unique functools.total_ordering typing.final "
    "typing.runtime_checkable";
constexpr std::string_view kHooks = "__getattribute__ __init_subclass__ __new__ __setattr__";

bool defines_a_hook(const Node& definition) {
  const Module& module = *definition.module;
  const std::span<const Line> lines = module.lines();
  for (int line = definition.line + 1; line < lines[definition.line].after; ++line) {
    const std::string_view text = module.text_of_lines(line, line + 1);
    const bool is_def = lines[line].kind == LineKind::kDef;
    if (is_among(kHooks, is_def ? module.defined_name(line) : word_at(text, 0))) return true;
    if (is_def) line = lines[line].after - 1;
  }
  return false;
}

bool is_used_as_value(const Node& node) {
  for (const Node* outer = &node; outer != nullptr; outer = outer->parent) {
    if (outer->is(kAnnotation)) return false;
  }
  return binder_of(node) == nullptr && !node.is_callee() && !node.parent->is(kAttribute) &&
         !node.parent->is(kClass);
}

}  // namespace

std::optional<Value> value_of_self(const Node& parameter) {
  const Node& function = *parameter.parent;
  const Node* owner = parameter.is(kParameter) ? class_of_method(function) : nullptr;
  if (owner == nullptr || &function[0] != &parameter || parameter.style > Style::kPositionalOnly ||
      has_decorator(function, "staticmethod")) {
    return std::nullopt;
  }
  const Class type{owner, nullptr, /*may_be_subclass=*/true, &parameter,
                   /*is_parameter_itself=*/true};
  return has_decorator(function, "classmethod") ? Value(type) : Instance{type};
}

bool is_mangled(std::string_view name) { return name.starts_with("__") && !name.ends_with("__"); }

const Node* class_around(const Node& node) {
  Scope scope = scope_of(node);
  while (!scope.is_module() && !scope.is_class()) scope = scope.outer();
  return scope.is_class() && scope.definition().is(kClass) ? &scope.definition() : nullptr;
}

void Classes::add_base(const Node& base, ClassFacts& own) {
  const Node& named = base.is(kSubscript) ? base[0] : base;
  const Candidates found = names_.resolve(named);
  if (found.size() == 1 && found[0].is<Class>()) {
    const Node& definition = *found[0].type()->definition;
    const ClassFacts& inherited = facts(definition);
    if (!inherited.order.empty()) own.bases.push_back(&definition);
    for (const auto& name : inherited.library_bases) own.library_bases.insert(name.getKey());
    if (own.unfamiliar_base == nullptr) own.unfamiliar_base = inherited.unfamiliar_base;
    own.has_computed_base = own.has_computed_base || inherited.has_computed_base;
    own.is_record = own.is_record || inherited.is_record;
    own.is_modelled = own.is_modelled && inherited.is_modelled && !inherited.order.empty();
  } else if (const std::string name = names_.external_name(named); !name.empty()) {
    own.library_bases.insert(name);
    own.is_record = own.is_record || name == "typing.NamedTuple";
    if (is_among(kEmptyBases, name)) return;
    own.bases.push_back(library_bases_.try_emplace(name, &named).first->second);
    if (!is_among(kFamiliarBases, name)) own.unfamiliar_base = &named;
  } else {
    own.bases.push_back(&base);
    own.unfamiliar_base = &base;
    own.has_computed_base = true;
    own.is_modelled = false;
  }
}

// The entry has no order while it is worked out, which ends a cycle of bases.
const ClassFacts& Classes::facts(const Node& definition) {
  const auto [entry, is_new] = facts_.try_emplace(&definition);
  ClassFacts& known = entry->second;
  if (!is_new) return known;
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  ClassFacts own{.is_modelled = !defines_a_hook(definition)};
  for (const Node* base : definition.children) {
    if (base->is(kKeyword) || !project_.allows_depth(depth_)) {
      own.is_modelled = own.is_modelled && base->is(kKeyword) &&
                        names_.external_name(base->last()) == "abc.ABCMeta";
    } else {
      add_base(*base, own);
    }
  }
  for (const Node* decorator : decorators_of(definition)) {
    const Node& named = decorator->is(kCall) ? (*decorator)[0] : *decorator;
    const std::string name = names_.external_name(named);
    own.is_modelled = own.is_modelled && is_among(kHarmlessDecorators, name);
    own.is_record = own.is_record || name == "dataclasses.dataclass";
  }
  std::vector<llvm::ArrayRef<const Node*>> orders;
  for (const Node* const& base : own.bases) {
    orders.push_back(base->is(kClass) ? llvm::ArrayRef(facts(*base).order) : llvm::ArrayRef(base));
    if (base->is(kClass)) subclasses_[base].push_back(&definition);
  }
  own.order = {&definition};
  if (!linearize<const Node*>(orders, own.order)) own.is_modelled = false;
  return known = std::move(own);
}

void Classes::index_subclasses(std::string_view first_name) {
  for (std::vector<std::string_view> pending = {first_name}; !pending.empty();) {
    const std::string_view name = pending.back();
    pending.pop_back();
    if (!indexed_.insert(name).second) continue;
    for (const Node* node : project_.mentions(name)) {
      if (node->is(kUnparsed)) continue;
      const Node* user = node->is_child(kSubscript, 0) ? node->parent->parent : node->parent;
      if (user != nullptr && user->is(kClass)) {
        facts(*user);
      } else if (node->is(kImport) ||
                 (node->parent->is(kAssign) && node == &node->parent->last())) {
        pending.push_back(node->is(kImport) ? node->text : (*node->parent)[0].text);
      }
      if (!node->is(kImport) && is_used_as_value(*node)) passed_on_.insert(first_name);
      const Node* call = node->parent->is(kTuple) ? node->parent->parent : nullptr;
      if (call != nullptr && call->is(kCall) && is_among("type new_class", (*call)[0].text))
        given_to_type_.insert(first_name);
    }
  }
}

const Nodes& Classes::subclasses(const Node& definition) {
  index_subclasses(definition.text);
  return subclasses_[&definition];
}

const Nodes& Classes::descendants(const Node& definition) {
  const auto [entry, is_new] = descendants_.try_emplace(&definition);
  if (!is_new) return entry->second;
  llvm::SetVector<const Node*, Nodes> found;
  found.insert(&definition);
  for (size_t next = 0; next < found.size(); ++next) {
    const Nodes& direct = subclasses(*found[next]);
    found.insert(direct.begin(), direct.end());
  }
  return entry->second = found.takeVector();
}

const Nodes& Classes::family(const Class& type) {
  const auto [entry, is_new] = families_.try_emplace({type.definition, type.may_be_subclass});
  if (!is_new) return entry->second;
  llvm::SetVector<const Node*, Nodes> found;
  for (const Node* each :
       type.may_be_subclass ? descendants(*type.definition) : Nodes{type.definition}) {
    found.insert(each);
  }
  for (size_t next = 0; next < found.size(); ++next) {
    for (const Node* base : facts(*found[next]).bases) {
      if (base->is(kClass)) found.insert(base);
    }
  }
  return entry->second = found.takeVector();
}

bool Classes::may_have_unseen_override(const Node& definition, std::string_view name) {
  if (given_to_type_.contains(definition.text)) return true;
  if (!passed_on_.contains(definition.text)) return false;
  if (const auto known = bound_unseen_.find(name); known != bound_unseen_.end())
    return known->second;
  return bound_unseen_[name] = std::ranges::any_of(project_.mentions(name), [&](const Node* node) {
           const Node* owner = binder_of(*node) != nullptr ? class_around(*node) : nullptr;
           return owner != nullptr && facts(*owner).has_computed_base;
         });
}

const Owners& Classes::owners(const Class& type, std::string_view name, const Node* after) {
  name = names_.intern(name);
  const auto [entry, is_new] =
      owners_.try_emplace({type.definition, type.may_be_subclass, after, name});
  Owners& found = entry->second;
  if (!is_new) return found;
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  const ClassFacts& own = facts(*type.definition);
  found.is_uncertain = !own.is_modelled || !project_.allows_depth(depth_);
  if (!type.may_be_subclass || found.is_uncertain) {
    llvm::ArrayRef<const Node*> order = own.order;
    if (after != nullptr) order = order.drop_until([&](auto* each) { return each == after; });
    for (const Node* each : order) {
      found.is_uncertain = found.is_uncertain || !each->is(kClass);
      if (each == after || !each->is(kClass) || !names_.variable_in(body_of(*each), name)) continue;
      found.classes.push_back(each);
      break;
    }
    return found;
  }
  const Owners& exact = owners({type.definition}, name, after);
  llvm::SetVector<const Node*, Nodes> all(exact.classes.begin(), exact.classes.end());
  found.is_uncertain = exact.is_uncertain;
  for (const Node* subclass : Nodes(subclasses(*type.definition))) {
    const Owners& more = owners({.definition = subclass, .may_be_subclass = true}, name, after);
    all.insert(more.classes.begin(), more.classes.end());
    found.is_uncertain = found.is_uncertain || more.is_uncertain;
  }
  found.classes = all.takeVector();
  found.is_uncertain = found.is_uncertain || may_have_unseen_override(*type.definition, name);
  return found;
}

std::optional<Value> Classes::evident_object(const Node& expression) {
  const Node* node = &expression;
  const Variable* variable = node->is(kName) ? names_.variable_of(*node) : nullptr;
  if (const Node* binding = variable != nullptr ? variable->only_binding() : nullptr) {
    if (binding->is(kParameter)) return value_of_self(*binding);
    if (binding->is_child(kAssign, 0)) node = &binding->parent->last();
  }
  const Candidates found = names_.resolve(node->is(kCall) ? (*node)[0] : *node);
  const auto* library = found.size() == 1 && node->is(kCall) ? found[0].as<External>() : nullptr;
  if (library != nullptr && makes_foreign_object(library->name)) return Foreign{library->name};
  if (found.size() != 1 || !found[0].is<Class>()) return std::nullopt;
  return node->is(kCall) ? Instance{*found[0].type()} : found[0];
}

bool Classes::is_attribute_of_ours(std::string_view name) {
  const auto [entry, is_new] = attributes_of_ours_.try_emplace(name);
  if (!is_new) return entry->second;
  const auto gives_it = [](const Node* node) {
    return binder_of(*node) != nullptr && (node->is(kAttribute) || scope_of(*node).is_class());
  };
  return entry->second =
             std::ranges::any_of(project_.some_mentions(name, may_give_attribute), gives_it);
}

llvm::SmallVector<Callee, 1> Classes::callees(const Node& call) {
  llvm::SmallVector<Callee, 1> found;
  const auto add_methods = [&](const Class& type, std::string_view name, bool is_on_instance) {
    const Owners& all = owners(type, name);
    return !all.is_uncertain && std::ranges::all_of(all.classes, [&](const Node* owner) {
      const Node* method = names_.variable_in(body_of(*owner), name)->only_binding();
      if (method == nullptr || !method->is(kDef)) return false;
      const bool is_bound = has_decorator(*method, "classmethod") ||
                            (is_on_instance && !has_decorator(*method, "staticmethod"));
      found.push_back({method, is_bound ? 1U : 0U});
      return true;
    });
  };
  const std::optional<Value> object =
      call[0].is(kAttribute) ? evident_object(call[0][0]) : std::nullopt;
  if (object && object->type() == nullptr) return found;
  const bool are_all_known =
      object ? add_methods(*object->type(), call[0].text, object->is<Instance>())
             : std::ranges::all_of(names_.resolve(call[0]), [&](const Value& callee) {
                 if (callee.is<Function>()) found.push_back({callee.as<Function>()->definition});
                 return callee.is<Function>() ||
                        (callee.is<Class>() && add_methods(*callee.type(), "__init__", true));
               });
  if (!are_all_known) found.clear();
  return found;
}

}  // namespace assertcat::python
