#include <array>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "audit/rule.h"
#include "cli/arguments/manual.h"
#include "support/text.h"

namespace assertcat::cli {
namespace {

using Usages = std::span<const Usage>;

// What a shell may offer as the value of an option.
struct Values {
  enum class Type { kNothing, kFiles, kFolders, kWords, kWordList };

  Type type = Type::kNothing;
  std::string words;  // between spaces; none needs quotes
};

std::string command_names(Usages usages) {
  return llvm::join(llvm::map_range(usages, [](const Usage& usage) { return usage.name; }), " ");
}

// The name of a value, as the help shows it, says what it is.
Values values_of(const Option& option, const Usage& usage, Usages usages) {
  using enum Values::Type;
  const llvm::StringRef name = is_positional(option) ? option.names : option.value_name;
  const Values::Type words = name.ends_with(",...") ? kWordList : kWords;
  if (!option.choices.empty()) return {words, llvm::join(option.choices, " ")};
  if (name.starts_with("RULE")) {
    const auto id_of = [](const audit::Rule* rule) { return llvm::StringRef(rule->id); };
    const auto rules = audit::all_rules();
    return {words, llvm::join(llvm::map_range(rules, id_of), " ")};
  }
  if (name == "COMMAND" && usage.trailing == nullptr) return {kWords, command_names(usages)};
  if (name.ends_with("DIR")) return {kFolders};
  constexpr std::array kPaths = {"FILE", "PATH", "MANIFEST", "GLOB"};
  const bool is_path = llvm::any_of(kPaths, [&](const char* path) { return name.contains(path); });
  return {is_path || (is_positional(option) && name != "SECONDS") ? kFiles : kNothing};
}

Values positional_values(const Usage& usage, Usages usages) {
  const auto first = llvm::find_if(usage.options, is_positional);
  return first == usage.options.end() ? Values() : values_of(*first, usage, usages);
}

std::string with_backslashes(std::string_view text, llvm::StringRef before) {
  std::string escaped;
  for (const char c : text) {
    if (before.contains(c)) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string bash_action(const Values& values) {
  switch (values.type) {
    case Values::Type::kNothing:
      return ":";
    case Values::Type::kFiles:
      return "compopt -o default";
    case Values::Type::kFolders:
      return "compopt -o dirnames";
    default:
      return fmt::format("words='{}'", values.words);
  }
}

void print_bash(llvm::raw_ostream& out, Usages usages) {
  out << R"sh(_assertcat() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command='' words=''
  # Bash makes three words of --format=json.
  if [[ $word == = ]]; then
    word=
  elif [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  [[ $word != -* ]] || previous=-
  ((COMP_CWORD == 1)) || command=${COMP_WORDS[1]}
  case "$command $previous" in
  ' -') words='--help --version' ;;
)sh";
  out << fmt::format("  ' '*) words='{}' ;;\n", command_names(usages));
  for (const Usage& usage : usages) {
    std::string names = "--help";
    for (const Option& option : usage.options) {
      if (is_positional(option)) continue;
      for (const std::string_view name : spellings_of(option)) {
        names += fmt::format(" {}", name);
        if (is_flag(option)) continue;
        out << fmt::format("  '{} {}') {} ;;\n", usage.name, name,
                           bash_action(values_of(option, usage, usages)));
      }
    }
    out << fmt::format("  '{0} -') words='{1}' ;;\n  '{0} '*) {2} ;;\n", usage.name, names,
                       bash_action(positional_values(usage, usages)));
  }
  out << R"sh(  esac
  local last=${word##*,}
  mapfile -t COMPREPLY < <(compgen -P "${word%"$last"}" -W "$words" -- "$last")
}
complete -F _assertcat assertcat
)sh";
}

std::string zsh_action(const Values& values) {
  switch (values.type) {
    case Values::Type::kNothing:
      return "_guard '^-*'";
    case Values::Type::kFiles:
      return "_files";
    case Values::Type::kFolders:
      return "_files -/";
    case Values::Type::kWords:
      return '(' + values.words + ')';
    default:
      return "_sequence compadd - " + values.words;
  }
}

// As _arguments takes it.
std::string zsh_spec(const Option& option, std::string_view name, const Values& values) {
  std::string spec = is_repeatable(option) ? "*" : "";
  if (is_positional(option)) return fmt::format("{}:{}:{}", spec, name, zsh_action(values));
  spec += name;
  if (!is_flag(option)) spec += name.starts_with("--") ? '=' : '+';
  spec += '[' + with_backslashes(option.help, "\\[]") + ']';
  if (is_flag(option)) return spec;
  return fmt::format("{}:{}:{}", spec, with_backslashes(value_label(option), ":"),
                     zsh_action(values));
}

void print_zsh(llvm::raw_ostream& out, Usages usages) {
  out << "#compdef assertcat\n\n_assertcat() {\n  local -a subcommands=(\n";
  for (const Usage& usage : usages)
    out << "    " << shell_word(usage.name + ':' + usage.summary) << '\n';
  out << R"sh(  )
  if ((CURRENT == 2)); then
    [[ $PREFIX != -* ]] || subcommands=('--help:Show the help' '--version:Print the versions')
    _describe command subcommands
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
)sh";
  for (const Usage& usage : usages) {
    out << "  " << usage.name << ")\n    _arguments -s -S '--help[Show the help]'";
    for (const Option& option : usage.options) {
      for (const std::string_view name : spellings_of(option))
        out << " \\\n      "
            << shell_word(zsh_spec(option, name, values_of(option, usage, usages)));
    }
    out << "\n    ;;\n";
  }
  out << R"sh(  esac
}

# The file is either loaded from $fpath, as the function, or sourced.
if [[ $funcstack[1] == _assertcat ]]; then _assertcat "$@"; else compdef _assertcat assertcat; fi
)sh";
}

std::string fish_word(std::string_view text) { return '\'' + with_backslashes(text, "\\'") + '\''; }

std::string fish_action(const Values& values) {
  switch (values.type) {
    case Values::Type::kNothing:
      return "-f";
    case Values::Type::kFiles:
      return "-F";
    case Values::Type::kFolders:
      return "-f -a '(__fish_complete_directories)'";
    case Values::Type::kWords:
      return fmt::format("-f -a '{}'", values.words);
    default:
      return fmt::format("-f -a '(__fish_append , {})'", values.words);
  }
}

void print_fish(llvm::raw_ostream& out, Usages usages) {
  out << R"sh(function __assertcat_is
    set -l words (commandline -opc)
    test "$words[2]" = "$argv[1]"
end
complete -c assertcat -s h -l help -d 'Show the help'
complete -c assertcat -n __assertcat_is -s V -l version -d 'Print the versions'
)sh";
  for (const Usage& usage : usages) {
    out << fmt::format("complete -c assertcat -n __assertcat_is -f -a {} -d {}\n", usage.name,
                       fish_word(usage.summary));
    const std::string start =
        fmt::format("complete -c assertcat -n '__assertcat_is {}'", usage.name);
    // Files are the default, and -F here would offer them for the options' values too.
    if (const Values values = positional_values(usage, usages); values.type != Values::Type::kFiles)
      out << start << ' ' << fish_action(values) << '\n';
    for (const Option& option : usage.options) {
      if (is_positional(option)) continue;
      out << start;
      for (const llvm::StringRef name : spellings_of(option))
        out << (name.starts_with("--") ? " -l " : " -s ") << name.ltrim('-');
      if (!is_flag(option)) out << " -r " << fish_action(values_of(option, usage, usages));
      out << " -d " << fish_word(option.help) << '\n';
    }
  }
}

class CompletionCommand : public Command {
 public:
  Usage usage() override {
    return {.name = "completion",
            .summary = "Print the script that completes commands and options in a shell",
            .examples =
                "  source <(assertcat completion bash)    in ~/.bashrc\n"
                "  source <(assertcat completion zsh)     in ~/.zshrc, after compinit\n"
                "  assertcat completion fish | source     in ~/.config/fish/config.fish",
            .formats = {"text"},
            .options = {{"SHELL", "", "The shell", &shell_, {"bash", "zsh", "fish"}, true}},
            .unused = {"--exclude", "--jobs", "--color", "--quiet", "--verbose"}};
  }

  ExitCode run(Context& context) override {
    const auto print = shell_ == "bash" ? print_bash : shell_ == "zsh" ? print_zsh : print_fish;
    print(context.out.stream, Manual().usages());
    return ExitCode::kDone;
  }

 private:
  std::string shell_;
};

}  // namespace

std::unique_ptr<Command> make_completion_command() { return std::make_unique<CompletionCommand>(); }

}  // namespace assertcat::cli
