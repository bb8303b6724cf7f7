// What is collected from a crate: its scopes, the names in them, and its calls.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>

#include "languages/rust/cargo/packages.h"
#include "languages/rust/syntax/tokens.h"

namespace assertcat::rust {

struct Scope;

struct Crate {
  struct Link {
    const Dependency* dependency = nullptr;  // null for the library of the same package
    Crate* crate = nullptr;                  // null if it is not read
    LeftOut named = LeftOut::kNotLinked;     // rustc links only what the code names
  };

  uint32_t number = 0;
  const Package* package = nullptr;
  std::string name;
  Scope* root = nullptr;
  LeftOut left_out = LeftOut::kNotLinked;
  bool is_stray = false;  // no Cargo.toml names its root
  llvm::StringMap<Link> links;
  std::vector<Scope*> lazy_modules;          // those that were unread at first
  std::map<const void*, size_t> times_read;  // of each file
};

// A place in the text of a crate once it is expanded: that of the outermost call, then the place
// in its expansion, and so on.
using Order = llvm::SmallVector<uint64_t, 2>;

struct Path {
  llvm::SmallVector<const Token*, 2> segments;
  bool is_absolute = false;

  [[nodiscard]] StringRef last() const { return segments.back()->text(); }
};

// Paths are as rustc spells them, with any link or `..` in them.
struct ModuleFile {
  std::string path;
  std::string folder;      // of the files of child modules
  bool is_inline = false;  // inside a `mod name { }` of that file
  size_t depth = 0;
};

// The call that the user wrote, from which expansions lead to here.
struct Origin {
  StringRef text;
  StringRef name;
};

struct Context {
  Scope* scope = nullptr;
  const ModuleFile* file = nullptr;
  LeftOut left_out = LeftOut::kNo;
  StringRef function;
  StringRef class_name;
  Origin origin;
  Tokens written_function;  // the outermost one around it, unless a macro holds that
};

struct Place {
  Context context;
  Order order;
};

// Of a macro, or of what may be a function of the SDK. A function's body stands for the calls in
// it: it is the `arguments`, and there is no path.
struct Call {
  Context context;
  Path path;
  const Token* arguments = nullptr;  // null where a function is only named
  Order order;
  bool is_macro = true;
  bool is_written = false;  // it is its own origin
};

enum class Namespace { kMacro, kValue, kType };

// One thing that a path may stand for. There are several where `cfg` chooses.
struct Meaning {
  enum class Type {
    kModule,  // or a type with constants
    kMacro,   // macro_rules
    kConstant,
    kProcedural,  // a procedural macro that asserts
    kSdk,
    kExternal,  // in a crate that is not read
    kUnknown,   // perhaps in the prelude
  };

  Type type = Type::kUnknown;
  StringRef name;
  Scope* scope = nullptr;  // the module, or where the macro or constant is defined
  Tokens tokens;           // a macro's rules, or a constant's value
  LeftOut left_out = LeftOut::kNo;
  const Place* place = nullptr;  // of a constant
  bool has_local_inner_macros = false;
};

using Meanings = llvm::SmallVector<Meaning, 1>;

struct Binding {
  Meaning meaning;  // of an import, only `left_out`
  Path import;
  Order order;
  const Scope* visible_in = nullptr;  // null for everywhere
  bool is_being_resolved = false;
};

struct Scope {
  enum class Type { kModule, kBlock, kImpl };

  Type type = Type::kBlock;
  Scope* parent = nullptr;
  Crate* crate = nullptr;
  StringRef name;
  LeftOut left_out = LeftOut::kNo;
  bool passes_macros_up = false;  // #[macro_use]
  bool is_unread = false;         // none of its names is bound yet

  [[nodiscard]] Scope* module() { return type == Type::kModule ? this : parent->module(); }
};

// Steps over `a::b::c`. It has no segments if none starts here.
[[nodiscard]] Path take_path(Cursor& cursor);

// A written call is its own origin. `start` is its first token, and `marker` its `!` or its name.
[[nodiscard]] Call make_call(const Context& context, Path path, const Token& start,
                             const Token& marker, const Token* arguments);

}  // namespace assertcat::rust
