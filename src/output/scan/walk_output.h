#pragma once

#include <span>
#include <string>

#include "support/terminal.h"
#include "walk/walk.h"

namespace assertcat {

struct NamedWalk {
  std::string image;  // empty unless several images are walked together
  std::string given;  // the catalog as the user named it
  Walk walk;
};

// A tree that shows each link, its target, and why an entry was ignored.
void print_walk_tree(const Terminal& out, const NamedWalk& walked);

void print_walk_json(llvm::raw_ostream& out, std::span<const NamedWalk> walks);

}  // namespace assertcat
