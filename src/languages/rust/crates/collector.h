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
  // The file is all of the context's scope, which stays unread if the file is not loaded.
  void walk_module(File& file, const ModuleFile& module_file, Context context);
  // These give the calls in what was put off: an unread module, or a function's body.
  [[nodiscard]] static std::vector<Call> read_module(Program& program, const Scope* module);
  [[nodiscard]] static std::vector<Call> read_body(Program& program, const Call& body);
  // For tokens that are not walked.
  void note_named_crates(Tokens tokens, const Context& context);

  [[nodiscard]] std::vector<Call> take_calls() { return std::move(calls_); }

 private:
  struct Item {
    const Context& context;
    const Attributes& attributes;
    const Scope* visible_in;
  };

  [[nodiscard]] static Collector resumed_at(Program& program, const Order& order);
  [[nodiscard]] bool enter_file(File& file, const ModuleFile& module_file, Context& context);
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
  void walk_arguments(const Attributes& attributes, const Context& context);
  void walk_block(const Token& group, Context context, Scope::Type type, StringRef name = {});
  [[nodiscard]] Binding binding(Meaning meaning, const Item& item);
  [[nodiscard]] Order next_order();

  Program& program_;
  Order place_;
  uint64_t count_ = 0;
  std::vector<Call> calls_;
};

}  // namespace assertcat::rust
