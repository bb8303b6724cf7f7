// Gives back the names that the user wrote, from those that the compiler made.
#pragma once

#include <string>
#include <string_view>

#include "languages/java/class_file.h"

namespace assertcat::java {

// "Vault" for shop/Bank$Vault. An anonymous class takes the name of the class around it.
[[nodiscard]] std::string written_class_name(const ClassFile& file);

// "shop/Bank.java", or "" if the class was compiled without it.
[[nodiscard]] std::string source_path(const ClassFile& file);

// A constructor takes the name of its class, and a static initializer has none.
[[nodiscard]] std::string written_method_name(std::string_view name, std::string_view class_name);

// True for the method that holds a lambda's body.
[[nodiscard]] bool is_lambda(const ClassFile& file, const Method& method);

}  // namespace assertcat::java
