// Finds the file that an #include names: as a compiler would where the flags say enough, and by its
// likeliest place in the project where they do not. Any thread may call.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include "languages/cpp/files/files.h"
#include "languages/cpp/flags/flags.h"
#include "languages/cpp/index/include_graph.h"

namespace assertcat::cpp {

struct HeaderName {
  std::string_view name;
  bool angled = false;

  HeaderName(std::string_view header, bool in_angles) : name(header), angled(in_angles) {}
  // From Directive::header().
  explicit HeaderName(std::string_view opened) : name(opened.substr(1)), angled(opened[0] == '<') {}
};

struct SearchPath {
  std::vector<Folder*> folders;
  size_t first_angled = 0;
  size_t first_default = 0;  // from here on, the folders that no flag names
  bool from_build = false;   // so the default folders come before any guess
};

// The folders of every command, of which there may be thousands.
struct AnyPath {
  llvm::StringMap<std::vector<Folder*>> by_entry;  // those that hold a file or folder of this name
  std::vector<Folder*> unlisted;
  // Of each source that only its own commands read, since nothing includes it.
  llvm::DenseMap<const File*, std::vector<Folder*>> of_source;
};

struct FoundHeader {
  const File* file = nullptr;
  size_t next_folder = 0;  // where its #include_next starts
};

class HeaderSearch {
 public:
  // `graph` may still be growing, if not while a search is under way.
  HeaderSearch(Files& files, const IncludeGraph& graph);

  [[nodiscard]] SearchPath path_for(const Flags& flags, bool from_build) const;
  // Its `of_source` is empty.
  [[nodiscard]] AnyPath index(const SearchPath& path) const;

  [[nodiscard]] FoundHeader find(HeaderName header, const File& includer, const SearchPath& path,
                                 size_t first_folder = 0) const;
  // Adds each file that find() may give with some part of `path`, and the flags' folders that hold
  // one.
  void find_all(HeaderName header, const File& includer, const AnyPath& path,
                std::vector<const File*>& found,
                std::vector<const Folder*>* holders = nullptr) const;

 private:
  [[nodiscard]] const File* beside(HeaderName header, const File& includer) const;
  [[nodiscard]] const File* guess(HeaderName header, const File& includer) const;
  [[nodiscard]] const File* nearest_source(std::string_view name, const File& includer) const;
  [[nodiscard]] std::optional<const File*> best_among(std::span<const File* const> sources,
                                                      std::string_view name,
                                                      const File& includer) const;
  [[nodiscard]] const File* in_folders_above(std::string_view name, const File& includer) const;

  Files& files_;
  const IncludeGraph& graph_;
  std::vector<Folder*> default_folders_;
};

}  // namespace assertcat::cpp
