#include "languages/cpp/schedule/switches.h"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <set>

#include <fmt/core.h>

#include "languages/cpp/text/raw_lexer.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::cpp {
namespace {

using Switches = std::vector<MacroFlag>;

constexpr size_t kMostTrials = 200;

const MacroFlag* last_flag_for(std::string_view name, std::span<const MacroFlag> flags) {
  const auto found = std::ranges::find(flags.rbegin(), flags.rend(), name, &MacroFlag::name);
  return found != flags.rend() ? &*found : nullptr;
}

bool is_on(const MacroFlag* flag) {
  return flag != nullptr && flag->defines && flag->value() != "0";
}

bool mentions_antithesis(llvm::StringRef name) {
  return name.contains_insensitive("antithesis") || name.contains_insensitive("voidstar");
}

// Other reserved names are the compiler's. The library's feature tests hold wherever the SDK
// builds.
bool may_be_switch(llvm::StringRef name) {
  return !name.starts_with("__") || mentions_antithesis(name) ||
         name.contains_insensitive("fuzz") || name.starts_with("__cpp_lib_");
}

// A file whose own conditions decide whether the SDK is on.
struct Gate {
  const File* file = nullptr;
  bool is_direct = false;  // one of them is around the SDK's header itself
};

class Gates {
 public:
  explicit Gates(const Project& project) : project_(project) {
    for (const File* file : project.members()) {
      for (const auto [include, targets] :
           llvm::zip(project.files().outline(*file).includes, project.member(*file).targets)) {
        for (const File* target : targets) {
          if (!include.conditional && project_.node(*target).names_sdk)
            always_included_.insert(target);
          if (include.conditional &&
              (project_.node(*target).is_sdk || project_.node(*target).names_sdk)) {
            guarded_.emplace_back(file, target);
          }
        }
      }
    }
  }

  [[nodiscard]] std::vector<Gate> list() const {
    std::vector<Gate> gates;
    for (const auto& [file, target] : guarded_) {
      if (project_.node(*target).is_sdk) gates.push_back({file, true});
    }
    const auto turns_off = [&](const File* file) {
      return llvm::any_of(project_.files().outline(*file).macros,
                          [](const Outline::Macro& macro) { return macro.name == kOffSwitch; });
    };
    const bool can_turn_off = llvm::any_of(project_.members(), turns_off);
    for (const File* file : project_.members()) {
      // A irregular file may include the header by a macro.
      if (project_.node(*file).names_sdk && (can_turn_off || project_.node(*file).irregular))
        gates.push_back({file});
    }
    // A condition around some header that asserts is a feature's, unless it is the only way in.
    for (const auto& [file, target] : guarded_) {
      if (!project_.node(*target).is_sdk && !always_included_.contains(target) &&
          !project_.member(*target).examined &&
          std::ranges::count(gates, target, &Gate::file) == 0) {
        gates.push_back({file});
      }
    }
    const bool only_way_in = !has_open_way();
    for (const File* file : project_.members()) {
      if (!project_.node(*file).reaches_sdk || !project_.member(*file).gates_includes) continue;
      const std::vector<const File*> headers = included_by(*file, /*conditional=*/true);
      const auto reaches_sdk = [&](const File* header) {
        return project_.node(*header).reaches_sdk;
      };
      const auto is_fallback = [&](const File* header) {
        return !project_.node(*header).reaches_sdk && defines_stub(*header);
      };
      if (llvm::any_of(headers, reaches_sdk) &&
          (only_way_in || defines_stub(*file) || llvm::any_of(headers, is_fallback))) {
        gates.push_back({file});
      }
    }
    return gates;
  }

 private:
  [[nodiscard]] std::vector<const File*> included_by(const File& file, bool conditional) const {
    std::vector<const File*> headers;
    for (const auto [include, targets] :
         llvm::zip(project_.files().outline(file).includes, project_.member(file).targets)) {
      if (include.conditional != conditional) continue;
      for (const File* target : targets) {
        if (!project_.node(*target).is_sdk) headers.push_back(target);
      }
    }
    return headers;
  }

  // Whether some source comes to a file that names the SDK under no condition.
  [[nodiscard]] bool has_open_way() const {
    std::vector<const File*> pending;
    llvm::DenseSet<const File*> passed;
    for (const File* file : project_.members()) {
      if (file->is_source) pending.push_back(file);
    }
    while (!pending.empty()) {
      const File* file = pending.back();
      pending.pop_back();
      if (project_.node(*file).names_sdk) return true;
      if (!project_.node(*file).reaches_sdk || !passed.insert(file).second) continue;
      llvm::append_range(pending, included_by(*file, /*conditional=*/false));
    }
    return false;
  }

  // A definition that does not assert, of a macro that elsewhere does.
  [[nodiscard]] bool defines_stub(const File& file) const {
    const auto asserts = [&](std::string_view word) {
      return !project_.macros().call_behind(word).empty();
    };
    return llvm::any_of(project_.files().outline(file).macros, [&](const Outline::Macro& macro) {
      if (macro.undefines || !asserts(macro.name)) return false;
      bool wraps = false;
      for_each_word(macro.body, [&](std::string_view word) { wraps |= asserts(word); });
      return !wraps;
    });
  }

  const Project& project_;
  llvm::DenseSet<const File*> always_included_;
  std::vector<std::pair<const File*, const File*>> guarded_;
};

class Search {
 public:
  Search(const Project& project, Gate gate, const Command* command, ReadAs language,
         Configurations& configurations)
      : project_(project),
        gate_(gate),
        command_(command),
        language_(language),
        configurations_(configurations) {}

  // The fewest flags that turn the SDK on, after `known`. Empty if none is needed or none helps.
  Switches run(const Switches& known) {
    // Most switches need no value, and trying none first leaves the trials to those that go
    // together.
    std::optional<Switches> found = run_with(known, {});
    if (!found) found = run_with(known, likely_values());
    return found.value_or(Switches());
  }

 private:
  std::optional<Switches> run_with(const Switches& known, std::span<const std::string> values) {
    std::deque<Switches> pending = {known};
    std::set<std::set<MacroFlag>> planned;
    for (size_t trial = 0; trial < kMostTrials && !pending.empty(); ++trial) {
      const Switches tried = std::move(pending.front());
      pending.pop_front();
      const Unit unit{gate_.file, &configurations_.of(command_, language_, tried)};
      const auto nothing = [](const File&) { return false; };
      Reading reading =
          read_once(project_, {.unit = &unit, .reports_on = nothing}, {.all_includes = true});
      if (reading.sdk_on && (reading.includes_sdk_itself || !gate_.is_direct)) {
        return Switches(tried.begin() + known.size(), tried.end());
      }
      if (reading.gate.empty() && !reading.sdk_on) reading.gate = std::move(reading.far_gate);
      if (llvm::any_of(reading.gate, [&](const std::string& name) { return is_refused(name); }))
        break;
      std::ranges::partition(reading.gate,
                             [](const auto& name) { return mentions_antithesis(name); });
      for (const std::string& name : reading.gate) {
        if (last_flag_for(name, tried) != nullptr) continue;
        for (MacroFlag& flag : choices_for(name, unit.configuration->flags, values)) {
          Switches next = tried;
          next.push_back(std::move(flag));
          if (planned.emplace(next.begin(), next.end()).second) pending.push_back(std::move(next));
        }
      }
    }
    return std::nullopt;
  }

  // What the gate's conditions may compare a switch with: small levels, numbers and other macros.
  [[nodiscard]] std::vector<std::string> likely_values() const {
    std::vector<std::string> values = {"2", "3"};
    const auto add = [&](std::string value) {
      if (value != "0" && value != "1" && !llvm::is_contained(values, value)) {
        values.push_back(std::move(value));
      }
    };
    const Outline& outline = project_.files().outline(*gate_.file);
    for_each_hash_line(outline.directives, [&](const Directive& directive) {
      if (directive.keyword != "if" && directive.keyword != "elif") return;
      RawLexer lexer(directive.rest, RawLexer::Directives::kNo);
      bool compares = false;
      while (const RawToken token = lexer.next()) {
        if (uint32_t number = 0; !llvm::StringRef(token.text).getAsInteger(0, number)) {
          add(std::to_string(number));
          add(std::to_string(number + 1));
        } else if (compares && token.is_word()) {
          add(std::string(token.text));
        }
        compares = token.text.ends_with('=');
      }
    });
    return values;
  }

  [[nodiscard]] bool is_refused(std::string_view name) const {
    const MacroFlag* flag = last_flag_for(name, configurations_.own().macros);
    return flag != nullptr && !is_on(flag);
  }

  [[nodiscard]] Switches choices_for(const std::string& name, const Flags& flags,
                                     std::span<const std::string> values) const {
    if (last_flag_for(name, configurations_.own().macros) != nullptr) return {};
    if (!may_be_switch(name)) return {};
    const MacroFlag* flag = last_flag_for(name, flags.macros);
    if (is_on(flag)) return {{name, false}};
    Switches choices = {{name}};
    for (const std::string& value : values) choices.push_back({fmt::format("{}={}", name, value)});
    return choices;
  }

  const Project& project_;
  Gate gate_;
  const Command* command_;
  ReadAs language_;
  Configurations& configurations_;
};

// The command with which each gate is read: a source's own first, or the first to reach a header.
class GateCommands {
 public:
  GateCommands(const Project& project, std::span<const Command> commands) : project_(project) {
    for (const Command& command : commands) own_.try_emplace(command.file, &command);
    IncludeClosure closure(project);
    for (const ReadAs language : {ReadAs::kC, ReadAs::kCpp}) {
      closure.clear();
      for (const Command& command : commands) {
        if (command.language() != language || !project.node(*command.file).reaches_sdk) continue;
        for (const File* file : closure.extend(*command.file)) reaching_[language][file] = &command;
      }
    }
  }

  // A header may choose an SDK for each language, by a switch for each.
  [[nodiscard]] std::vector<std::pair<ReadAs, const Command*>> of(const File& gate) {
    if (gate.is_source) {
      const Command* own = own_.lookup(&gate);
      return {{own != nullptr ? own->language() : project_.language_of(gate), own}};
    }
    const auto in = [&](ReadAs language) {
      return std::pair(language, reaching_[language].lookup(&gate));
    };
    if (project_.node(gate).reaches_c_sdk) return {in(ReadAs::kC), in(ReadAs::kCpp)};
    return {in(ReadAs::kCpp)};
  }

 private:
  using ByFile = llvm::DenseMap<const File*, const Command*>;

  const Project& project_;
  ByFile own_;
  std::map<ReadAs, ByFile> reaching_;
};

std::string_view title_of(ReadAs language) {
  return (language == ReadAs::kC ? kCLanguage : kLanguage).title;
}

}  // namespace

std::vector<MacroFlag> find_switches(const Project& project, std::span<const Command> commands,
                                     Configurations& configurations,
                                     std::vector<std::string>& notes) {
  Switches switches;
  const auto turns_off = [](const Command& command) {
    const MacroFlag* flag = last_flag_for(kOffSwitch, command.flags.macros);
    return flag != nullptr && flag->defines;
  };
  const auto off = std::ranges::find_if(commands, turns_off);
  if (off != commands.end() && last_flag_for(kOffSwitch, configurations.own().macros) == nullptr) {
    switches.push_back({std::string(kOffSwitch), false});
    notes.push_back(
        fmt::format("{1} is read with -U{0}, though the compile commands define it; "
                    "pass -p or -D{0} to keep it",
                    kOffSwitch, title_of(off->language())));
  }
  GateCommands gate_commands(project, commands);
  for (const Gate& gate : Gates(project).list()) {
    for (const auto& [language, command] : gate_commands.of(*gate.file)) {
      for (MacroFlag& flag :
           Search(project, gate, command, language, configurations).run(switches)) {
        notes.push_back(fmt::format(
            "{} is read with -{}{}, which turns the SDK on in {}; pass -p or -{}{} to "
            "decide otherwise",
            title_of(language), flag.defines ? 'D' : 'U', printable(flag.text),
            printable(gate.file->path), flag.defines ? 'U' : 'D', printable(flag.name())));
        switches.push_back(std::move(flag));
      }
    }
  }
  return switches;
}

}  // namespace assertcat::cpp
