#include "languages/cpp/clang/conditions.h"

#include <llvm/ADT/STLExtras.h>

namespace assertcat::cpp {

void Assumptions::add(llvm::StringRef name) {
  constexpr size_t kMostNames = 256;  // keeps deeply nested conditions linear
  const auto same = [&](llvm::StringRef known) { return known.data() == name.data(); };
  if (names.size() < kMostNames && llvm::none_of(names, same)) names.push_back(name);
}

void Assumptions::add(const Assumptions& other) {
  if (names.empty()) {
    names = other.names;
  } else {
    for (const llvm::StringRef name : other.names) add(name);
  }
  if (missing_value.empty()) missing_value = other.missing_value;
}

void ConditionTracker::test_unknown(llvm::StringRef name) {
  tested_.add(name);
  test_macro(name);
}

void ConditionTracker::test_missing_value(llvm::StringRef name) {
  tested_.add({.names = {name}, .missing_value = name});
}

void ConditionTracker::test_macro(llvm::StringRef name) {
  if (const Assumptions* assumed = on_macro(name)) tested_.add(*assumed);
}

void ConditionTracker::open_group(unsigned file) {
  Group group{.file = file, .assumed = here()};
  group.inherits_missing = !group.assumed.missing_value.empty() &&
                           (open_.back().file != file || open_.back().inherits_missing);
  open_.push_back(std::move(group));
  add_branch(0);
}

void ConditionTracker::add_branch(unsigned offset) {
  if (!open_.empty()) {
    Group& group = open_.back();
    if (group.assumed.missing_value.empty()) group.missing_from = offset;
    group.assumed.add(tested_);
  }
  tested_ = {};
}

void ConditionTracker::close_group() {
  if (open_.empty()) return;
  closed_ = std::move(open_.back());
  open_.pop_back();
}

void ConditionTracker::leave_file(unsigned file) {
  while (!open_.empty() && open_.back().file == file) open_.pop_back();
}

Assumptions ConditionTracker::here() const {
  return open_.empty() ? Assumptions{} : open_.back().assumed;
}

Assumptions ConditionTracker::on_skipped(bool group_closed, unsigned offset) const {
  const Group& group = group_closed || open_.empty() ? closed_ : open_.back();
  Assumptions assumed = group.assumed;
  if (offset < group.missing_from) assumed.missing_value = {};
  return assumed;
}

void ConditionTracker::define(llvm::StringRef name, unsigned file) {
  if (open_.empty() || open_.back().assumed.empty()) {
    macros_.erase(name);
    return;
  }
  const Group& group = open_.back();
  Assumptions& assumed = macros_[name] = group.assumed;
  // A header that was included under such a condition still means what it says.
  if (group.file != file || group.inherits_missing) assumed.missing_value = {};
}

void ConditionTracker::skip_definition(llvm::StringRef name, const Assumptions& assumed) {
  if (!assumed.empty()) macros_[name].add(assumed);
}

const Assumptions* ConditionTracker::on_macro(llvm::StringRef name) const {
  const auto found = macros_.find(name);
  return found != macros_.end() ? &found->second : nullptr;
}

}  // namespace assertcat::cpp
