#pragma once

#include <string>

#include <llvm/Support/raw_ostream.h>

#include "output/report/html_excerpt.h"

namespace assertcat::report {

// An excerpt at one place on the page, whose lines can be linked to.
struct HistoryView {
  const TimelineRecord& timeline;
  std::string id;
  Excerpt excerpt;

  // ` href="#..."`, or "" if there is no line to go to.
  [[nodiscard]] std::string href(const Moment& moment) const;

  // The lines, their filter, and what is left out. It opens scrolled to the `focus`, if any.
  void print(llvm::raw_ostream& out, const Moment* focus) const;
};

}  // namespace assertcat::report
