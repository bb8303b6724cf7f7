#pragma once

#include <string>

namespace assertcat {

// Excuses a property for never being reached, or never being true. It excuses no violation.
struct Waiver {
  std::string message;
  std::string reason;
};

}  // namespace assertcat
