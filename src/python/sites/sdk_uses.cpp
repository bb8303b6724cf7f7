#include "python/sites/sdk_uses.h"

#include <algorithm>

#include "python/program/sdk_names.h"
#include "support/text.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

bool spells_module(std::string_view text) {
  return contains(text, "assertions\"") || contains(text, "assertions'");
}

// Objects are costly to work out, and libraries have many with a `.reachable`. One that holds an
// assertion, or the SDK's module, is found from the assignment that gives it.
bool may_be_module(Evaluator& evaluator, const Node& node, bool names_sdk) {
  const Node* root = &node;
  while (root->is(kAttribute)) root = root->children.front();
  const Variable* variable = root->is(kName) ? evaluator.variable_of(*root) : nullptr;
  const bool is_object = !root->is(kName) || (variable != nullptr && !variable->bindings.empty() &&
                                              variable->bindings.front()->is(kParameter));
  return (names_sdk || !is_object) &&
         std::ranges::any_of(evaluator.possible_values(node), [](const Value& value) {
           return value.is(Type::kModule) || value.is(Type::kExternal) || value.is_an_assertion;
         });
}

// However the module is named, an assertion is then taken from it by its own name, which we search
// for anyway. That leaves getattr(), and handing the module to code that we cannot follow.
class ModuleFollower {
 public:
  ModuleFollower(Module& module, Evaluator& evaluator, UseFinder& finder)
      : module_(module), evaluator_(evaluator), finder_(finder) {}

  std::vector<const Node*> follow() {
    for (size_t next = 0; next < names_.size(); ++next) {
      for (const Node* node : module_.mentions(names_[next]).nodes) {
        if (node->is_child(kAttribute, 0) && node->parent->text != "__dict__") continue;
        const bool is_read =
            (node->is(kName) || node->is(kAttribute)) && binder_of(*node) == nullptr;
        if (is_read) look_at(*node);
      }
    }
    return escapes_;
  }

  void look_at(const Node& node) {
    const auto gives_assertions = [&](const Value& value) {
      return value.is_external(kAssertionsModule) ||
             (value.is(Type::kModule) && !shim_name_.empty() && is_shim(value));
    };
    if (std::ranges::any_of(evaluator_.possible_values(node), gives_assertions)) follow(node);
  }

  void shim_gives(std::string_view name) { shim_name_ = name; }

  void add_name(std::string_view name) {
    if (!llvm::is_contained(names_, name)) names_.push_back(name);
  }

 private:
  bool is_shim(const Value& module) {
    Program& program = evaluator_.program();
    File* file = program.finder().file_at(module.text);
    if (file == nullptr || !file->glance.imports_sdk) return false;
    return std::ranges::any_of(
        program.module_of(*file).imports_with("assertions"),
        [&](const Node* import) { return import->text == shim_name_ || import->text == "*"; });
  }

  void follow(const Node& value) {
    const Node& parent = *value.parent;
    if (parent.is(kAssign) && (parent[0].is(kName) || parent[0].is(kAttribute))) {
      add_name(parent[0].text);
      if (parent[0].is(kAttribute)) follow_attribute(parent[0]);
    } else if (value.is_child(kCall, 1) && parent[0].text == "getattr") {
      finder_.look_at(parent);
    } else if (parent.is(kConditional) || parent.is(kBoolean)) {
      if (!value.is_child(kConditional, 1)) follow(parent);
    } else if (!parent.is(kStatement) && !parent.is(kComparison) && !parent.is(kUnary) &&
               !parent.is(kAssert) && !parent.is(kGlobal) && !parent.is(kNonlocal) &&
               !(parent.is(kCall) && parent[0].text == "hasattr")) {
      escapes_.push_back(&value);
    }
  }

  void follow_attribute(const Node& target) {
    for (const Value& owner : evaluator_.possible_values(target[0])) {
      if (!owner.is(Type::kInstance) && !owner.is(Type::kClass)) {
        escapes_.push_back(&target);
        continue;
      }
      for (const Node* use :
           evaluator_.references(body_of(*owner.node), target.text, Reach::kProject)) {
        if (use->is_child(kAttribute, 0) && is_assertion_name(use->parent->text)) {
          finder_.look_at(*use->parent, UseFinder::Receiver::kMayBeUnknown);
        }
      }
    }
  }

  Module& module_;
  Evaluator& evaluator_;
  UseFinder& finder_;
  std::vector<std::string_view> names_;
  std::string_view shim_name_;
  std::vector<const Node*> escapes_;
};

}  // namespace

std::vector<const Node*> look_for_assertions(Module& module, Evaluator& evaluator,
                                             UseFinder& finder) {
  std::vector<std::string_view> names;
  for_each_assertion_name(module.source().text, [&](std::string_view name) {
    if (!llvm::is_contained(names, name)) names.push_back(name);
  });
  const std::vector<const Node*> imports = module.imports_with("assertions");
  const bool imports_sdk = !imports.empty() || !module.imports_with(kSdkPackage).empty();
  const bool names_sdk = imports_sdk || contains(module.source().text, kSdkPackage);
  for (const std::string_view name : names) {
    const Mentions& mentions = module.mentions(name);
    for (const Node* node : mentions.nodes) {
      if (node->is(kName)
              ? !node->parent->is(kGlobal) && !node->parent->is(kNonlocal)
              : node->is(kImport) ||
                    (node->is(kAttribute) && may_be_module(evaluator, (*node)[0], names_sdk))) {
        finder.look_at(*node);
      }
    }
    for (const Node* line : mentions.unparsed) {
      if (imports_sdk) finder.look_at(*line);
    }
  }

  ModuleFollower follower(module, evaluator, finder);
  for (const Node* import : imports) {
    if (import->last().text.ends_with("assertions")) {
      follower.add_name(import->style == Style::kAliased ? import->text : "assertions");
    }
  }
  if (imports.empty() && imports_sdk) follower.add_name("assertions");
  // A module that is loaded by name has no import statement.
  for (const Node* loader : module.mentions("import_module").nodes) {
    if (loader->is_child(kCall, 0) && spells_module(module.source().text))
      follower.look_at(*loader->parent);
  }
  // Another file may have given this one the SDK's module, or a shim, under any name.
  const auto is_on_stranger = [&](std::string_view name) {
    return std::ranges::any_of(module.mentions(name).nodes, [&](const Node* node) {
      const Variable* variable = node->is(kAttribute) && (*node)[0].is(kName)
                                     ? evaluator.variable_of((*node)[0])
                                     : nullptr;
      return variable != nullptr && !variable->scope.is_module() && (*node)[0].text != "self";
    });
  };
  if (!imports_sdk && !names.empty() &&
      (std::ranges::any_of(names, is_on_stranger) || !module.mentions("getattr").nodes.empty())) {
    follower.shim_gives(names.front());
    const auto imports_it = [](const File* file) { return file->glance.imports_sdk; };
    for (const Node* import : module.imports_with("import")) {
      if (std::ranges::any_of(evaluator.program().imported_by(*import), imports_it))
        follower.add_name(import->text);
    }
  }
  return follower.follow();
}

std::vector<const Node*> find_setup_complete(Module& module, Evaluator& evaluator) {
  if (!contains(module.source().text, kSetupComplete)) return {};
  const std::string wanted = std::string(kLifecycleModule) + '.' + std::string(kSetupComplete);
  UseFinder finder(evaluator, [&](const Value& value) { return value.is_external(wanted); });
  for (const Node* node : module.mentions(kSetupComplete).nodes) {
    if (node->is(kName) || node->is(kAttribute) || node->is(kImport)) finder.look_at(*node);
  }
  return finder.finish().calls;
}

}  // namespace assertcat::python
