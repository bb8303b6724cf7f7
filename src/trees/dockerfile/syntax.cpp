#include "trees/dockerfile/syntax.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/JSON.h>

#include "source/source_text.h"
#include "support/text.h"

namespace assertcat::dockerfile {
namespace {

std::optional<Keyword> keyword_named(llvm::StringRef word) {
  using enum Keyword;
  const std::string name = word.upper();
  return llvm::StringSwitch<std::optional<Keyword>>(name)
      .Case("ADD", kAdd)
      .Case("ARG", kArg)
      .Case("CMD", kCmd)
      .Case("COPY", kCopy)
      .Case("ENTRYPOINT", kEntrypoint)
      .Case("ENV", kEnv)
      .Case("FROM", kFrom)
      .Case("ONBUILD", kOnbuild)
      .Case("RUN", kRun)
      .Case("SHELL", kShell)
      .Case("USER", kUser)
      .Case("WORKDIR", kWorkdir)
      .Cases("EXPOSE", "HEALTHCHECK", "LABEL", "MAINTAINER", "STOPSIGNAL", "VOLUME", kOther)
      .Default(std::nullopt);
}

// A flat array only: the JSON parser would recurse into any other.
std::optional<std::vector<std::string>> strings_in(llvm::StringRef text) {
  if (!text.starts_with("[") || text.count('[') + text.count('{') > 1000) return std::nullopt;
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(text);
  if (!value) {
    llvm::consumeError(value.takeError());
    return std::nullopt;
  }
  std::vector<std::string> strings;
  llvm::json::Path::Root root;
  return fromJSON(*value, strings, root) ? std::optional(strings) : std::nullopt;
}

size_t end_of_word(std::string_view text, char escape) {
  char quote = 0;
  size_t at = 0;
  for (; at < text.size() && (quote != 0 || !llvm::isSpace(text[at])); ++at) {
    if (text[at] == escape && quote != '\'') {
      ++at;
    } else if (text[at] == quote) {
      quote = 0;
    } else if (quote == 0 && (text[at] == '"' || text[at] == '\'')) {
      quote = text[at];
    }
  }
  return std::min(at, text.size());
}

llvm::StringRef take_word(llvm::StringRef& text, char escape) {
  const llvm::StringRef word = text.take_front(end_of_word(text, escape));
  text = text.drop_front(word.size()).ltrim();
  return word;
}

class Reader {
 public:
  explicit Reader(llvm::StringRef text) { text.split(lines_, '\n'); }

  Dockerfile read() && {
    read_directives();
    bool in_stage = false;
    while (skip_comments()) {
      Instruction next = read_instruction();
      in_stage = in_stage || next.keyword == Keyword::kFrom;
      if (!in_stage && next.keyword != Keyword::kArg) {
        throw Fault("only ARG may stand before the first FROM", next.line);
      }
      file_.instructions.push_back(std::move(next));
    }
    if (!in_stage) throw Fault("it has no FROM", 1);
    return std::move(file_);
  }

 private:
  void read_directives() {
    for (; next_ < lines_.size(); ++next_) {
      llvm::StringRef line = lines_[next_].ltrim();
      if (!line.consume_front("#") || !line.contains('=')) return;
      const std::string key = line.split('=').first.trim().lower();
      const llvm::StringRef value = line.split('=').second.trim();
      if (key == "syntax" || key == "check") continue;
      if (key != "escape") return;
      if (value != "\\" && value != "`") {
        throw Fault("the escape character must be \\ or `", static_cast<int>(next_) + 1);
      }
      file_.escape = value.front();
    }
  }

  // Whether a line is left.
  bool skip_comments() {
    while (next_ < lines_.size() &&
           (lines_[next_].trim().empty() || lines_[next_].ltrim().starts_with("#"))) {
      ++next_;
    }
    return next_ < lines_.size();
  }

  std::string join_continued_lines() {
    std::string text;
    do {
      const llvm::StringRef line = lines_[next_++].rtrim('\r');
      const llvm::StringRef trimmed = line.rtrim(" \t");
      const llvm::StringRef escape(&file_.escape, 1);
      if (!trimmed.ends_with(escape) || trimmed.drop_back().ends_with(escape)) {
        return text + line.str();
      }
      text += trimmed.drop_back();
    } while (skip_comments());
    return text;
  }

  Instruction read_instruction() {
    Instruction added{.line = static_cast<int>(next_) + 1};
    added.text = llvm::StringRef(join_continued_lines()).trim();
    llvm::StringRef rest = added.text;
    llvm::StringRef name;
    do {
      added.is_trigger = added.keyword == Keyword::kOnbuild;
      name = take_word(rest, file_.escape);
      const std::optional<Keyword> keyword = keyword_named(name);
      if (!keyword) {
        throw Fault(in_quotes(name.take_front(40)) + " is no instruction", added.line);
      }
      added.keyword = *keyword;
    } while (added.keyword == Keyword::kOnbuild);
    while (rest.consume_front("--")) {
      const auto [flag, value] = take_word(rest, file_.escape).split('=');
      if (flag.empty()) break;
      added.flags.push_back({flag.str(), value.str()});
    }
    added.arguments = rest;
    added.list = strings_in(rest);
    const std::vector<std::string> words = split_words(rest, file_.escape);
    check_arguments(added, name.upper(), added.list.value_or(words));
    if (!added.list &&
        llvm::is_contained({Keyword::kAdd, Keyword::kCopy, Keyword::kRun}, added.keyword)) {
      read_heredocs(words, added);
    }
    added.last_line = static_cast<int>(next_);
    return added;
  }

  static void check_arguments(const Instruction& added, const std::string& name,
                              const std::vector<std::string>& words) {
    using enum Keyword;
    const auto require = [&](bool holds, std::string_view what) {
      if (!holds) throw Fault(fmt::format("{} needs {}", name, what), added.line);
    };
    const auto has_value = [](const std::string& word) { return contains(word, "="); };
    if (added.keyword == kAdd || added.keyword == kCopy) {
      require(words.size() >= 2, "a source and a destination");
    } else if (added.keyword == kFrom) {
      require(words.size() == 1 || (words.size() == 3 && llvm::StringRef(words[1]).lower() == "as"),
              "an image, and then at most AS and a name");
    } else if (added.keyword == kShell) {
      require(added.list && !words.empty(), "a JSON array");
    } else if (added.keyword == kEnv) {
      require(!words.empty() &&
                  (has_value(words[0]) ? std::ranges::all_of(words, has_value) : words.size() > 1),
              "NAME=VALUE");
    } else if (added.keyword == kArg || added.keyword == kUser || added.keyword == kWorkdir) {
      require(!added.arguments.empty(), "an argument");
    }
  }

  void read_heredocs(const std::vector<std::string>& words, Instruction& added) {
    for (size_t index = 0; index < words.size(); ++index) {
      std::string word = words[index];
      if ((word == "<<" || word == "<<-") && index + 1 < words.size()) {
        // In `$((1 << 4))` it is a shift.
        if (contains(added.arguments, "((")) continue;
        word += words[++index];
      }
      std::optional<Heredoc> heredoc = heredoc_opened_by(word);
      if (!heredoc) continue;
      for (;; ++next_) {
        if (next_ == lines_.size()) {
          throw Fault(fmt::format("no line ends the here-document {}", heredoc->name), added.line);
        }
        const llvm::StringRef line = lines_[next_].ltrim(contains(word, "<<-") ? "\t" : "");
        if (line.rtrim('\r') == heredoc->name) break;
        // A file that is made of these lines gets their carriage returns too.
        heredoc->body += (added.keyword == Keyword::kRun ? line.rtrim('\r') : line).str() + '\n';
      }
      ++next_;
      added.heredocs.push_back(std::move(*heredoc));
    }
  }

  llvm::SmallVector<llvm::StringRef> lines_;
  size_t next_ = 0;
  Dockerfile file_;
};

}  // namespace

std::optional<std::string> Instruction::flag(std::string_view name) const {
  for (const Flag& each : llvm::reverse(flags)) {
    if (each.name == name) return each.value;
  }
  return std::nullopt;
}

Dockerfile parse(std::string_view bytes) {
  if (looks_like_utf16(bytes)) throw Fault("it is saved as UTF-16, and Docker reads only UTF-8", 1);
  return Reader(without_bom(bytes)).read();
}

std::vector<std::string> split_words(std::string_view text, char escape) {
  std::vector<std::string> words;
  for (llvm::StringRef rest = llvm::StringRef(text).ltrim(); !rest.empty();) {
    words.push_back(take_word(rest, escape).str());
  }
  return words;
}

std::optional<Heredoc> heredoc_opened_by(std::string_view word) {
  llvm::StringRef rest = llvm::StringRef(word).drop_while(llvm::isDigit);
  if (!rest.consume_front("<<") || rest.contains('<')) return std::nullopt;
  rest.consume_front("-");
  Heredoc heredoc{rest.str()};
  heredoc.expands = std::erase_if(heredoc.name, [](char c) { return c == '"' || c == '\''; }) == 0;
  // Unlike the shell, BuildKit still expands the body of <<\EOF.
  if (heredoc.expands) std::erase(heredoc.name, '\\');
  return heredoc.name.empty() ? std::nullopt : std::optional(heredoc);
}

}  // namespace assertcat::dockerfile
