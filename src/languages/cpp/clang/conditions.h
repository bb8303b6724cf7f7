// A condition on an undefined macro may be false only because some header was not read. This
// follows such assumptions from conditions to the code and the macros that they decide.
#pragma once

#include <string_view>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringRef.h>

namespace assertcat::cpp {

struct Assumptions {
  std::vector<llvm::StringRef> names;  // undefined, or defined by a flag
  llvm::StringRef missing_value;       // one of them, whose value a missing header may hold

  void add(llvm::StringRef name);
  void add(const Assumptions& other);
  [[nodiscard]] bool empty() const { return names.empty(); }
};

// Files are told apart by any number that is unique to one inclusion. Names must outlive it.
class ConditionTracker {
 public:
  // While a condition is evaluated:
  void test_unknown(llvm::StringRef name);
  void test_missing_value(llvm::StringRef name);
  void test_macro(llvm::StringRef name);

  // When it has been:
  void open_group(unsigned file);
  void add_branch(unsigned offset);
  void close_group();
  void leave_file(unsigned file);

  // On the code that is being read, or in the group that was just closed, at this offset.
  [[nodiscard]] Assumptions here() const;
  [[nodiscard]] Assumptions on_skipped(bool group_closed, unsigned offset) const;

  // A macro is defined or undefined here, or would have been in a skipped branch.
  void define(llvm::StringRef name, unsigned file);
  void skip_definition(llvm::StringRef name, const Assumptions& assumed);
  [[nodiscard]] const Assumptions* on_macro(llvm::StringRef name) const;

 private:
  struct Group {
    unsigned file = 0;
    Assumptions assumed;            // with those of the groups around it
    unsigned missing_from = 0;      // the branches before this offset did not need the value
    bool inherits_missing = false;  // from the includer
  };

  Assumptions tested_;
  std::vector<Group> open_;
  Group closed_;
  llvm::DenseMap<llvm::StringRef, Assumptions> macros_;
};

}  // namespace assertcat::cpp
