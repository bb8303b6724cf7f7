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

  LeftOut left_out = LeftOut::kNo;
  std::vector<FilePath> paths;
  bool has_macro_use = false;
  bool has_macro_export = false;

  // `meta` is what stands in the brackets.
  void add(Tokens meta, Cfg& cfg, const Package& package, LeftOut condition = LeftOut::kNo);
};

}  // namespace assertcat::rust
