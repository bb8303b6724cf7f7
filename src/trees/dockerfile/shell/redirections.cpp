// Where input comes from and output goes: pipes, here-documents and files.
#include <utility>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "trees/dockerfile/shell/interpreter.h"

namespace assertcat::dockerfile::shell {

Status Interpreter::run_pipeline(std::span<const Node> parts, std::span<const Node> redirects) {
  Status status = Status::kTrue;
  const llvm::SaveAndRestore keep_input(input_);
  for (const Node& part : parts) {
    const llvm::SaveAndRestore restore(state_);
    if (&part == &parts.back()) {
      status = run(part, redirects);
    } else {
      input_ = capture([&] { run(part); });
      is_download_ = part.text().starts_with("curl") || part.text().starts_with("wget");
    }
  }
  is_download_ = false;
  return status;
}

Status Interpreter::run_redirected(Node body, std::span<const Node> redirects) {
  const llvm::SaveAndRestore keep_input(input_);
  std::vector<Node> files = body.is("command") ? body.fields("redirect") : std::vector<Node>{};
  std::erase_if(files, [](Node redirect) { return !redirect.is("file_redirect"); });
  Node heredoc;
  for (const Node redirect : redirects) {
    if (redirect.is("file_redirect")) files.push_back(redirect);
    if (!redirect.is("heredoc_redirect")) continue;
    heredoc = redirect;
    llvm::append_range(files, redirect.fields("redirect"));
    input_ = body_of(redirect);
  }
  Status status = Status::kTrue;
  const std::string folder = state_.folder;
  std::vector<Node> more_words;
  for (const Node file : files) {
    const std::vector<Node> words = file.fields("destination");
    if (!words.empty()) llvm::append_range(more_words, llvm::drop_begin(words));
  }
  std::string output = capture([&] {
    status = body.is("command")   ? run_command(body, more_words)
             : more_words.empty() ? run(body)
                                  : stop("it has words after a redirection");
  });
  bool goes_to_stderr = false;
  for (const Node file : files) {
    const llvm::StringRef text = file.text();
    const llvm::StringRef sign = text.drop_while(llvm::isDigit);
    const bool is_output = text.starts_with(">") || text.starts_with("1>");
    goes_to_stderr = goes_to_stderr || (is_output && sign.starts_with(">&2"));
    if (sign.starts_with("<") || sign.starts_with(">&")) continue;
    write(absolute_word(folder, expander().word(file.field("destination").text())),
          is_output ? std::exchange(output, "") : std::string{kAnyText}, sign.contains(">>"));
  }
  // An outer redirection may send that to a file.
  if (goes_to_stderr && !output.empty()) output = {kAnyText};
  for (const Node child : heredoc.children()) {
    if (!child.is("pipeline")) continue;
    input_ = std::exchange(output, "");
    status = run(child);
  }
  print(output);
  if (!heredoc.field("right")) return status;
  return run_after(status, heredoc.field("operator").is("&&"),
                   [&] { return run(heredoc.field("right")); });
}

std::string Interpreter::body_of(Node redirect) {
  std::string body;
  bool expands = true;
  for (const Node child : redirect.children()) {
    if (child.is("heredoc_start"))
      expands = child.text().find_first_of("\"'\\") == std::string::npos;
    if (!child.is("heredoc_body")) continue;
    // The grammar leaves out the blanks at its start.
    const std::string_view all = redirect.text();
    const size_t start = all.rfind('\n', child.begin() - redirect.begin() - 1) + 1;
    body = all.substr(start, child.end() - redirect.begin() - start);
  }
  if (llvm::StringRef(redirect.text()).drop_while(llvm::isDigit).starts_with("<<-")) {
    const auto untabbed = [](llvm::StringRef line) { return line.ltrim('\t'); };
    body = llvm::join(llvm::to_vector(llvm::map_range(llvm::split(body, '\n'), untabbed)), "\n");
  }
  return expands ? expander().body(body) : body;
}

void Interpreter::write(const std::string& path, std::string text, bool appends) {
  if (is_within(path, "/dev")) return;
  const Lookup old = stage_.files.look_up(path);
  if (!is_known(path) || !state_.is_certain) {
    disturb_word(stage_.files, path, {stage_.step},
                 {.edit = is_known(path) ? stage_.step : nullptr});
    return;
  }
  if (old.is_folder()) return;
  if (appends &&
      (old.entry ? old.entry->content != Entry::Content::kText : old.uncertainty.step != nullptr)) {
    disturb_word(stage_.files, path, {stage_.step}, {.edit = stage_.step});
    return;
  }
  if (appends && old.entry) text = old.entry->data + text;
  const bool is_text = is_known(text) && text.size() <= kMaxDockerfileBytes;
  Entry file = stage_.files.new_entry(FileType::kRegular,
                                      is_text ? Entry::Content::kText : Entry::Content::kUnknown,
                                      is_text ? std::move(text) : "");
  if (old.entry) {
    file.permissions = stage_.files.permissions_of(*old.entry);
    file.owner = old.entry->owner;
    file.group = old.entry->group;
    file.changes = {.edit = appends ? old.entry->changes.edit : nullptr,
                    .mode = old.entry->changes.mode};
  }
  if (old.uncertainty.reaches_anything()) file.changes.add({.mode = old.uncertainty.step});
  stage_.files.put(old.path, std::move(file));
}

std::string Interpreter::capture(llvm::function_ref<void()> work) {
  const llvm::SaveAndRestore restore(output_, std::string());
  const bool was_certain = std::exchange(is_output_certain_, state_.is_certain);
  work();
  is_output_certain_ = was_certain;
  return output_;
}

void Interpreter::print(const std::string& text) {
  if (text.empty()) return;
  output_ += state_.is_certain || !is_output_certain_ ? text : std::string{kAnyText};
  if (output_.size() > kMaxDockerfileBytes) output_ = {kAnyText};
}

}  // namespace assertcat::dockerfile::shell
