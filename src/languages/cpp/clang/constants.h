// Has Sema evaluate the messages that are constants rather than literals.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "languages/cpp/clang/unit.h"

namespace assertcat::cpp {

// A statement that asks for the value of `expression` where it stands.
[[nodiscard]] std::string question_for(size_t number, std::string_view expression);

// By the number of the question. Like the SDK, it takes only constant arrays of char.
[[nodiscard]] std::map<size_t, std::string> answer_questions(std::string_view program, size_t count,
                                                             const Dialect& dialect);

}  // namespace assertcat::cpp
