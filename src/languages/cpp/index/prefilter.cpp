#include "languages/cpp/index/prefilter.h"

#include <algorithm>
#include <set>

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/xxhash.h>

#include "languages/cpp/text/raw_lexer.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::cpp {
namespace {

enum class Mention { kNone, kCommonName, kSdkName };

struct Searched {
  const File* file = nullptr;
  std::string headers;  // a line each, as Directive::header() gives them
  Mention mention = Mention::kNone;
  std::string definitions;  // of a system header
};

bool opens_call(std::string_view text, size_t offset) {
  offset = text.find_first_not_of(" \t\n", offset);
  return offset != std::string_view::npos && text[offset] == '(';
}

// Each of the SDK's names holds one of these, and memchr finds a capital in it fastest.
constexpr auto kStems = std::to_array<std::string_view>({"WAYS", "METIMES", "HABLE"});

Mention find_mention(std::string_view text) {
  Mention mention = Mention::kNone;
  for (const std::string_view stem : kStems) {
    for (size_t at = text.find(stem); at != std::string_view::npos; at = text.find(stem, at)) {
      size_t start = at;
      while (start > 0 && is_word_character(text[start - 1])) --start;
      while (at < text.size() && is_word_character(text[at])) ++at;
      const std::string_view word = text.substr(start, at - start);
      if (assertion_named(word) == nullptr || !opens_call(text, at)) continue;
      if (!is_common_name(word)) return Mention::kSdkName;
      mention = Mention::kCommonName;
    }
  }
  // As in `import <antithesis_sdk.h>;`.
  return mention == Mention::kCommonName && names_sdk_header(text) ? Mention::kSdkName : mention;
}

// Of `#define HOOKS "hooks.h"`, which some file may include by that name.
std::string_view header_named_by(Directive definition) {
  const size_t open = definition.rest.find_first_of("\"<");
  if (open == std::string_view::npos) return {};
  definition.rest.remove_prefix(open);
  const std::string_view header = definition.header();
  const bool is_path = header.find_first_of(" \n") == std::string_view::npos;
  return is_path && extension_of(header).starts_with(".h") ? header : "";
}

bool is_installed_c(const File& file) {
  return is_c_name(file.path) &&
         (contains(file.path, "-packages/") || contains(file.path, "node_modules/"));
}

// A header keeps its private macros under whatever name it is vendored.
std::optional<Sdk> sdk_that_defines(const Directive& definition) {
  if (definition.rest.starts_with(" ANTITHESIS_NUMERIC_ASSERT_RAW(")) return Sdk::kCpp;
  if (definition.rest.starts_with(" ANTITHESIS__CATALOG_RECORD(")) return Sdk::kC;
  return std::nullopt;
}

// The compiler's and its standard library's headers include no other library's.
bool is_of_compiler(std::string_view real_path) {
  return is_in_distribution(real_path) &&
         (contains(real_path, "/c++/") || real_path.starts_with("/usr/lib/"));
}

// Nor do these, of the C library and the kernel.
bool is_private_to_c_library(llvm::StringRef header) {
  return llvm::any_of(std::array{"<bits/", "<gnu/", "<linux/", "<asm/", "<asm-generic/"},
                      [&](const char* start) { return header.starts_with(start); });
}

void search_bytes(const Files& files, Searched& searched, IncludeNode& node) {
  const File& file = *searched.file;
  const SourceText source = files.read(file);
  std::optional<Sdk> sdk = sdk_with_header(file.real_path);
  for_each_hash_line(source.text, [&](const Directive& directive) {
    if (directive.includes()) {
      const std::string_view header = directive.header();
      if (header.empty()) node.irregular = true;
      if (!header.empty() && sdk_with_header(header.substr(1))) node.names_sdk = true;
      if (header.size() > 1) searched.headers.append(header).push_back('\n');
    } else if (directive.keyword == "define") {
      if (!sdk) sdk = sdk_that_defines(directive);
      if (contains(directive.rest, "antithesis_sdk")) node.names_sdk = true;
      if (node.system) searched.definitions.append("#define").append(directive.rest) += '\n';
      const std::string_view header = header_named_by(directive);
      if (!header.empty()) searched.headers.append(header).push_back('\n');
    }
  });
  node.is_sdk = sdk.has_value();
  node.reaches_c_sdk = sdk == Sdk::kC;
  if (node.is_sdk) return;
  if (!node.system) node.hash = llvm::xxh3_64bits(source.text);
  searched.mention = find_mention(source.text);
}

class Prefilter {
 public:
  Prefilter(Files& files, const Workers& workers) : files_(files), workers_(workers) {
    graph_.grow(files.count());
    for (const Sdk sdk : {Sdk::kCpp, Sdk::kC}) {
      graph_.edit(files.sdk(sdk)) = {
          .is_sdk = true, .reaches_sdk = true, .reaches_c_sdk = sdk == Sdk::kC};
      enlisted_.insert(&files.sdk(sdk));
    }
    for (const File* header : files.built_in_headers()) {
      graph_.edit(*header).system = true;
      enlisted_.insert(header);
    }
  }

  Prefiltered run(std::span<const Command> commands, const Flags& common) {
    gather_folders(commands, common);
    for (const File* source : files_.sources()) {
      if (is_installed_c(*source)) {
        graph_.edit(*source).system = true;
      } else {
        enlist(*source);
      }
    }
    for (const Command& command : commands) enlist(*command.file);
    search_enlisted(0, commands);
    // The C sources that packages ship count only where the C SDK is in sight.
    result_.uses_c_sdk = llvm::any_of(searched_, [&](const Searched& each) {
      return llvm::is_contained(graph_[*each.file].includes, &files_.sdk(Sdk::kC));
    });
    if (result_.uses_c_sdk) {
      const size_t done = searched_.size();
      for (const File* source : files_.sources()) enlist(*source);
      search_enlisted(done, commands);
    }
    spread_reach();
    return conclude();
  }

 private:
  void search_enlisted(size_t done, std::span<const Command> commands) {
    while (done < searched_.size()) {
      const std::span<Searched> batch = std::span(searched_).subspan(done);
      workers_.for_each("Reading C++", batch.size(), [&](size_t item, unsigned) {
        search_bytes(files_, batch[item], graph_.edit(*batch[item].file));
      });
      workers_.for_each("Finding C++ headers", batch.size(),
                        [&](size_t item, unsigned) { link(batch[item]); });
      if (done == 0) link_forced_includes(commands);
      graph_.grow(files_.count());
      for (const size_t end = searched_.size(); done < end; ++done) {
        for (const File* header : graph_[*searched_[done].file].includes) {
          enlist(*header);
          // Its includer's flags count for it too.
          if (result_.any_path.of_source.erase(header)) searched_.push_back({header});
        }
      }
    }
  }

  void gather_folders(std::span<const Command> commands, const Flags& common) {
    std::set<std::string> own(common.folders.begin(), common.folders.end());
    std::set<std::string> system;
    for (const Command& command : commands) {
      own.insert(command.flags.quote_folders.begin(), command.flags.quote_folders.end());
      own.insert(command.flags.folders.begin(), command.flags.folders.end());
      system.insert(command.flags.system_folders.begin(), command.flags.system_folders.end());
    }
    Flags all{.folders = {own.begin(), own.end()}};
    const auto note_paths = [](const SearchPath& path, size_t count, llvm::StringSet<>& paths) {
      for (const Folder* folder : std::span(path.folders).first(count))
        paths.insert(folder->real_path);
    };
    const SearchPath own_path = search_.path_for(all, false);
    note_paths(own_path, own_path.first_default, own_folders_);
    all.system_folders = {system.begin(), system.end()};
    const SearchPath whole_path = search_.path_for(all, false);
    note_paths(whole_path, whole_path.folders.size(), searched_folders_);
    result_.any_path = search_.index(whole_path);
    for (const Command& command : commands) {
      for (const Flags* flags : {&common, &command.flags}) {
        const SearchPath path = search_.path_for(*flags, false);
        llvm::append_range(result_.any_path.of_source[command.file],
                           std::span(path.folders).first(path.first_default));
      }
    }
  }

  [[nodiscard]] bool is_system(const File& file) const {
    const auto lies_in = [&](const llvm::StringSet<>& folders) {
      for (std::string_view path = file.real_path; path.size() > 1;) {
        path = parent_of(path);
        if (!path.empty() && folders.contains(path)) return true;
      }
      return false;
    };
    const bool installed =
        is_in_distribution(file.real_path) || is_within(file.real_path, "/usr/local/include");
    if (file.in_catalog && (!installed || is_in_distribution(files_.catalog()))) return false;
    return !lies_in(own_folders_) && (installed || lies_in(searched_folders_));
  }

  void enlist(const File& file) {
    if (!enlisted_.insert(&file).second) return;
    graph_.edit(file) = {.searched = true, .system = is_system(file)};
    searched_.push_back({&file});
  }

  void link(Searched& searched) {
    const File& file = *searched.file;
    IncludeNode& node = graph_.edit(file);
    const std::string headers = std::move(searched.headers);
    if (node.is_sdk) {
      node.includes = {&files_.sdk(node.sdk())};
      return;
    }
    if (node.system && is_of_compiler(file.real_path)) return;
    for (const llvm::StringRef header : llvm::split(headers, '\n')) {
      if (header.empty() || (node.system && is_private_to_c_library(header))) continue;
      search_.find_all(HeaderName(header), file, result_.any_path, node.includes);
    }
    node.irregular |= std::ranges::any_of(
        node.includes, [&](const File* header) { return header == &file || header->special; });
  }

  void link_forced_includes(std::span<const Command> commands) {
    for (const Command& command : commands) {
      for (const std::string& name : command.flags.forced_includes) {
        search_.find_all({name, true}, *command.file, result_.any_path,
                         graph_.edit(*command.file).includes);
      }
      for (const MacroFlag& macro : command.flags.macros) {
        if (names_sdk_header(macro.text)) graph_.edit(*command.file).names_sdk = true;
      }
    }
  }

  // What leads to an SDK is read as the project's own.
  void spread_reach() {
    std::vector<std::vector<const File*>> includers(files_.count());
    std::vector<const File*> users;
    for (const Searched& each : searched_) {
      if (graph_[*each.file].names_sdk) users.push_back(each.file);
      for (const File* header : graph_[*each.file].includes)
        includers[header->id].push_back(each.file);
    }
    const auto spread = [&](bool IncludeNode::* reaches, std::vector<const File*> pending) {
      llvm::DenseSet<const File*> passed;
      while (!pending.empty()) {
        const File* file = pending.back();
        pending.pop_back();
        if (!passed.insert(file).second) continue;
        graph_.edit(*file).*reaches = true;
        graph_.edit(*file).system = false;
        llvm::append_range(pending, includers[file->id]);
      }
    };
    llvm::append_values(users, &files_.sdk(Sdk::kCpp), &files_.sdk(Sdk::kC));
    spread(&IncludeNode::reaches_sdk, std::move(users));
    spread(&IncludeNode::reaches_c_sdk, {&files_.sdk(Sdk::kC)});
  }

  Prefiltered conclude() {
    bool used = false;
    for (auto& [file, headers, mention, definitions] : searched_) {
      if (graph_[*file].system)
        result_.system_headers.push_back(
            {file, std::move(definitions), mention == Mention::kSdkName});
      if (graph_[*file].is_sdk || graph_[*file].system) continue;
      used |= graph_[*file].reaches_sdk || mention == Mention::kSdkName;
      if (graph_[*file].reaches_sdk || mention != Mention::kNone) {
        result_.candidates.push_back(file);
      }
    }
    if (!used) result_.candidates.clear();
    return std::move(result_);
  }

  Files& files_;
  const Workers& workers_;
  llvm::StringSet<> own_folders_;
  llvm::StringSet<> searched_folders_;
  std::vector<Searched> searched_;
  llvm::DenseSet<const File*> enlisted_;
  Prefiltered result_;
  IncludeGraph& graph_ = result_.graph;
  const HeaderSearch search_{files_, graph_};
};

}  // namespace

Prefiltered prefilter(Files& files, std::span<const Command> commands, const Flags& common,
                      const Workers& workers) {
  return Prefilter(files, workers).run(commands, common);
}

bool seems_to_call(std::string_view text, llvm::function_ref<bool(std::string_view)> accept) {
  for (size_t open = text.find('('); open != std::string_view::npos;
       open = text.find('(', open + 1)) {
    const size_t end = text.substr(0, open).find_last_not_of(" \t\n") + 1;
    size_t start = end;
    while (start > 0 && is_word_character(text[start - 1])) --start;
    if (accept(text.substr(start, end - start))) return true;
  }
  return false;
}

}  // namespace assertcat::cpp
