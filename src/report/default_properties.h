// The properties that the platform adds to every test, judged from what runs recorded.
#pragma once

#include "report/report.h"

namespace assertcat::report {

// Adds properties and notes for `report.runs`, taken together as shards of one test.
void add_default_properties(Report& report);

}  // namespace assertcat::report
