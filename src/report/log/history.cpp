#include "report/log/history.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "report/log/chunk_reader.h"
#include "support/text.h"

namespace assertcat::report {
namespace {

constexpr std::array<std::string_view, 14> kTypes = {"|",     "+",     "...",   "start",  "exit",
                                                     "fault", "heal",  "quiet", "resume", "wait",
                                                     "ready", "setup", "hit",   "FAIL"};
constexpr std::string_view kNoSource = "-";

std::string source_word(const HistoryEntry& entry) {
  if (entry.source.empty()) return std::string(kNoSource);
  std::string word;
  for (const char c : printable(entry.source)) {
    word += c == ' ' ? "\\x20" : c == '#' ? "\\x23" : std::string_view(&c, 1);
  }
  return entry.start == 0 ? word : word + '#' + std::to_string(entry.start);
}

std::optional<HistoryEntry> entry_in(llvm::StringRef line) {
  const auto next_word = [&] {
    const auto [word, rest] = line.ltrim(' ').split(' ');
    line = rest;
    return word;
  };
  HistoryEntry entry;
  const llvm::StringRef time = next_word();
  const auto [source, start] = next_word().split('#');
  const auto* type = std::ranges::find(kTypes, std::string_view(next_word()));
  if (type == kTypes.end() ||
      std::from_chars(time.begin(), time.end(), entry.time).ptr != time.end() ||
      (!start.empty() && start.getAsInteger(10, entry.start))) {
    return std::nullopt;
  }
  if (std::string_view(source) != kNoSource || entry.start > 0) entry.source = source;
  entry.type = static_cast<HistoryEntry::Type>(type - kTypes.begin());
  entry.text = line;
  return entry;
}

}  // namespace

void append_line(std::string& lines, const HistoryEntry& entry, size_t source_width) {
  lines += fmt::format("{:11.6f} {:<{}} {:>6}", entry.time, source_word(entry), source_width,
                       kTypes[static_cast<size_t>(entry.type)]);
  if (!entry.text.empty()) lines.append(" ").append(printable(entry.text));
  lines += '\n';
}

uint64_t read_history(const std::string& path, llvm::function_ref<void(const HistoryEntry&)> take) {
  ChunkReader reader({&path, 1});
  uint64_t unreadable = 0;
  std::string buffer;
  for (Chunk chunk; reader.next(buffer, chunk);) {
    for (llvm::StringRef line : llvm::split(without_bom(chunk.text), '\n')) {
      line.consume_back("\r");
      if (line.empty()) continue;
      const std::optional<HistoryEntry> entry = entry_in(line);
      entry ? take(*entry) : void(++unreadable);
    }
  }
  return unreadable;
}

}  // namespace assertcat::report
