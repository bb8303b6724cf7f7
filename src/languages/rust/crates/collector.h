// Walks tokens, following `mod` into other files. It puts the names that they declare into their
// scopes, and gives back their calls unexpanded.
#pragma once

#include <vector>

#include "languages/rust/crates/attributes.h"
#include "languages/rust/crates/program.h"

namespace assertcat::rust {

class Collector {
 public:
  // `place` is that of the call whose expansion or arguments are walked, if any.
  Collector(Program& program, Order place) : program_(program), place_(std::move(place)) {}

  void walk(Tokens tokens, Context context);
  void walk_file(File& file, const ModuleFile& module_file, Context context);
  // Gives the calls in a folded body, if its words leave a reason to walk it.
  [[nodiscard]] static std::vector<Call> unfold(Program& program, const Call& body);
  // For tokens that are not walked.
  void note_named_crates(Tokens tokens, const Context& context);

  [[nodiscard]] std::vector<Call> take_calls() { return std::move(calls_); }

 private:
  struct Item {
    const Context& context;
    const Attributes& attributes;
    const Scope* visible_in;
  };

  void step(Cursor& cursor, const Context& context, const Attributes& attributes);
  bool take_item(Cursor& cursor, const Item& item);
  void take_path_or_call(Cursor& cursor, const Context& context);
  Tokens take_head(Cursor& cursor, const Context& context);
  void take_function(Cursor& cursor, Context context);
  void take_impl(Cursor& cursor, Context context);
  void take_constant(Cursor& cursor, const Item& item);
  void take_macro(Cursor& cursor, const Item& item);
  void take_module(Cursor& cursor, const Item& item);
  void take_extern_crate(Cursor& cursor, const Item& item);
  void add_module(StringRef name, const Token& body, const Attributes::FilePath& path,
                  const Item& item);
  void add_imports(Tokens tree, Path prefix, const Item& item);
  void add_attribute(Tokens meta, const Context& context, Attributes& attributes);
  void walk_block(const Token& group, Context context, Scope::Type type, StringRef name = {});
  [[nodiscard]] Binding binding(Meaning meaning, const Item& item);
  [[nodiscard]] Order next_order();

  Program& program_;
  Order place_;
  uint32_t count_ = 0;
  std::vector<Call> calls_;
};

}  // namespace assertcat::rust
