#include "cpp/doubts.h"

#include <llvm/ADT/STLExtras.h>

namespace assertcat::cpp {

void Doubt::add(llvm::StringRef name) {
  constexpr size_t kMostNames = 256;  // keeps deeply nested conditions linear
  const auto same = [&](llvm::StringRef known) { return known.data() == name.data(); };
  if (names.size() < kMostNames && llvm::none_of(names, same)) names.push_back(name);
}

void Doubt::add(const Doubt& other) {
  if (names.empty()) {
    names = other.names;
  } else {
    for (const llvm::StringRef name : other.names) add(name);
  }
  if (missing_value.empty()) missing_value = other.missing_value;
}

void Doubts::test_unknown(llvm::StringRef name) {
  tested_.add(name);
  test_macro(name);
}

void Doubts::test_missing_value(llvm::StringRef name) {
  tested_.add({.names = {name}, .missing_value = name});
}

void Doubts::test_macro(llvm::StringRef name) {
  if (const Doubt* doubt = on_macro(name)) tested_.add(*doubt);
}

void Doubts::open_group(unsigned file) {
  Group group{.file = file, .doubt = here()};
  group.inherits_missing = !group.doubt.missing_value.empty() &&
                           (open_.back().file != file || open_.back().inherits_missing);
  open_.push_back(std::move(group));
  add_branch(0);
}

void Doubts::add_branch(unsigned offset) {
  if (!open_.empty()) {
    Group& group = open_.back();
    if (group.doubt.missing_value.empty()) group.missing_from = offset;
    group.doubt.add(tested_);
  }
  tested_ = {};
}

void Doubts::close_group() {
  if (open_.empty()) return;
  closed_ = std::move(open_.back());
  open_.pop_back();
}

void Doubts::leave_file(unsigned file) {
  while (!open_.empty() && open_.back().file == file) open_.pop_back();
}

Doubt Doubts::here() const { return open_.empty() ? Doubt{} : open_.back().doubt; }

Doubt Doubts::on_skipped(bool group_closed, unsigned offset) const {
  const Group& group = group_closed || open_.empty() ? closed_ : open_.back();
  Doubt doubt = group.doubt;
  if (offset < group.missing_from) doubt.missing_value = {};
  return doubt;
}

void Doubts::define(llvm::StringRef name, unsigned file) {
  if (open_.empty() || open_.back().doubt.empty()) {
    macros_.erase(name);
    return;
  }
  const Group& group = open_.back();
  Doubt& doubt = macros_[name] = group.doubt;
  // A header that was included under doubt still means what it says.
  if (group.file != file || group.inherits_missing) doubt.missing_value = {};
}

void Doubts::skip_definition(llvm::StringRef name, const Doubt& doubt) {
  if (!doubt.empty()) macros_[name].add(doubt);
}

const Doubt* Doubts::on_macro(llvm::StringRef name) const {
  const auto found = macros_.find(name);
  return found != macros_.end() ? &found->second : nullptr;
}

}  // namespace assertcat::cpp
