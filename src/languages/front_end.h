// What a language gives the rest of the program. Nothing outside this folder asks for one by name.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/catalog.h"
#include "support/workers.h"
#include "trees/file_system.h"

namespace assertcat {

// A wrapper that cannot be read, such as a procedural macro, as the user describes it.
struct DescribedWrapper {
  std::string name;
  const Assertion* assertion = nullptr;  // that it makes
  size_t message = 0;                    // the position of that argument, from 0
  std::string format;                    // of the message that is declared
};

// How the user builds the code. Each front end takes what concerns it.
struct BuildOptions {
  // -p: a compile_commands.json or its folder, on the host. Its flags decide.
  std::string compile_commands;
  std::vector<std::string> include_folders;  // -I, absolute in the scanned tree
  std::vector<std::string> defines;          // -D
  std::vector<std::string> undefines;        // -U
  std::string standard;                      // --std; empty for the default, c++20
  std::vector<std::string> tags;             // --tags
  std::vector<std::string> features;         // --features
  std::vector<std::string> cfgs;             // --cfg
  std::vector<DescribedWrapper> wrappers;
};

// It starts a comment that is meant for us, as in `assertcat: ignore[rule]`.
inline constexpr std::string_view kCommentMark = "assertcat:";

// What a front end is to read.
struct Sources {
  const FileSystem& files;
  std::span<const SourceFile> own;     // the walk selected these for its language
  std::span<const SourceFile> others;  // of no language, such as build files
  std::string catalog;                 // its real path
  // Of a file or folder, by its reported path or its real one. May be empty.
  std::function<bool(std::string_view)> is_excluded;
  // Of a file that another scan judges, by its real path. Its calls may be left unresolved, to save
  // time. May be empty, and may wait for that scan's plans.
  std::function<bool(const std::string&)> is_judged_elsewhere;
  BuildOptions build;
  Shortcuts shortcuts = Shortcuts::kOn;
};

struct Language {
  enum class Form {
    kInterpreted,  // a file imports those beside it, and is shipped as it is
    kBuilt,        // which parts count depends on the build's options
    kCompiled,     // we read the binary that is shipped
  };
  // Who tells the platform of the assertions.
  enum class Declarer {
    kPlatform,      // which reads the catalog folder
    kProgram,       // when it starts
    kInstrumentor,  // the platform's, if the build runs it
  };

  std::string_view name;     // as in JSON: "cpp"
  std::string_view title;    // as in prose: "C++"
  std::string_view endings;  // of its files, between spaces; one in lower case stands for any case
  // Judges a file with no such ending by its start. Null where only the ending tells.
  bool (*is_script)(std::string_view head) = nullptr;
  Form form;
  Declarer declarer;
  Spellings spellings;
  // The platform's tool that Site::platform_miss speaks of; empty where none is compared.
  std::string_view platform_tool;
  // What to do about an unresolved call whose reason does not say.
  std::string_view advice = "use a constant message, and put the values that vary into the details";
  // Never prints, exits or runs what it reads: a fault in one file is an observation. Throws Error
  // only for an option that cannot be used. Null where the language is only known by name.
  Catalog (*extract)(const Sources& sources, const Workers& workers) = nullptr;

  [[nodiscard]] bool is_read() const { return extract != nullptr; }
};

}  // namespace assertcat
