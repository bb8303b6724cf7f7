#pragma once

#include <stdexcept>

namespace assertcat {

// Stops the job: the program prints the text and exits 2. The text names the path and the cause.
// A fault in one scanned file is no Error but a Problem, and the scan goes on.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace assertcat
