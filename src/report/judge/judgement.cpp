#include "report/judge/judgement.h"

#include <algorithm>
#include <iterator>

namespace assertcat::report {

void Judgement::append(Judgement other) {
  std::ranges::move(other.properties, std::back_inserter(properties));
  std::ranges::move(other.warnings, std::back_inserter(warnings));
  std::ranges::move(other.notes, std::back_inserter(notes));
  torn_lines += other.torn_lines;
}

}  // namespace assertcat::report
