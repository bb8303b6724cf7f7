#include "languages/python/resolve/names.h"

#include <algorithm>

#include <llvm/Support/SaveAndRestore.h>

#include "languages/python/program/sdk_names.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

void merge(Candidates& into, const Candidates& more) {
  for (const Value& value : more) {
    const auto is_same = [&](const Value& other) {
      return are_same_definition(value, other) || (value.is<Unknown>() && other.is<Unknown>());
    };
    // Beyond a few, finding repeats costs more than they do.
    if (into.size() < kMaxMessagesPerCall &&
        llvm::none_of(llvm::ArrayRef(into).take_front(8), is_same))
      into.push_back(value);
  }
}

}  // namespace

const Variables& Names::variables(Module& module, std::string_view name) {
  const Mentions& mentions = module.mentions(name);
  if (const auto known = variables_.find(&mentions); known != variables_.end())
    return *known->second;
  auto made = std::make_unique<Variables>(module, mentions.name,
                                          stars_.stars_giving(module, mentions.name));
  return *(variables_[&mentions] = std::move(made));
}

const Variable* Names::variable_in(Scope scope, std::string_view name) {
  const Variable* variable = variables(*scope.module, name).in(scope);
  return variable != nullptr && variable->bindings.size() + variable->nested_bindings.size() > 0
             ? variable
             : nullptr;
}

const Variable* Names::variable_of(const Node& node) {
  if (const auto known = meanings_.find(&node); known != meanings_.end()) return known->second;
  const Variable* variable = variable_of(node, node.text);
  return meanings_[&node] = variable;
}

const Variable* Names::variable_of(const Node& at, std::string_view name) {
  return variables(*at.module, name).seen_from(scope_of(at));
}

Target Names::attribute_of_module(const Value& module, std::string_view name) {
  if (const auto* external = module.as<External>()) {
    return {.value = External{external->name + '.' + std::string(name)}};
  }
  Module* source = imports_.source_of(module);
  if (source != nullptr && source->damage()) return {.value = Unknown{Cause::kDamagedModule}};
  if (const Variable* variable = source != nullptr ? variable_in({source}, name) : nullptr)
    return {variable};
  return {.value = imports_.submodule(module, name).value_or(Unknown{Cause::kUndefined})};
}

Targets Names::targets_of_import(const Node& import, std::string_view name) {
  Targets targets;
  if (import.children.size() == 1) {
    for (Value& module : imports_.modules_bound_by(import)) targets.push_back({.value = module});
    return targets;
  }
  const bool is_star = import.text == "*";
  const std::string_view member = is_star ? name : import[1].text;
  Candidates modules = is_star ? stars_.sources(import, name)
                               : imports_.modules_named(*import.module, import[0].text);
  if (import[0].text == kSdkPackage) {
    for (const Value& module :
         imports_.modules_named(*import.module, "antithesis." + std::string(member)))
      targets.push_back({.value = module});
    return targets;
  }
  for (const Value& module : modules) {
    // In a package's own file, `from . import name` means the submodule.
    const std::optional<Value> own = imports_.source_of(module) == import.module
                                         ? imports_.submodule(module, member)
                                         : std::nullopt;
    targets.push_back(own ? Target{.value = *own} : attribute_of_module(module, member));
  }
  // A package with no __init__.py may span folders that the nearest one does not hold.
  const auto is_undefined = [](const Target& each) { return each.value.is(Cause::kUndefined); };
  if (!is_star && !import[0].text.starts_with('.') && llvm::all_of(targets, is_undefined)) {
    const std::string dotted = std::string(import[0].text) + '.' + std::string(member);
    for (const Value& module : imports_.modules_named(*import.module, dotted)) {
      if (module.is<ModuleObject>()) targets.push_back({.value = module});
    }
  }
  if (!llvm::all_of(targets, is_undefined)) llvm::erase_if(targets, is_undefined);
  return targets;
}

Candidates Names::load(const Node& call, std::string_view name) {
  const bool gives_top =
      call.is(kCall) && call[0].text == "__import__" && call.children.size() == 2;
  return imports_.modules_named(*call.module, gives_top ? name.substr(0, name.find('.')) : name);
}

void Names::add(Candidates& candidates, const Target& target) {
  merge(candidates,
        target.variable != nullptr ? resolve(*target.variable) : Candidates{target.value});
}

// In a cycle, only the variable that the query began with sees all candidates.
Candidates Names::resolve(const Variable& variable) {
  Resolution& resolution = resolutions_[&variable];
  if (resolution.is_complete) return resolution.candidates;
  if (open_variables_ == 0) ++query_;
  if (std::exchange(resolution.query, query_) == query_) {
    met_cycle_ = true;
    return resolution.candidates;
  }
  if (!project_.allows_depth(depth_)) return {Unknown{Cause::kTooMuchWork}};
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  const llvm::SaveAndRestore open(open_variables_, open_variables_ + 1);
  const bool met_cycle_before = std::exchange(met_cycle_, false);
  Candidates found;
  for (const Node* binding : variable.all_bindings()) {
    if (binding->is(kImport)) {
      for (const Target& target : targets_of_import(*binding, variable.name)) add(found, target);
    } else if (binding->is_child(kAssign, 0)) {
      merge(found, resolve(binding->parent->last()));
    } else {
      merge(found, {binding->is(kDef)     ? Function{binding}
                    : binding->is(kClass) ? Class{binding}
                                          : Value()});
    }
  }
  resolution = {found, !met_cycle_ || open_variables_ == 1, query_};
  met_cycle_ = open_variables_ > 1 && (met_cycle_ || met_cycle_before);
  return found;
}

Candidates Names::resolve_attribute(const Candidates& objects, std::string_view name) {
  Candidates found;
  for (const Value& object : objects) {
    if (object.is<ModuleObject>() || object.is<External>()) {
      const Target target = attribute_of_module(object, name);
      if (!target.value.is(Cause::kUndefined)) add(found, target);
      continue;
    }
    const Variable* nested =
        object.is<Class>() ? variable_in(body_of(*object.type()->definition), name) : nullptr;
    const bool is_class = nested != nullptr && nested->only_binding() != nullptr &&
                          nested->only_binding()->is(kClass);
    add(found, {is_class ? nested : nullptr});
  }
  return found.empty() ? Candidates{Value()} : found;
}

Candidates Names::resolve_call(const Node& call) {
  if (call.children.size() > 1 && is_loader(call[0].text)) {
    const std::optional<std::string> name = call[1].literal();
    if (name && !name->starts_with('.')) return load(call, *name);
  }
  if (call.children.size() > 2 && call[0].text == "getattr") {
    if (const auto name = call[2].literal()) return resolve_attribute(resolve(call[1]), *name);
  }
  return {Value()};
}

Candidates Names::resolve_dotted(const Node& at, std::string_view name) {
  auto [head, rest] = llvm::StringRef(name).split('.');
  const Variable* variable =
      at.is(kName) && at.text == name ? variable_of(at) : variable_of(at, head);
  Candidates found =
      variable != nullptr ? resolve(*variable) : Candidates{External{"builtins." + head.str()}};
  if (variable != nullptr && variable->scope.is_class()) {
    if (const Variable* global = variable_in({at.module}, head)) add(found, {global});
  }
  while (!rest.empty()) {
    std::tie(head, rest) = rest.split('.');
    found = resolve_attribute(found, head);
  }
  return found;
}

Candidates Names::resolve(const Node& expression) {
  if (!project_.allows_depth(depth_)) return {Unknown{Cause::kTooMuchWork}};
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  Candidates found;
  switch (expression.kind) {
    case kName:
      return resolve_dotted(expression, expression.text);
    case kAttribute:
      return resolve_attribute(resolve(expression[0]), expression.text);
    case kImport:
      for (const Target& target : targets_of_import(expression, expression.text))
        add(found, target);
      return found;
    case kCall:
      return resolve_call(expression);
    case kSubscript:
      if (expression[0].text != "modules" || external_name(expression[0]) != "sys.modules") break;
      if (const auto name = expression.last().literal()) return load(expression, *name);
      if (expression.last().text != "__name__") break;
      for (const std::string_view stem :
           ModuleFinder::stems_of(project_.file_of(*expression.module)))
        return {ModuleObject{stem}};
      break;
    case kAssign:
      return resolve(expression.last());
    case kConditional:
    case kBoolean:
      for (const Node* operand : expression.children) {
        if (!operand->is_child(kConditional, 1)) merge(found, resolve(*operand));
      }
      return found;
    case kNone:
      return {};
    default:
      break;
  }
  return {Value()};
}

std::string Names::external_name(const Node& expression) {
  const Candidates found = resolve(expression);
  return found.size() == 1 && found[0].is<External>() ? found[0].as<External>()->name : "";
}

}  // namespace assertcat::python
