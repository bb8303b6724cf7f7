// Finds the calls of a function, under every name that it is given.
#pragma once

#include <functional>
#include <set>
#include <vector>

#include "python/evaluate/evaluator.h"

namespace assertcat::python {

struct Uses {
  std::vector<const Node*> calls;
  // Attributes of its name on an object whose class is not evident, if objects of its class are
  // handed around.
  std::vector<const Node*> possible;
  // Where it is passed on as a value, and lines with its name that could not be parsed.
  std::vector<const Node*> escapes;
};

class UseFinder {
 public:
  enum class Receiver { kMustBeKnown, kMayBeUnknown };
  using Matcher = std::function<bool(const Value&)>;

  // `is_target` is asked about what calling a value runs in the end.
  UseFinder(Evaluator& evaluator, Matcher is_target)
      : evaluator_(evaluator), is_target_(std::move(is_target)) {}

  // Each of these follows the target on from the places that it names.
  void look_at(const Node& reference, Receiver receiver = Receiver::kMustBeKnown) {
    pending_.emplace_back(&reference, receiver);
  }
  void search(Scope scope, std::string_view name);
  void search_for(const Node& function);

  [[nodiscard]] Uses finish();

 private:
  void search_getattr(Module& home, std::string_view name);
  void search_for_classes(const Node& definition);
  bool are_objects_handed_around(const Node& definition);
  void follow_result(const Node& value);
  void follow_if_target(const Node& call, const Node& escape);
  bool is_target(const Value& value);
  void examine(const Node& reference, Receiver receiver);
  void follow(const Node& value);
  void follow_argument(const Node& value, const Node& call);
  void follow_assignment(const Node& value, const Node& target);

  Evaluator& evaluator_;
  Matcher is_target_;
  std::set<std::pair<Scope, std::string_view>> searched_;
  std::vector<std::pair<const Node*, Receiver>> pending_;
  std::set<std::pair<const Node*, Receiver>> seen_;
  std::set<const Node*> called_;
  std::set<const Node*> returning_;
  bool follows_objects_ = false;  // the target is, or is called through, what a class makes
  bool saw_object_made_ = false;
  Uses uses_;
};

}  // namespace assertcat::python
