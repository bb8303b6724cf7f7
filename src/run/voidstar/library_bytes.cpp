#include "run/voidstar/voidstar.h"

// The build gives the path of what it made of libvoidstar.c.
asm(".pushsection .rodata\n"
    "assertcat_voidstar_begin: .incbin \"" VOIDSTAR_BUILT
    "\"\n"
    "assertcat_voidstar_end: .popsection");
extern "C" const char assertcat_voidstar_begin[], assertcat_voidstar_end[];

namespace assertcat::run {

std::string_view voidstar_library() { return {assertcat_voidstar_begin, assertcat_voidstar_end}; }

}  // namespace assertcat::run
