#pragma once

#include <string_view>

#include "languages/bytecode/budget.h"
#include "languages/bytecode/recorder.h"
#include "languages/java/java.h"

namespace assertcat::java {

inline constexpr bytecode::Sdk kSdk{kLanguage.spellings, "rawAssert", "an AssertType constant",
                                    "constant"};

// Records a class's uses of the SDK. Throws bytecode::Unreadable.
void scan_class(std::string_view bytes, bytecode::Recorder& recorder, bytecode::Budget& budget);

}  // namespace assertcat::java
