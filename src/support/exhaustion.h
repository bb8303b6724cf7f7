// Libraries abort where the machine runs out of something. Users should get an error instead.
#pragma once

namespace assertcat {

// From now on, a lack of memory or a fatal error in LLVM prints its cause and exits with `status`,
// on whichever thread it happens. A write past the file size limit fails like any other.
void exit_on_exhaustion(int status);

}  // namespace assertcat
