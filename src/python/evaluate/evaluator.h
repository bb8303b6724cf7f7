// Works out what an expression is from the text alone. Each answer is certain or unknown.
// The member functions are spread over the files of this folder, by what they evaluate.
#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include <llvm/ADT/StringSet.h>

#include "python/evaluate/choices.h"
#include "python/evaluate/frame.h"
#include "python/program/program.h"
#include "python/syntax/scopes.h"

namespace assertcat::python {

// Thrown by an evaluator that has no program, when one file is not enough.
struct NeedsProgram {};

// What one evaluation has chosen.
struct World {
  struct Test {
    const Node* node;  // of a conditional expression, and decided only at run time
    FramePtr frame;
    bool is_independent;  // of the tests before it, or asked only because of them
  };

  Choices choices;
  std::vector<Test> tests;
  std::vector<std::pair<const Node*, FramePtr>> rival_bindings;  // of names that have several
  std::vector<Question> loops;
  std::vector<Question> parameters;
  std::string doubt;           // why nothing that this evaluation found can be trusted
  bool is_exhausted = false;   // it ran into a limit
  bool is_impossible = false;  // it lies in a loop over nothing
  size_t steps = 0;

  bool next();
  // Counts work against the limit. False once that is passed.
  bool take_step(int depth = 0);
};

class Evaluator {
 public:
  explicit Evaluator(Program* program) : program_(program) {}

  [[nodiscard]] Program& program() const;
  [[nodiscard]] bool is_in_catalog(const Node& node) const;

  // expressions.cpp
  Value evaluate(const Node& node, const FramePtr& frame);
  Value evaluate(const Argument& argument);
  // The truth of a test, as evaluated or as already chosen.
  std::optional<bool> truth(const Node& test, const FramePtr& frame);
  // Every value that the node may have, whoever calls. Leaves the current world alone.
  const std::vector<Value>& possible_values(const Node& node);
  World& world() { return world_; }

  // names.cpp
  const Variable* variable_of(const Node& name);
  // The frame in which the variables of `scope` live, as seen from `frame`.
  static FramePtr frame_for(Scope scope, FramePtr frame);
  // The reads and imports that may mean the name that `scope` binds, and the lines with it that
  // could not be parsed. In a class's scope, that is every attribute of the name.
  std::vector<const Node*> references(Scope scope, std::string_view name,
                                      Reach reach = Reach::kImporters);

  // loops.cpp
  // What a kFor or kForClause runs over, as a tuple, or an unknown value.
  Value loop_values(const Node& loop, const FramePtr& frame);

  // calls.cpp
  // What calling `callee` runs in the end: past partials, and a class's __init__.
  Value target_of(const Value& callee);
  // Fills in a frame whose call, caller and callee are set. False if the callee is no function of
  // ours.
  bool enter(Frame& frame);
  // A decorator of the function that might change its arguments or call it; null if none might.
  const Node* opaque_decorator(const Node& function);

  // arguments.cpp
  // With the `self` that the callee is bound to, and the arguments of its partials.
  Arguments arguments_of(const Node& call, const FramePtr& frame, const Value& callee);
  std::optional<Argument> argument_for(const Node& parameter, const Frame& frame);

  // classes.cpp
  // The class and its bases, in the order in which attributes are looked up.
  const std::vector<const Node*>& lineage(const Node& definition);
  const std::vector<const Node*>& subclasses_of(const Node& definition);

  // enums.cpp
  bool is_enum(const Node& definition);

 private:
  struct PairHash {
    size_t operator()(const std::pair<const void*, std::string_view>& key) const {
      return std::hash<std::string_view>()(key.second) ^ std::hash<const void*>()(key.first);
    }
  };
  // What is known of a name in some place.
  template <class Place, class Known>
  using Table = std::unordered_map<std::pair<Place*, std::string_view>, Known, PairHash>;

  // expressions.cpp
  Value dispatch(const Node& node, const FramePtr& frame);
  Value evaluate_slice(const Value& container, const Node& bounds, const FramePtr& frame);
  Value evaluate_string(const Node& node, const FramePtr& frame);
  Value evaluate_container(const Node& node, Type type, const FramePtr& frame);
  Value evaluate_operator(const Node& node, const FramePtr& frame);
  Value evaluate_comparison(const Node& node, const FramePtr& frame);
  Value evaluate_conditional(const Node& node, const FramePtr& frame);
  size_t choose(const Question& question, size_t count);

  // names.cpp
  const Variables& variables(Module& module, std::string_view name);
  Value evaluate_name(const Node& use, std::string_view name, const FramePtr& frame);
  std::optional<Value> read_variable(Scope scope, std::string_view name, const Node* use,
                                     const FramePtr& frame);
  Value read_binding(const Node& binding, std::string_view name, const FramePtr& frame);
  Value evaluate_binding(const Node& binding, std::string_view name, const FramePtr& frame);
  Value unpack(const Node& target, const Value& whole);
  Value require_constant(Value value, Scope scope, std::string_view name, const Node& culprit);

  // imports.cpp
  Value evaluate_import(const Node& import, std::string_view name);
  std::vector<Value> modules_named(const Node& at, std::string_view name);
  Value find_module(const Node& at, std::string_view name);
  Value module_attribute(const Value& module, std::string_view name, const Node& at);
  bool star_gives(const Node& import, std::string_view name);
  bool star_gives(const Node& import, std::string_view name, std::set<const Module*>& visited);
  bool is_reassigned_from_outside(Module& module, std::string_view name);

  // loops.cpp
  Value loop_item(const Node& loop, const FramePtr& frame);
  Value evaluate_comprehension(const Node& node, const FramePtr& frame);
  std::optional<Value> collect(const Node& node, size_t clause, const FramePtr& frame,
                               std::vector<Value>& items);

  // calls.cpp
  Value evaluate_call(const Node& call, const FramePtr& frame);
  Value call_external(const Node& call, const FramePtr& frame, const Value& callee);
  Value call_on_data(const Node& call, const FramePtr& frame, const Value& callee);
  Value call_function(const Node& at, const FramePtr& frame, const Value& callee);
  static Value instance_of(const Value& made_by, const Node& call, const FramePtr& frame);

  // arguments.cpp
  void add_arguments(llvm::ArrayRef<const Node*> nodes, const FramePtr& frame,
                     Arguments& arguments);
  bool changes_in_recursion(const Argument& argument, const Node& parameter, const Frame& frame);
  Value evaluate_passed(const Argument& argument, const Node& parameter, const Frame& frame);
  Value evaluate_parameter(const Node& parameter, const FramePtr& frame);

  // classes.cpp
  Value attribute(const Value& object, std::string_view name, const Node& at);
  Value member(const Value& object, std::string_view name, const Node& at);
  Value class_member(const Node& owner, const Value& object, std::string_view name, const Node& at);
  Value stored_member(const Node& store, const Value& object);
  std::vector<const Node*> owners_of(const Value& object, std::string_view name);
  const std::vector<std::pair<const Node*, Value>>& stores_to(const Node& definition,
                                                              std::string_view name);
  std::vector<std::string> external_bases(const Node& definition);
  // annotations.cpp
  Value annotated(const Node* annotation, Value value);
  // The annotation of an attribute in the body of the class or of a base; null if it has none.
  const Node* annotation_of(const Node& definition, std::string_view name);
  // True for a dataclass and its like, in which an annotated name is set for each object.
  bool has_fields(const Node& definition);
  Value field(const Value& object, std::string_view name, std::span<const Node* const> owners,
              const Node& at);

  // enums.cpp
  // By its "name" or its "value".
  Value find_enum_member(const Value& enumeration, std::string_view by, const Value& wanted);
  Value enum_member(const Node& definition, std::string_view name, Value value);
  // Like elements_of(), and also for an enum.
  Value iterate(const Value& value, Order order = Order::kMatters);

  // mutation.cpp
  bool may_be_mutated(Scope scope, std::string_view name, bool is_nested);
  bool may_mutate(const Node& use, bool is_nested);
  bool call_may_mutate(const Node& call, const Node& argument, bool is_nested);

  // A name may come from a folded string, which is gone before our tables are.
  std::string_view keep(std::string_view name) { return kept_names_.insert(name).first->getKey(); }

  Program* program_;
  llvm::StringSet<> kept_names_;
  World world_;
  int depth_ = 0;
  size_t choices_made_ = 0;  // counts also whatever else makes a result unfit to be remembered
  size_t cycles_cut_ = 0;
  int open_imports_ = 0;
  std::vector<const Node*> open_tests_;
  std::set<std::tuple<const Node*, size_t, std::string_view>> in_progress_;
  Table<Module, Variables> variables_;
  std::unordered_map<const Node*, std::vector<Value>> possible_values_;
  Table<const Node, Value> globals_;
  std::unordered_map<const Node*, std::vector<const Node*>> lineages_;
  std::unordered_map<const Node*, std::vector<const Node*>> subclasses_;
  Table<const Node, std::vector<std::pair<const Node*, Value>>> stores_;
  Table<Module, bool> reassigned_;
  Table<const Node, bool> exports_;
  std::map<std::tuple<Scope, std::string_view, bool>, bool> mutated_;
};

}  // namespace assertcat::python
