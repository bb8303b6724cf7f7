#pragma once

#include "languages/go/program/program.h"

namespace assertcat::go {

// Goes from each call of the SDK outwards, through every use of each wrapper, until the message
// is known.
void find_sites(Program& program, const Spellings& spellings, const Workers& workers,
                Catalog& catalog);

}  // namespace assertcat::go
