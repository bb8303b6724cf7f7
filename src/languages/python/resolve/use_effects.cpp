#include "languages/python/resolve/use_effects.h"

#include <algorithm>

#include "languages/python/syntax/blocks.h"
#include "languages/python/syntax/words.h"

namespace assertcat::python {
namespace {

using enum NodeKind;
using enum UseEffect::Type;

constexpr std::string_view kReadingMethods =
    "copy count difference get index intersection isdisjoint issubset issuperset items keys union "
    "values";
// They keep nothing of a container, and give back at most its items.
constexpr std::string_view kReadingFunctions =
    "Counter add_argument choice choices deque dict enumerate fromkeys frozenset list max min "
    "product random_choice reversed sample "
    "set "
    "sorted sum tuple zip";
constexpr std::string_view kInspectingFunctions =
    "all any bool callable critical debug dumps error exception format hasattr id info isinstance "
    "issubclass join len log print repr str super warning wraps";
// They call the function with the arguments that it was called with, and at no other time.
constexpr std::string_view kTransparentDecorators =
    "abc.abstractmethod builtins.classmethod builtins.property builtins.staticmethod "
    "contextlib.asynccontextmanager contextlib.contextmanager functools.cache "
    "functools.cached_property functools.lru_cache functools.wraps typing.final "
    "typing.no_type_check typing.override typing_extensions.override";

bool is_container(Subject subject) { return subject >= Subject::kContainer; }

// What exposes a container's items matters only if they can be changed.
UseEffect exposes_items(const Node& node, Subject subject) {
  return {subject == Subject::kNestedContainer ? kBecomes : kHarmless, &node};
}

UseEffect effect_of_argument(Classes& classes, const Node& value, const Node& call,
                             Subject subject) {
  Names& names = classes.names();
  const Candidates callees = names.resolve(call[0]);
  const auto is_ours = [](const Value& each) { return each.is<Function>() || each.is<Class>(); };
  if (std::ranges::any_of(callees, is_ours) ||
      (call[0].is(kAttribute) && call[0][0].text == "self"))
    return {kIsPassed, &call};
  const std::string library = names.external_name(call[0]);
  const std::string_view name =
      library.empty() ? call[0].text : std::string_view(library).substr(library.rfind('.') + 1);
  if (library.starts_with("antithesis.") && is_container(subject)) {
    return name == "random_choice" ? exposes_items(call, subject) : UseEffect{kHarmless};
  }
  const bool is_trusted = !library.empty() || (is_container(subject) && call[0].is(kAttribute) &&
                                               !classes.is_attribute_of_ours(name));
  if (value.parent->is(kKeyword) && value.parent->text == "namespace") return {kIsReflected, &call};
  if (!is_trusted) return {kIsPassed, &call};
  if (is_among(kInspectingFunctions, name) &&
      (is_container(subject) || !value.parent->is(kKeyword)))
    return {kHarmless};
  if (is_container(subject)) {
    // These give back the argument itself.
    if (name == "dict" ? value.parent->is(kKeyword)
                       : is_among("fromkeys max min", name) && call.children.size() > 2 &&
                             (name != "fromkeys" || &value != &call[1]))
      return {kBecomes, &call, Subject::kNestedContainer};
    return is_among(kReadingFunctions, name) ? exposes_items(call, subject)
                                             : UseEffect{kIsPassed, &call};
  }
  if (library == "typing.cast") return {&value == &call.last() ? kBecomes : kHarmless, &call};
  if (&value != &call[1]) return {kEscapes};
  if (is_among("partial staticmethod", name) && subject != Subject::kModule)
    return {kBecomes, &call};
  if (name == "type" && call.children.size() == 2) return {kBecomes, &call, Subject::kClass};
  if (name == "getattr" && call.children.size() > 2) return {kIsLookedInto, &call};
  if (!is_among("setattr delattr __setattr__ vars", name)) return {kEscapes};
  return {call.children.size() > 2 && call[2].literal() ? kHarmless : kIsReflected, &call};
}

UseEffect effect_of_attribute(const Node& attribute, Subject subject) {
  const std::string_view name = attribute.text;
  if (is_container(subject)) {
    const bool only_reads = is_among(kReadingMethods, name) && attribute.is_callee();
    return only_reads ? exposes_items(*attribute.parent, subject) : UseEffect{kEscapes};
  }
  if (is_among("__class__ __doc__ __name__ __qualname__", name) &&
      binder_of(attribute) == nullptr) {
    const bool is_class = name == "__class__" && subject == Subject::kInstance;
    return {is_class ? kBecomes : kHarmless, &attribute, Subject::kClass};
  }
  if (subject == Subject::kCallable) return {is_dunder(name) ? kEscapes : kHarmless};
  const bool resets = name == "__init__" && subject == Subject::kInstance && attribute[0].is(kName);
  if (resets || is_among("__class__ __dict__ __setattr__ setName", name))
    return {kIsReflected, &attribute};
  if (is_among("__bases__ __getattribute__ __mro__ __new__ __subclasses__ _make _replace", name))
    return {kEscapes};
  return {kIsLookedInto, &attribute};
}

UseEffect effect_on_container(const Node& value, Subject subject) {
  const Node& parent = *value.parent;
  switch (parent.kind) {
    case kFor:
    case kForClause:
      return exposes_items(parent[0], subject);
    case kSubscript:
      if (&value != &parent[0]) return {kHarmless};
      return binder_of(parent) != nullptr ? UseEffect{kEscapes} : exposes_items(parent, subject);
    case kBinary:
    case kStarred:
    case kDoubleStarred:
      return exposes_items(parent, subject);
    case kAugmented:
      return {&value == &parent[0] || subject == Subject::kNestedContainer ? kEscapes : kHarmless};
    case kTuple:
    case kList:
    case kDict:
    case kPair:
    case kComprehension:
      return {kBecomes, &parent, Subject::kNestedContainer};
    default:
      return {kEscapes};
  }
}

// The function that another defines and, as its last statement, returns; else null.
const Node* returned_function(Names& names, const Node& function) {
  const std::span<const Line> lines = function.module->lines();
  const Node& result = function.module->subject(lines[function.line].after - 1);
  const bool is_plain = result.is(kReturn) && result.children.size() == 1 &&
                        lines[result.line].parent == function.line && result[0].is(kName);
  const Variable* returned = is_plain ? names.variable_of(result[0]) : nullptr;
  const Node* inner = returned != nullptr ? returned->only_binding() : nullptr;
  return inner != nullptr && inner->is(kDef) && scope_of(*inner) == body_of(function) ? inner
                                                                                      : nullptr;
}

// True for a decorator whose result calls what it wraps with its own arguments, whatever happens.
bool only_forwards(Classes& classes, const Node& decorator) {
  Names& names = classes.names();
  const Node* inner = returned_function(names, decorator);
  if (inner == nullptr || decorator.find_child(kParameter) == nullptr ||
      decorators_of(*inner).size() != (has_decorator(*inner, "wraps") ? 1 : 0))
    return false;
  const Node* call = nullptr;
  const Variable& wrapped = *names.variable_of(decorator[0]);
  for (const Node* read : llvm::concat<const Node* const>(wrapped.reads, wrapped.deferred_reads)) {
    if (read->is_callee() && call == nullptr) {
      call = read->parent;
    } else if (effect_of_use(classes, *read, Subject::kCallable).type != kHarmless) {
      return false;
    }
  }
  if (call == nullptr || scope_of(*call) != body_of(*inner) || call->parent->is(kBoolean) ||
      call->parent->is(kConditional))
    return false;
  const Module& module = *decorator.module;
  for (int line = inner->line + 1; line < call->line; ++line) {
    const LineKind kind = module.lines()[line].kind;
    if (is_jump(module, line) ||
        (kind >= LineKind::kIf && kind <= LineKind::kElse && module.encloses(line, call->line)))
      return false;
  }
  size_t count = 0;
  for (const Node* parameter :
       inner->children.take_while([](const Node* each) { return each->is(kParameter); })) {
    const Variable& variable = *names.variable_of(*parameter);
    const bool is_rest = parameter->style >= Style::kRest;
    ++count;
    if (count == call->children.size() || variable.only_binding() == nullptr ||
        (!is_rest && count > 1) ||
        (is_rest && variable.reads.size() + variable.deferred_reads.size() > 1) ||
        llvm::StringRef(module.text_of((*call)[count])).ltrim('*') !=
            llvm::StringRef(parameter->text)) {
      return false;
    }
  }
  return count > 0 && count + 1 == call->children.size() &&
         (*inner)[count - 1].style == Style::kRestKeywords;
}

}  // namespace

UseEffect effect_of_use(Classes& classes, const Node& value, Subject subject) {
  const Node& parent = *value.parent;
  const LineKind line = value.module->lines()[value.line].kind;
  for (const Node* outer = &parent; outer != nullptr; outer = outer->parent) {
    if (outer->is(kAnnotation) ||
        (outer->is(kStatement) && line == LineKind::kExcept && subject == Subject::kClass))
      return {kHarmless};
  }
  switch (parent.kind) {
    case kStatement:
      return {line == LineKind::kDecorator || line == LineKind::kMatch ? kEscapes : kHarmless};
    case kComparison:
    case kUnary:
    case kAssert:
    case kField:
    case kIfClause:
      return {kHarmless};
    case kClass: {
      // The hierarchy holds only the bases that are evident.
      const Candidates base = classes.names().resolve(value.is(kSubscript) ? value[0] : value);
      return {base.size() == 1 && base[0].is<Class>() ? kHarmless : kEscapes};
    }
    case kConditional:
    case kBoolean:
    case kAwait:
      return {value.is_child(kConditional, 1) ? kHarmless : kBecomes, &parent};
    case kAssign:
    case kWalrus:
      return {kIsAssigned, &parent};
    case kParameter:
      return {kBecomes, &parent};
    case kReturn:
    case kLambda:
      return {kIsReturned};
    case kAttribute:
      return effect_of_attribute(parent, subject);
    case kKeyword:
    case kCall: {
      const Node& call = parent.is(kCall) ? parent : *parent.parent;
      if (!call.is(kCall)) return {kEscapes};
      return value.is_callee() ? UseEffect{kIsCalled, &call}
                               : effect_of_argument(classes, value, call, subject);
    }
    case kAs:
      return {subject == Subject::kInstance ? kBecomes : kEscapes, &parent[1]};
    case kSubscript:
      if (subject == Subject::kClass && &value == &parent[0]) return {kBecomes, &parent};
      if (subject == Subject::kInstance && &value == &parent[0]) return {kHarmless};
      break;
    case kTuple:
      // `a, b = x, y`, and the classes that `isinstance` is given.
      if (const Node& user = *parent.parent; user.is(kAssign) && user.parent->is(kStatement) &&
                                             user[0].is(kTuple) &&
                                             user[0].children.size() == parent.children.size() &&
                                             parent.find_child(kStarred) == nullptr) {
        return {kBecomes,
                &user[0][std::ranges::find(parent.children, &value) - parent.children.begin()]};
      } else if (user.is(kCall) && is_among("isinstance issubclass", user[0].text)) {
        return {kHarmless};
      }
      break;
    default:
      break;
  }
  return is_container(subject) ? effect_on_container(value, subject) : UseEffect{kEscapes};
}

const Node* opaque_decorator(Classes& classes, const Node& function) {
  Names& names = classes.names();
  for (const Node* decorator : decorators_of(function)) {
    const Node& named = decorator->is(kCall) ? (*decorator)[0] : *decorator;
    if (is_among(kTransparentDecorators, names.external_name(named))) continue;
    const Candidates found = names.resolve(named);
    const Node* ours = found.size() == 1 && found[0].is<Function>()
                           ? found[0].as<Function>()->definition
                           : nullptr;
    if (ours != nullptr && decorator->is(kCall) && decorators_of(*ours).empty())
      ours = returned_function(names, *ours);
    if (ours == nullptr || !decorators_of(*ours).empty() || !only_forwards(classes, *ours))
      return decorator;
  }
  return nullptr;
}

}  // namespace assertcat::python
