#pragma once

#include "languages/bytecode/budget.h"
#include "languages/bytecode/code.h"
#include "languages/java/class_file.h"

namespace assertcat::java {

// Translates a method's instructions (JVMS 6). A long or a double takes two slots. Callees, texts,
// fields and what is mentioned (a class, a method handle, a dynamic call site) are indexes in the
// pool. Throws bytecode::Unreadable.
[[nodiscard]] bytecode::Code lower(const ConstantPool& pool, const MethodBody& body,
                                   bytecode::Budget& budget);

}  // namespace assertcat::java
