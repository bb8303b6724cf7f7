#pragma once

#include <cstdint>
#include <string>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "trees/descriptor.h"

namespace assertcat::run {

// In a timeline's folder.
inline constexpr const char* kDataFolder = "data";
inline constexpr const char* kScratchFolder = "scratch";

// `stem`, or else the first of `stem`-2, `stem`-3 and so on that does not exist.
[[nodiscard]] std::string unused_path(const std::string& stem);

// The folder of a run, locked against other runs. Everything throws Error.
class RunFolder {
 public:
  // Takes a new or empty folder, or clears one of what an earlier run listed as its own. Refuses
  // any other, and deletes nothing then. An earlier run that `is_worth_keeping` is moved aside.
  explicit RunFolder(const std::string& path, llvm::function_ref<bool()> is_worth_keeping = {});

  [[nodiscard]] const std::string& path() const { return path_; }          // absolute
  [[nodiscard]] const std::string& kept_run() const { return kept_run_; }  // where, or ""
  [[nodiscard]] std::string manifest() const;
  [[nodiscard]] std::string timeline(uint64_t number) const;
  [[nodiscard]] static std::string page_in(const std::string& folder);

  // Of a timeline that has ended: all of it, or the files of its services and commands.
  void remove_timeline(uint64_t number) const;
  void remove_data(uint64_t number) const;

  // Lists what this run made, which the next one may delete.
  void seal() const;

 private:
  void lock();
  void clear_earlier_run() const;

  std::string path_;
  std::string kept_run_;
  Descriptor lock_;
};

}  // namespace assertcat::run
