#pragma once

#include <optional>
#include <string>
#include <vector>

#include "languages/rust/cargo/cfg.h"

namespace assertcat::rust {

// What the attributes of one item or statement say, once `cfg_attr` is applied.
struct Attributes {
  struct FilePath {
    std::string path;
    LeftOut left_out = LeftOut::kNo;
  };

  // Of an attribute that a procedural macro may turn into code.
  struct Arguments {
    Tokens tokens;
    LeftOut left_out = LeftOut::kNo;
  };

  LeftOut left_out = LeftOut::kNo;
  std::vector<FilePath> paths;
  std::vector<Arguments> with_calls;
  std::vector<const Token*> used_macros;  // of `#[macro_use(a, b)]`
  bool has_local_inner_macros = false;
  bool has_macro_use = false;
  bool has_macro_export = false;

  // `meta` is what stands in the brackets.
  void add(Tokens meta, Cfg& cfg, const Package& package, LeftOut condition = LeftOut::kNo);
};

}  // namespace assertcat::rust
