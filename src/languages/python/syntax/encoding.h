#pragma once

#include "source/source_text.h"

namespace assertcat::python {

// A file's text as Python reads it, in UTF-8.
[[nodiscard]] SourceText decode_source(std::string bytes);

}  // namespace assertcat::python
