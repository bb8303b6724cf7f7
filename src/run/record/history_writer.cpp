#include "run/record/history_writer.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include "report/log/history.h"
#include "run/system.h"
#include "trees/path.h"

namespace assertcat::run {
namespace {

using report::HistoryEntry;
using report::Span;
using Type = HistoryEntry::Type;

// An event, or a block of output.
struct Item {
  Seconds time = 0;
  const Span* source = nullptr;
  Type type = Type::kOutput;
  std::string text;
  const Output::Block* block = nullptr;

  bool operator<(const Item& other) const { return time < other.time; }
};

Item beginning_of(const Span& span) {
  if (span.is_fault()) {
    return {span.start, &span, Type::kFault,
            fmt::format("{}, for {:.3f} s", span.fault_text(), span.end - span.start)};
  }
  switch (span.type) {
    case Span::Type::kQuiet:
      return {span.start, &span, Type::kQuiet, "faults are stopped on request"};
    case Span::Type::kWaiting:
      return {span.start, &span, Type::kWaiting, "for the services"};
    default:
      return {span.start, &span, Type::kStart};
  }
}

Item end_of(const Span& span) {
  if (span.is_fault()) return {span.end, &span, Type::kHealed, "no longer: " + span.fault_text()};
  switch (span.type) {
    case Span::Type::kQuiet:
      return {span.end, &span, Type::kQuietOver, "the quiet period is over"};
    case Span::Type::kWaiting:
      return {span.end, &span, Type::kReady, "the wait is over"};
    default:
      return {span.end, &span, Type::kExit, span.ending()};
  }
}

// Of items at one time, a start comes first, then output, then hits, then an exit.
std::multiset<Item> items_of(const report::TimelineRecord& record,
                             std::span<const Output* const> outputs) {
  const auto source = [&](ProcessId id) {
    return id < record.spans.size() ? &record.spans[id] : nullptr;
  };
  std::multiset<Item> items;
  for (const Span& span : record.spans) items.insert(beginning_of(span));
  const auto add_blocks = [&](const std::deque<Output::Block>& blocks) {
    for (const Output::Block& block : blocks) {
      items.insert({.time = block.time, .source = source(block.process), .block = &block});
    }
  };
  for (const Output* output : outputs) {
    add_blocks(output->start());
    if (const Output::Gap& gap = output->gap(); gap.bytes > 0) {
      items.insert({gap.time, source(gap.process), Type::kOmitted, gap.text()});
    }
    add_blocks(output->end());
  }
  for (const report::Hit& hit : record.hits) {
    items.insert({hit.time, source(hit.span), hit.type, hit.text});
  }
  for (const Span& span : record.spans) items.insert(end_of(span));
  return items;
}

size_t source_width_of(const report::TimelineRecord& record) {
  constexpr size_t kMaxWidth = 40;
  size_t width = 0;
  for (const Span& span : record.spans) {
    width = std::max(width, span.name.size() + 1 + std::to_string(span.number).size());
  }
  return std::min(width, kMaxWidth);
}

}  // namespace

void write_history(const report::TimelineRecord& record, std::span<const Output* const> outputs) {
  constexpr size_t kWriteBytes = size_t{256} << 10;
  const Descriptor file = open_to_append(join_path(record.folder, report::kHistoryFile));
  const size_t width = source_width_of(record);
  std::string lines;
  for (const Item& item : items_of(record, outputs)) {
    HistoryEntry entry{.time = item.time, .type = item.type, .text = item.text};
    if (item.source != nullptr) {
      entry.source = item.source->name;
      entry.start = item.source->number;
    }
    if (item.block == nullptr) {
      append_line(lines, entry, width);
    } else {
      if (item.block->continues_line) entry.type = Type::kMoreOutput;
      for (llvm::StringRef rest = item.block->text; !rest.empty(); entry.type = Type::kOutput) {
        auto [line, later] = rest.split('\n');
        line.consume_back("\r");
        entry.text = line;
        append_line(lines, entry, width);
        rest = later;
      }
    }
    if (lines.size() >= kWriteBytes) write_all(file, std::exchange(lines, {}));
  }
  write_all(file, lines);
}

}  // namespace assertcat::run
