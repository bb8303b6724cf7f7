#pragma once

#include <string_view>

#include "bytecode/budget.h"
#include "bytecode/recorder.h"

namespace assertcat::java {

// Records a class's uses of the SDK. Throws bytecode::Unreadable.
void scan_class(std::string_view bytes, bytecode::Recorder& recorder, bytecode::Budget& budget);

}  // namespace assertcat::java
