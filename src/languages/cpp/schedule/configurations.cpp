#include "languages/cpp/schedule/configurations.h"

namespace assertcat::cpp {

const Configuration& Configurations::of(const Command* command, ReadAs language,
                                        std::span<const MacroFlag> switches) {
  Flags flags = command != nullptr ? command->flags : Flags{};
  llvm::append_range(flags.macros, switches);
  llvm::append_range(flags.macros, own_.macros);
  flags.folders.insert(flags.folders.begin(), own_.folders.begin(), own_.folders.end());
  flags.dialect.set_language(language);
  if (has_own_standard_ && own_.dialect.language() == language)
    flags.dialect.standard = own_.dialect.standard;

  const auto [entry, is_new] = configurations_.try_emplace({flags, command != nullptr});
  if (!is_new) return entry->second;
  std::shared_ptr<const Dialect>& dialect = dialects_[flags.dialect];
  if (!dialect) dialect = make_dialect(flags.dialect, project_);
  return entry->second = {flags, project_.search().path_for(flags, command != nullptr), dialect};
}

}  // namespace assertcat::cpp
