// Rust has five spaces beyond ASCII. The word search and the lexer take every such byte for part of
// a word, which keeps them quick, so these spaces are replaced first.
#pragma once

#include <string>

namespace assertcat::rust {

// Each that is outside a literal becomes one ASCII space, so all else keeps its column.
void make_spaces_ascii(std::string& text);

}  // namespace assertcat::rust
