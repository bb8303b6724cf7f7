#include "trees/dockerfile/mode.h"

#include <array>

#include <llvm/ADT/StringExtras.h>

namespace assertcat::dockerfile {

std::optional<uint32_t> apply_mode(std::string_view mode, uint32_t permissions, bool is_folder) {
  if (uint32_t octal = 0; llvm::to_integer(mode, octal, 8)) {
    return octal <= 07777 ? std::optional(octal) : std::nullopt;
  }
  for (llvm::StringRef clause : llvm::split(mode, ',')) {
    uint32_t whom = 0;
    for (; clause.find_first_of("ugoa") == 0; clause = clause.drop_front()) {
      constexpr std::array<uint32_t, 4> kClasses = {0700, 0070, 0007, 0777};
      whom |= kClasses[llvm::StringRef("ugoa").find(clause.front())];
    }
    if (clause.find_first_of("+-=") != 0) return std::nullopt;
    while (!clause.empty()) {
      const char sign = clause.front();
      const llvm::StringRef letters = clause.slice(1, clause.find_first_of("+-=", 1));
      clause = clause.drop_front(letters.size() + 1);
      if (letters.find_first_not_of("rwxX") != llvm::StringRef::npos) return std::nullopt;
      const bool executes = letters.contains('x') ||
                            (letters.contains('X') && (is_folder || (permissions & 0111) != 0));
      const uint32_t bits = ((letters.contains('r') ? 0444 : 0) |
                             (letters.contains('w') ? 0222 : 0) | (executes ? 0111 : 0)) &
                            (whom == 0 ? 0755 : whom);
      if (sign == '=') permissions &= whom == 0 ? 0 : ~whom;
      permissions = sign == '-' ? permissions & ~bits : permissions | bits;
    }
  }
  return permissions;
}

void set_mode(const FileTree& files, Entry& entry, std::string_view mode, const Step* step) {
  const auto changed = apply_mode(mode, files.permissions_of(entry), entry.is_folder());
  if (!changed) {
    entry.changes.add({.mode = step});
    return;
  }
  entry.permissions = changed;
  if (llvm::isDigit(mode.front()) && entry.changes.removal == nullptr) entry.changes.mode = nullptr;
}

uint32_t owner_named(std::string_view name) {
  const llvm::StringRef user = llvm::StringRef(name).split(':').first;
  uint32_t number = 0;
  return user.empty() || user == "root" || llvm::to_integer(user, number, 10) ? number
                                                                              : kUnknownOwner;
}

void set_owner(Entry& entry, std::string_view owner, bool sets_group) {
  const auto [user, group] = llvm::StringRef(owner).split(':');
  if (!user.empty()) entry.owner = owner_named(user);
  if (!group.empty() || sets_group) entry.group = owner_named(group.empty() ? user : group);
}

}  // namespace assertcat::dockerfile
