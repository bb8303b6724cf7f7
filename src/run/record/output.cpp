#include "run/record/output.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "run/system.h"
#include "support/text.h"

namespace assertcat::run {
namespace {

// With about what the history puts before each line, so that short lines cannot swell it.
size_t size_of(const Output::Block& block) {
  constexpr size_t kPrefixBytes = 32;
  return block.text.size() + kPrefixBytes * std::ranges::count(block.text, '\n');
}

// Of a full piece: all but a last character that may be incomplete.
size_t whole_characters_in(std::string_view piece) {
  for (size_t back = 1; back <= 3; ++back) {
    if ((piece[piece.size() - back] & 0xC0) == 0xC0) return piece.size() - back;
  }
  return piece.size();
}

}  // namespace

std::string Output::Gap::text() const {
  return fmt::format("assertcat left out {} of output, in {}", counted(bytes, "byte"),
                     counted(lines, "line"));
}

void Output::print(ProcessId id, Seconds time, std::string_view text) {
  if (id != open_.process) end_line();
  open_.process = id;
  open_.time = time;
  while (!text.empty()) {
    const std::string_view more = text.substr(0, kMaxPieceBytes - open_.text.size());
    text.remove_prefix(more.size());
    open_.text += more;
    if (const size_t last_break = open_.text.rfind('\n'); last_break != text.npos) {
      keep(last_break + 1);
    } else if (open_.text.size() == kMaxPieceBytes) {
      keep(whole_characters_in(open_.text));
    }
  }
  write_new_start();
}

void Output::end_line() {
  if (!open_.text.empty()) keep(open_.text.size());
  open_.continues_line = false;
  write_new_start();
}

void Output::keep(size_t bytes) {
  Block block{open_.time, open_.process, open_.text.substr(0, bytes), open_.continues_line};
  open_.text.erase(0, bytes);
  open_.continues_line = !block.text.ends_with('\n');
  const bool is_start = start_size_ < cap_;
  (is_start ? start_size_ : end_size_) += size_of(block);
  (is_start ? start_ : end_).push_back(std::move(block));
  for (; end_size_ > cap_ && end_.size() > 1; end_.pop_front()) {
    const Block& dropped = end_.front();
    if (gap_.bytes == 0) gap_ = {dropped.time, dropped.process};
    gap_.bytes += dropped.text.size();
    gap_.lines += std::ranges::count(dropped.text, '\n');
    end_size_ -= size_of(dropped);
  }
}

// The file is not held open, as a timeline may have thousands.
void Output::write_new_start() {
  std::string text;
  for (; written_ < start_.size(); ++written_) text += start_[written_].text;
  if (!text.empty()) write_all(open_to_append(path_), text);
}

void Output::finish() {
  end_line();
  if (end_.empty()) return;
  std::string text = gap_.bytes > 0 ? fmt::format("\n[{}]\n", gap_.text()) : "";
  for (const Block& block : end_) text += block.text;
  write_all(open_to_append(path_), text);
}

std::string Output::last_lines() const {
  constexpr size_t kBytes = 2000;
  constexpr int kLines = 12;
  std::string tail = open_.text;
  for (const std::deque<Block>* blocks : {&end_, &start_}) {
    for (const Block& block : llvm::reverse(*blocks)) {
      if (tail.size() >= kBytes) break;
      tail.insert(0, block.text);
    }
  }
  tail.erase(0, tail.size() - std::min(tail.size(), kBytes));
  tail.erase(tail.find_last_not_of("\r\n") + 1);
  while (std::ranges::count(tail, '\n') >= kLines) tail.erase(0, tail.find('\n') + 1);
  return tail;
}

}  // namespace assertcat::run
