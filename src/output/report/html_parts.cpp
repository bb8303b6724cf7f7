#include "output/report/html_parts.h"

#include <fmt/core.h>

#include "output/report/wording.h"

namespace assertcat::report {

std::string user_text(std::string_view text) { return "<bdi>" + markup_lines(text) + "</bdi>"; }

std::string copyable(std::string_view command) {
  return fmt::format(R"(<div class="copy"><code>{}</code> )"
                     R"(<button class="scripted" aria-live="polite">Copy command</button></div>)",
                     markup_lines(command));
}

}  // namespace assertcat::report
