#include "languages/python/resolve/reflection.h"

#include <algorithm>

#include "languages/python/syntax/scopes.h"
#include "languages/python/syntax/words.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

void for_each_call(Project& project, std::initializer_list<std::string_view> names,
                   llvm::function_ref<void(const Node&)> visit) {
  for (const std::string_view name : names) {
    for (const Node* node : project.mentions(name)) {
      // `patch.object(…)`
      if (node->is_child(kAttribute, 0) && name == "patch") node = node->parent;
      if (node->is_callee() && node->parent->children.size() > 1) visit(*node->parent);
    }
  }
}

// Its name is the first string among the two leading arguments, perhaps as the end of a path.
std::optional<std::string> attribute_named_by(const Node& call) {
  for (const Node* argument : call.children.drop_front().take_front(2)) {
    if (const std::optional<std::string> path = argument->literal())
      return path->substr(path->rfind('.') + 1);
    if (call[0].text == "__setattr__" && call.children.size() == 3) break;
  }
  return std::nullopt;
}

}  // namespace

Reflection find_reflection(Project& project) {
  Reflection found;
  for_each_call(project, {"getattr", "attrgetter", "methodcaller"}, [&](const Node& call) {
    const std::optional<std::string> name = attribute_named_by(call);
    (name ? found.reads[*name] : found.computed_reads).push_back(&call);
  });
  for_each_call(project, {"setattr", "delattr", "__setattr__", "patch"}, [&](const Node& call) {
    const std::optional<std::string> name = attribute_named_by(call);
    if (name) found.stored.insert(*name);
    if (!name && call[0].text != "patch") found.has_computed_store = true;
  });
  for (const std::string_view name : {"vars", "__dict__"}) {
    for (const Node* node : project.mentions(name)) {
      if (node->is(kAttribute) || node->is_callee())
        found.has_computed_store =
            found.has_computed_store || may_store(node->is_callee() ? *node->parent : *node);
    }
  }
  for_each_call(
      project, {"import_module", "__import__", "module_from_spec", "run_module", "run_path"},
      [&](const Node& call) {
        if (call[0].text.starts_with("run") || call[1].literal().value_or(".").starts_with('.'))
          found.computed_imports.push_back(&call);
      });
  for (const Node* node : project.mentions("modules")) {
    const Node* user = node->is(kAttribute) && (*node)[0].text == "sys" ? node->parent : nullptr;
    if (user != nullptr && user->is(kSubscript) && binder_of(*user) == nullptr &&
        !user->last().literal() && user->last().text != "__name__")
      found.computed_imports.push_back(user);
    if (user != nullptr && user->is_callee() && user->text == "get")
      found.computed_imports.push_back(user->parent);
  }
  llvm::copy_if(project.mentions("__main__"), std::back_inserter(found.computed_imports),
                [](const Node* node) { return node->is(kImport); });
  return found;
}

bool may_store(const Node& reflection) {
  const Node& user = *reflection.parent;
  if (!is_among("__dict__ vars globals locals",
                reflection.is(kCall) ? reflection[0].text : reflection.text) ||
      binder_of(reflection) != nullptr)
    return true;
  if (reflection.is_child(kSubscript, 0)) return binder_of(user) != nullptr;
  return user.is(kAttribute) ? !is_among("copy get items keys values", user.text)
                             : user.is(kAssign) || user.is(kAugmented) || user.is(kReturn);
}

const Node* receiver_of(const Node& reference) {
  if (reference.is(kAttribute)) return &reference[0];
  return reference[0].text == "getattr" ? &reference[1] : nullptr;
}

bool may_spell(const Node& computed, std::string_view name) {
  const bool is_joined = computed.is(kString) || (computed.is(kBinary) && computed.text == "+");
  if (!is_joined || computed.children.empty()) return true;
  const auto text_of = [](const Node& part) {
    return part.is(kText) ? std::string(part.text) : part.literal().value_or("");
  };
  return name.starts_with(text_of(computed[0])) && name.ends_with(text_of(computed.last()));
}

NamespaceUses find_namespace_uses(Module& module) {
  NamespaceUses found;
  for (const std::string_view function : {"globals", "locals", "vars", "eval", "exec"}) {
    for (const Node* node : module.mentions(function).nodes) {
      if (!node->is(kName) || !node->is_callee()) continue;
      const Node& call = *node->parent;
      const Node& user = *call.parent;
      if (function == "eval" || function == "exec") {
        // Code that is given a namespace of its own sees nothing of this one.
        if (call.children.size() > 2 && !call[1].is(kString)) continue;
        found.computed_read = &call;
        if (function == "exec") found.computed_store = &call;
        continue;
      }
      const bool gives_only_names =
          user.is(kComparison) || (user.is(kCall) && is_among("len list sorted", user[0].text));
      if (call.children.size() > 1 || gives_only_names ||
          (function != "globals" && !scope_of(call).is_module())) {
        continue;
      }
      const bool is_item = call.is_child(kSubscript, 0);
      const bool stores = may_store(call) || (function == "globals" && user.is(kCall));
      const std::optional<std::string> name = is_item ? user.last().literal() : std::nullopt;
      if (name && stores) found.stored.insert(*name);
      if (name && !stores) found.read[*name] = &user;
      if (!name && stores) found.computed_store = &call;
      if (!name && !(is_item && stores)) found.computed_read = &call;
    }
  }
  return found;
}

bool spells_outside_code(Module& module, std::string_view name) {
  const std::string_view text = module.source().text;
  size_t calls = 0;
  for (size_t at = 0; (at = find_word(text, name, at)) != std::string_view::npos; ++at) {
    if (is_quoted(text, text.substr(at, name.size()))) return true;
    calls += text.substr(at + name.size()).starts_with('(') ? 1 : 0;
  }
  const auto is_call = [](const Node* node) { return node->is_callee() || node->is(kDef); };
  return calls > static_cast<size_t>(std::ranges::count_if(module.mentions(name).nodes, is_call));
}

}  // namespace assertcat::python
