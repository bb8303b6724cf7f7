// Accounts for every use of a function: it is a call, provably something else, or an escape.
#pragma once

#include "languages/python/evaluate/evaluation.h"

namespace assertcat::python {

// A way in which a function may be called that we cannot follow.
struct Escape {
  enum class Type {
    kPassedOn,
    kModulePassedOn,
    kLookedUp,  // by a name that is computed
    kGivenToLibrary,
    kLibraryBase,
    kCalledByPython,
    kUnparsed,
  };

  Type type;
  const Node* node;
};

struct Uses {
  Nodes calls;     // that may be of it; evaluation tells
  Nodes possible;  // attributes of its name on unknown objects, where its holder is handed around
  std::vector<Escape> escapes;

  void add(const Flow& flow);
};

class UseFinder {
 public:
  UseFinder(Resolver& resolver, Memory& memory, Catalog& catalog)
      : resolver_(resolver), memory_(memory), catalog_(catalog) {}

  const Uses& uses_of(const Node& function);
  // Those calls of the parameter's function that may give it an object with a method of this class.
  Nodes calls_passing(const Node& parameter, const Node& definition);

 private:
  // Some expressions, by the class of an object in each.
  struct ByClass {
    llvm::DenseMap<const Node*, Nodes> known;
    Nodes unknown;

    void add(const Node& node, const Value& object);
  };

  // How a name may be taken from a module that is not evident.
  struct Spellings {
    Nodes through_main;
    std::vector<const Module*> in_strings;
  };

  const Spellings& spellings_of(std::string_view name);
  void find_for_function(const Node& function, Uses& uses);
  void find_for_method(const Node& method, const Node& owner, Uses& uses);
  void find_through_module(const Variable& variable, const Node& definition, Nodes& starts,
                           Uses& uses);
  void add_unknown_receivers(std::string_view name, const Node& function, Uses& uses);
  const ByClass& receivers_of(std::string_view name);
  Nodes of_family(const ByClass& table, const Node& definition);
  void report_unreadable_users(const Node& function, Uses& uses);

  Resolver& resolver_;
  Memory& memory_;
  Catalog& catalog_;
  std::unordered_map<const Node*, Uses> uses_;
  llvm::StringMap<Spellings> spellings_;
  llvm::StringMap<ByClass> receivers_;                // of the attributes of a name
  std::unordered_map<const Node*, ByClass> callers_;  // by parameter
  std::optional<Nodes> computed_calls_;               // of what getattr gives on an unknown object
};

}  // namespace assertcat::python
