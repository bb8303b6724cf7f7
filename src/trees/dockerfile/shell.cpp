#include "trees/dockerfile/shell.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "source/syntax_tree.h"
#include "support/text.h"
#include "trees/dockerfile/builtins.h"
#include "trees/shebang.h"

extern "C" const TSLanguage* tree_sitter_bash();

namespace assertcat::dockerfile {
namespace {

constexpr int kMaxDepth = 200;
constexpr size_t kMaxStatements = 20'000;

enum class Status {
  kTrue,
  kFalse,
  kAssumedTrue,  // or else the build would fail
  kUnknown,
};

bool is_shell(std::string_view program) {
  return llvm::is_contained({"sh", "bash", "dash", "ash"}, file_name_of(program));
}

// What a subshell has a copy of.
struct State {
  Variables variables;
  std::string folder;
  bool is_bash = false;
  bool is_certain = true;
  bool has_exited = false;
};

class Shell {
 public:
  Shell(Workspace& stage, Variables variables, std::string folder)
      : stage_(stage),
        parser_(tree_sitter_bash()),
        state_{std::move(variables), std::move(folder)} {}

  Status start(Words given) {
    if (given.empty()) return Status::kTrue;
    Variables environment = state_.variables;
    const Words words = without_wrappers(given, environment);
    const Process process{stage_, words, state_.folder, state_.is_certain};
    if (const std::optional<Status> status = run_builtin(process)) return *status;
    if (run_file_command(process)) return Status::kAssumedTrue;
    const RanCommand& command =
        stage_.commands.emplace_back(RanCommand{{words.begin(), words.end()},
                                                state_.folder,
                                                environment.values,
                                                stage_.step,
                                                state_.is_certain,
                                                stage_.files});
    stage_.history.commands.push_back(&command);
    const llvm::SaveAndRestore restore(state_);
    state_.variables = std::move(environment);
    if (is_shell(words[0])) {
      start_shell(words);
    } else if (const auto text = contains(words[0], "/") ? script_at(words[0]) : std::nullopt;
               text && !llvm::is_contained({"gradlew", "mvnw"}, file_name_of(words[0]))) {
      run_program_text(*text, words);
    } else {
      print({run_other_program(process, command)});
    }
    const bool is_question = llvm::is_contained({"grep", "which", "type", "cmp", "id", "getent"},
                                                file_name_of(words[0]));
    return is_question ? Status::kUnknown : Status::kAssumedTrue;
  }

  void run_program_text(const std::string& text, Words words) {
    const std::optional<Shebang> shebang = parse_shebang(text);
    if (!shebang || !is_shell(shebang->program())) {
      give_up(stage_, fmt::format("it runs {}", words[0]));
      return;
    }
    state_.is_bash = shebang->program().ends_with("bash");
    set_parameters(words);
    run_text(text);
  }

 private:
  Status run_text(std::string_view text) {
    const std::string& kept = texts_.emplace_back(std::string(text) + '\n');
    if (++statements_ > kMaxStatements) return stop("it runs over 20,000 commands");
    const Node root = trees_.emplace_back(parser_, kept, 0, kept.size()).root();
    return root ? run(root) : stop("its shell syntax is not understood");
  }

  Status stop(std::string cause) {
    if (!std::exchange(has_stopped_, true)) give_up(stage_, std::move(cause));
    return Status::kUnknown;
  }

  // `redirects` are those of a list, which the grammar gives to it and not to its last command.
  Status run(Node node, std::span<const Node> redirects = {}) {
    if (state_.has_exited || has_stopped_ || !node) return Status::kTrue;
    const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
    if (depth_ > kMaxDepth) return stop("it nests too deeply");
    if (++statements_ > kMaxStatements) return stop("it runs over 20,000 commands");
    if (node.is("list")) return run_list(node, redirects);
    if (node.is("pipeline")) return run_pipeline(node.children(), redirects);
    if (!redirects.empty()) return run_redirected(node, redirects);
    if (node.is("redirected_statement")) {
      std::vector<Node> own = node.children();
      std::erase(own, node.field("body"));
      return node.field("body") ? run(node.field("body"), own) : run_redirected({}, own);
    }
    if (node.is("command")) return run_command(node);
    if (node.is("if_statement")) return run_if(node.children_and_tokens());
    if (node.is("for_statement")) return run_for(node);
    if (node.is("test_command")) return run_test(node);
    if (node.is("variable_assignment")) {
      assign(node, state_.variables);
    } else if (node.is("function_definition")) {
      functions_[node.field("name").text()] = node.field("body");
    } else if (node.is("unset_command")) {
      for (const Node name : node.children())
        state_.variables.values[std::string(name.text())] = "";
    } else if (node.is("negated_command")) {
      const Status status = run_all(node.children());
      return status == Status::kTrue    ? Status::kFalse
             : status == Status::kFalse ? Status::kTrue
                                        : Status::kUnknown;
    } else if (node.is("subshell")) {
      const llvm::SaveAndRestore restore(state_);
      return run_all(node.children());
    } else if (node.is("while_statement") || node.is("c_style_for_statement") ||
               node.is("case_item")) {
      // The second turn sees the variables that the first has changed.
      for (int turn = node.is("case_item") ? 1 : 0; turn < 2; ++turn) {
        perhaps([&] { run_all(node.children()); });
      }
      return Status::kAssumedTrue;
    } else if (!node.is("command_substitution")) {
      return run_all(node.children());
    }
    return Status::kTrue;
  }

  Status run_all(std::span<const Node> nodes) {
    Status status = Status::kTrue;
    for (const Node node : nodes) status = run(node);
    return status;
  }

  // What `work` changes is not known afterwards.
  void perhaps(llvm::function_ref<void()> work) {
    State before = state_;
    state_.is_certain = false;
    const bool may_have_left = std::exchange(may_have_left_, false);
    work();
    for (const auto& [name, value] : state_.variables.values) {
      const auto [old, is_new] = before.variables.values.try_emplace(name, value);
      if (is_new || old->second != value) old->second = {kAnyText};
    }
    if (state_.folder != before.folder) before.folder = {kAnyText};
    before.is_certain = before.is_certain && !may_have_left_;
    may_have_left_ = may_have_left_ || may_have_left;
    state_ = std::move(before);
  }

  Status run_after(Status left, bool is_and, llvm::function_ref<Status()> right) {
    if (left == (is_and ? Status::kFalse : Status::kTrue)) return left;
    if (left == Status::kUnknown || (left == Status::kAssumedTrue && !is_and)) {
      Status status = Status::kUnknown;
      perhaps([&] { status = right(); });
      if (is_and) return Status::kUnknown;
      return status == Status::kTrue                                          ? status
             : status == Status::kAssumedTrue || left == Status::kAssumedTrue ? Status::kAssumedTrue
                                                                              : Status::kUnknown;
    }
    const Status status = right();
    return status == Status::kTrue && left == Status::kAssumedTrue ? left : status;
  }

  // A long chain is a deep tree, so it is taken apart without recursion.
  Status run_list(Node list, std::span<const Node> redirects) {
    std::vector<std::vector<Node>> links;
    for (; list.is("list"); list = links.back().front())
      links.push_back(list.children_and_tokens());
    // If the step ends with a chain of &&, all of it succeeds.
    const bool must_succeed =
        std::ranges::all_of(links, [](auto& link) { return link[1].is("&&"); }) &&
        is_last(links.front().back());
    Status status = run(list);
    for (const std::vector<Node>& link : llvm::reverse(links)) {
      if (must_succeed && status == Status::kUnknown) status = Status::kAssumedTrue;
      status = run_after(status, link[1].is("&&"), [&] {
        return run(link.back(), &link == &links.front() ? redirects : std::span<const Node>());
      });
    }
    return status;
  }

  [[nodiscard]] bool is_last(Node node) const {
    while (node.parent().is("list") || node.parent().is("redirected_statement")) {
      node = node.parent();
      if (node.is("list") && !node.children_and_tokens()[1].is("&&")) return false;
    }
    return node.parent() == trees_.front().root() && node.parent().children().back() == node;
  }

  Status run_pipeline(std::span<const Node> parts, std::span<const Node> redirects) {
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

  Status run_redirected(Node body, std::span<const Node> redirects) {
    const llvm::SaveAndRestore keep_input(input_);
    std::vector<Node> files;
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
    std::string output = capture([&] {
      const bool has_more_words =
          llvm::any_of(files, [](Node file) { return file.fields("destination").size() > 1; });
      status = has_more_words ? stop("it has words after a redirection") : run(body);
    });
    for (const Node file : files) {
      const llvm::StringRef text = file.text();
      const llvm::StringRef sign = text.drop_while(llvm::isDigit);
      if (sign.starts_with("<") || sign.starts_with(">&")) continue;
      const bool is_output = text.starts_with(">") || text.starts_with("1>");
      write(absolute_word(folder, expander().word(file.field("destination").text())),
            is_output ? std::exchange(output, "") : std::string{kAnyText}, sign.contains(">>"));
    }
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

  std::string body_of(Node redirect) {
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
    return expands ? expander().body(body) : body;
  }

  void write(const std::string& path, std::string text, bool appends) {
    if (is_within(path, "/dev")) return;
    const Lookup old = stage_.files.look_up(path);
    if (!is_known(path) || !state_.is_certain) {
      disturb_word(stage_.files, path, {stage_.step},
                   {.edit = is_known(path) ? stage_.step : nullptr});
      return;
    }
    if (old.is_folder()) return;
    if (appends &&
        (old.entry ? old.entry->content != Entry::Content::kText : old.doubt.step != nullptr)) {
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
    if (old.doubt.reaches_anything()) file.changes.add({.mode = old.doubt.step});
    stage_.files.put(old.path, std::move(file));
  }

  // `parts` start with `if`, `elif` or `else`.
  Status run_if(std::vector<Node> parts) {
    const auto is_clause = [](Node node) {
      return node.is("elif_clause") || node.is("else_clause");
    };
    const auto run_part = [&](auto begin, auto end) {
      Status status = Status::kTrue;
      for (; begin != end; ++begin) {
        if (begin->kind().size() > 2 && !begin->is("elif")) status = run(*begin);
      }
      return status;
    };
    const auto clauses = std::ranges::find_if(parts, is_clause);
    const auto then =
        std::find_if(parts.begin(), clauses, [](Node node) { return node.is("then"); });
    const Status condition = run_part(parts.begin(), then);
    if (then == clauses) return condition;
    const auto run_rest = [&] {
      if (clauses == parts.end() || depth_ > kMaxDepth) return;
      const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
      std::vector<Node> rest = clauses->children_and_tokens();
      rest.insert(rest.end(), clauses + 1, parts.end());
      run_if(std::move(rest));
    };
    if (condition == Status::kTrue) {
      run_part(then, clauses);
    } else if (condition == Status::kFalse) {
      run_rest();
    } else {
      perhaps([&] { run_part(then, clauses); });
      perhaps(run_rest);
    }
    return Status::kAssumedTrue;
  }

  Status run_for(Node loop) {
    std::vector<Node> given = loop.fields("value");
    for (const std::string& value :
         given.empty() ? std::vector{std::string{kAnyText}} : expand(given)) {
      state_.variables.values[std::string(loop.field("variable").text())] = value;
      if (is_known(value)) {
        run(loop.field("body"));
      } else {
        perhaps([&] { run(loop.field("body")); });
      }
    }
    return Status::kAssumedTrue;
  }

  [[nodiscard]] bool uses_a_default(Node test) const {
    return llvm::any_of(test.descendants(), [&](Node part) {
      return part.is("variable_name") && llvm::is_contained(state_.variables.defaults, part.text());
    });
  }

  Status run_test(Node test) {
    if (uses_a_default(test)) return Status::kUnknown;
    const llvm::StringRef text = llvm::StringRef(test.text()).ltrim('[').rtrim(']');
    std::vector<std::string> words;
    for (const std::string& word : split_words(text, '\\')) words.push_back(expander().word(word));
    return status_of(evaluate_test({stage_, {}, state_.folder, state_.is_certain}, words));
  }

  static Status status_of(std::optional<bool> result) {
    return !result ? Status::kUnknown : *result ? Status::kTrue : Status::kFalse;
  }

  Status run_command(Node command) {
    if (command.field("name").text() == "test" && uses_a_default(command)) return Status::kUnknown;
    std::vector<Node> parts;
    std::optional<Variables> own;
    for (const Node child : command.children()) {
      if (child.is("variable_assignment")) {
        assign(child, own ? *own : own.emplace(state_.variables));
      } else if (child.is("file_redirect") && contains(child.text(), ">")) {
        return stop("it starts with a redirection");
      } else if (!child.kind().ends_with("redirect")) {
        parts.push_back(child);
      }
    }
    const std::vector<std::string> words = expand(parts);
    if (!own) return start(words);
    const llvm::SaveAndRestore restore(state_.variables, std::move(*own));
    return start(words);
  }

  std::optional<Status> run_builtin(const Process& process) {
    const std::string& name = process.arguments.front();
    const Words words = process.arguments.subspan(1);
    if (const auto function = functions_.find(name); function != functions_.end()) {
      call(function->second, process.arguments);
    } else if (const std::optional<std::string> output = output_of(process)) {
      print(*output);
    } else if (name == "cat" && words.empty()) {
      print(input_);
    } else if (name == "test" || name == "[") {
      return status_of(
          evaluate_test(process, words.first(words.size() - (name == "[" && !words.empty()))));
    } else if (name == "cd" || name == "pushd" || name == "popd") {
      const bool is_plain = words.size() == 1 && !words[0].starts_with('-');
      state_.folder = is_plain ? absolute_word(state_.folder, words[0]) : std::string{kAnyText};
      return Status::kAssumedTrue;
    } else if (llvm::is_contained({"exit", "return", "break", "continue"}, name)) {
      leave(name == "exit" || name == "return",
            !words.empty() && words[0] != "0" && name == "exit");
    } else if (name == "." || name == "source") {
      source(words);
    } else if (name == "read" || name == "shift" || name == "getopts") {
      for (const std::string& word : words) state_.variables.values[word] = {kAnyText};
      if (name == "shift") set_parameters({});
      return Status::kUnknown;
    } else if (name == "set" && llvm::is_contained(words, "--")) {
      set_parameters({});
    } else if (name == "command" || name == "false") {
      print({kBaseText});
      return name == "false" ? Status::kFalse : Status::kUnknown;
    } else if (!llvm::is_contained({"true", ":", "set", "shopt", "trap", "ulimit", "wait", "env"},
                                   name) ||
               (name == "env" && !words.empty())) {
      return std::nullopt;
    }
    return Status::kTrue;
  }

  void leave(bool ends_script, bool fails) {
    // Then the build fails, so it is not this way that it goes.
    if (fails) return;
    if (ends_script && state_.is_certain) {
      state_.has_exited = true;
    } else {
      state_.is_certain = false;
      may_have_left_ = true;
    }
  }

  void call(Node body, Words words) {
    const Variables before = state_.variables;
    set_parameters(words);
    run(body);
    // Whether it returned or exited is not kept, so what follows may not run.
    if (std::exchange(state_.has_exited, false) && contains(body.text(), "exit")) {
      state_.is_certain = false;
    }
    for (char digit = '0'; digit <= '9'; ++digit) {
      const auto old = before.values.find(std::string{digit});
      state_.variables.values[{digit}] = old == before.values.end() ? "" : old->second;
    }
  }

  void source(Words words) {
    if (words.empty()) return;
    if (const std::optional<std::string> text = script_at(words[0])) {
      run_text(*text);
      return;
    }
    // What sets up a toolchain or a virtual environment changes only variables.
    const std::string_view name = file_name_of(words[0]);
    if (!llvm::is_contained({"activate", "env", "os-release", "profile", ".bashrc", ".profile"},
                            name)) {
      give_up(stage_, fmt::format("it runs {}", name));
    }
  }

  void start_shell(Words words) {
    state_.is_bash = words[0].ends_with("bash");
    bool has_text = false;
    bool reads_input = false;
    for (words = words.subspan(1); !words.empty() && words[0].starts_with('-');
         words = words.subspan(1)) {
      if (words[0].starts_with("--")) continue;
      has_text = has_text || contains(words[0], "c");
      reads_input = reads_input || contains(words[0], "s");
      if (words[0].ends_with('o') && words.size() > 1) words = words.subspan(1);
    }
    reads_input = !has_text && (reads_input || words.empty());
    // An installer from the web knows nothing of the checkout.
    if (reads_input && is_download_ && llvm::none_of(words, [](const std::string& word) {
          return contains(word, "antithesis");
        })) {
      return;
    }
    const std::optional<std::string> text = reads_input     ? input_
                                            : words.empty() ? std::nullopt
                                            : has_text      ? std::optional(words[0])
                                                            : script_at(words[0]);
    if (!text || !is_known(*text)) {
      give_up(stage_, "it runs a script whose text is not known");
      return;
    }
    set_parameters(has_text ? words.subspan(1) : words);
    run_text(*text);
  }

  [[nodiscard]] std::optional<std::string> script_at(const std::string& word) const {
    const Lookup found = stage_.files.look_up(absolute_word(state_.folder, word));
    if (!found.entry && word.starts_with("./")) ++stage_.history.missing_operands;
    if (!found.entry || !found.entry->has_known_content() || found.entry->changes.edit != nullptr) {
      return std::nullopt;
    }
    ErrorOr<std::string> text = stage_.files.read(found.path, kMaxDockerfileBytes);
    return text && !contains(*text, {"\0", 1}) ? std::optional(std::move(*text)) : std::nullopt;
  }

  // With no words, they are not known.
  void set_parameters(Words words) {
    for (size_t index = 0; index < 10; ++index) {
      state_.variables.values[std::to_string(index)] = index < words.size() ? words[index]
                                                       : words.empty()      ? std::string{kAnyText}
                                                                            : "";
    }
  }

  void assign(Node assignment, Variables& variables) {
    const Node value = assignment.field("value");
    const bool is_plain = !value.is("array") && assignment.children_and_tokens()[1].is("=");
    std::string text = is_plain ? expander().word(value.text()) : std::string{kAnyText};
    variables.values[std::string(assignment.field("name").text())] = std::move(text);
  }

  [[nodiscard]] Expander expander() {
    state_.variables.values["PWD"] = state_.folder;
    return {state_.variables, [this](std::string_view script) {
              const llvm::SaveAndRestore restore(state_);
              return llvm::StringRef(capture([&] { run_text(script); })).rtrim('\n').str();
            }};
  }

  std::vector<std::string> expand(std::span<const Node> parts) {
    std::vector<std::string> words;
    for (size_t index = 0; index < parts.size(); ++index) {
      std::string text(parts[index].text());
      while (index + 1 < parts.size() && parts[index].end() == parts[index + 1].begin()) {
        text += parts[++index].text();
      }
      if (text == "~" || text.starts_with("~/")) text.replace(0, 1, "${HOME}");
      std::vector<std::string> choices = expand_braces(text);
      // Whether /bin/sh expands them depends on the base image.
      if (choices.size() > 1 && !state_.is_bash)
        choices = {text.substr(0, text.find('{')) + kAnyText};
      for (const std::string& choice : choices) {
        for (const Field& field : expander().fields(choice)) add_matches(field, words);
      }
    }
    return words;
  }

  void add_matches(const Field& field, std::vector<std::string>& words) const {
    const std::string pattern = join_path(state_.folder, field.pattern);
    if (field.pattern.empty() || !is_known(pattern)) {
      words.push_back(field.text);
      return;
    }
    const FileTree::Matches matches = stage_.files.glob(pattern, FileTree::Wildcards::kShell);
    const bool is_relative = !field.pattern.starts_with('/');
    for (const std::string& path : matches.paths) {
      words.push_back(llvm::StringRef(path).substr(is_relative ? state_.folder.size() : 0).str());
      if (is_relative && words.back().starts_with('/')) words.back().erase(0, 1);
      if (field.pattern.ends_with('/')) words.back() += '/';
    }
    if (matches.more.step == nullptr) {
      if (matches.paths.empty()) words.push_back(field.text);
    } else if (matches.paths.empty() || matches.more.reaches_anything()) {
      // One more word stands for the matches that the plan does not have.
      const size_t wildcard = field.text.find_first_of("*?[");
      const std::string_view last = file_name_of(field.text);
      words.push_back("./" + field.text.substr(0, wildcard) + kUnlistedName);
      if (!is_relative) words.back().erase(0, 2);
      if (last.find_first_of("*?[") == std::string::npos) words.back() += '/' + std::string(last);
    }
  }

  std::string capture(llvm::function_ref<void()> work) {
    const llvm::SaveAndRestore restore(output_, std::string());
    const bool was_certain = std::exchange(is_output_certain_, state_.is_certain);
    work();
    is_output_certain_ = was_certain;
    return output_;
  }

  void print(const std::string& text) {
    if (text.empty()) return;
    output_ += state_.is_certain || !is_output_certain_ ? text : std::string{kAnyText};
    if (output_.size() > kMaxDockerfileBytes) output_ = {kAnyText};
  }

  Workspace& stage_;
  Parser parser_;
  // Functions point into these.
  std::deque<std::string> texts_;
  std::deque<SyntaxTree> trees_;
  std::map<std::string_view, Node> functions_;
  State state_;
  std::string input_ = {kAnyText};
  std::string output_;
  bool is_output_certain_ = true;  // that its capture started
  bool is_download_ = false;       // the input is
  bool may_have_left_ = false;     // by a `break` or an `exit` that is not certain
  bool has_stopped_ = false;
  int depth_ = 0;
  size_t statements_ = 0;
};

}  // namespace

void follow_command(Workspace& stage, Words arguments, Variables variables, std::string folder) {
  Shell(stage, std::move(variables), std::move(folder)).start(arguments);
}

void follow_script(Workspace& stage, const std::string& text, Variables variables,
                   std::string folder) {
  Shell(stage, std::move(variables), std::move(folder))
      .run_program_text(text, std::vector<std::string>{"a script"});
}

}  // namespace assertcat::dockerfile
