#include "languages/rust/crates/attributes.h"

#include "languages/rust/crates/crate.h"
#include "languages/rust/syntax/literals.h"

namespace assertcat::rust {

void Attributes::add(Tokens meta, Cfg& cfg, const Package& package, LeftOut condition) {
  Cursor cursor(meta);
  const Path path = take_path(cursor);
  if (path.segments.empty()) return;
  const Token& name = *path.segments.back();
  const Tokens arguments = cursor.peek().inside();
  const bool may_apply = may_be_on(condition);
  const auto restrict_to = [&](LeftOut where) {
    if (!may_apply || where == LeftOut::kNo) return;
    left_out = both(left_out, condition == LeftOut::kNo ? where : LeftOut::kCfgUnknown);
  };
  if (name.is("cfg")) {
    restrict_to(cfg.where(arguments, package));
  } else if (name.is_any({"test", "bench", "rstest", "test_case"})) {
    restrict_to(cfg.of_tests());
  } else if (name.is("cfg_attr")) {
    Cursor inner(arguments);
    const LeftOut where = both(condition, cfg.where(inner.take_until(","), package));
    while (!inner.done()) add(inner.take_until(","), cfg, package, where);
  } else if (name.is("path") && cursor.take("=")) {
    if (const auto text = string_value(cursor.rest())) paths.push_back({*text, condition});
  } else if (may_apply && name.is("macro_use")) {
    has_macro_use |= arguments.empty();
    for (const Token& each : arguments) {
      if (each.is_word()) used_macros.push_back(&each);
    }
  } else if (may_apply && name.is("macro_export")) {
    has_macro_export = true;
    has_local_inner_macros = Cursor(arguments).take("local_inner_macros");
  }
  if (!name.is_any({"cfg_attr", "doc"}) &&
      llvm::any_of(arguments, [](const Token& token) { return token.is("!"); })) {
    with_calls.push_back({arguments, condition});
  }
}

}  // namespace assertcat::rust
