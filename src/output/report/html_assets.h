// The style and the script of the HTML report. No text of the user's ever goes into them.
#pragma once

#include <string_view>

namespace assertcat::report {

extern const std::string_view kPageStyle;   // page.css
extern const std::string_view kPageScript;  // page.js

}  // namespace assertcat::report
