#include "trees/dockerfile/plan.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "support/text.h"
#include "trees/dockerfile/base_images.h"
#include "trees/dockerfile/copy.h"
#include "trees/dockerfile/mode.h"
#include "trees/dockerfile/shell/shell.h"

namespace assertcat::dockerfile {
namespace {

constexpr int kMaxStageDepth = 100;

// `COPY x /bin` puts x into that folder.
constexpr llvm::StringRef kUsualFolders =
    "/bin /etc /home /lib /mnt /opt /root /run /sbin /srv /tmp /usr/bin /usr/include /usr/lib "
    "/usr/local/bin /usr/local/include /usr/local/lib /usr/local/sbin /usr/local/share /usr/sbin "
    "/usr/share /usr/src /var/lib /var/log /var/tmp";

struct Stage {
  std::string name;
  std::span<const Instruction> instructions;  // FROM first
  std::optional<Plan> plan;
  std::map<std::string, std::string> arguments;
  // Set by an ENV and then by an ARG. BuildKit takes the later, and other builders the ENV.
  std::set<std::string> ambiguous;
  bool is_started = false;
};

// The grammar wants a redirection after its command, so `<<END bash` becomes `bash <<END`.
std::string with_heredoc_last(const std::string& command) {
  std::vector<std::string> words = split_words(command, '\\');
  if (words.empty() || !heredoc_opened_by(words[0]) ||
      command.find_first_of("&|;") != std::string::npos) {
    return command;
  }
  std::ranges::rotate(words, words.begin() + 1);
  return llvm::join(words, " ");
}

}  // namespace

// Plans the stages that the target needs, and no other.
class Planner::Build {
 public:
  Build(Planner& planner, const BuildRequest& request) : planner_(planner), request_(request) {
    ErrorOr<std::string> text = request.inline_text;
    if (text->empty()) text = planner.listing_.read(request.dockerfile);
    if (!text) throw Fault(describe_read_error(text.getError(), kMaxDockerfileBytes));
    file_ = parse(*text);
    globals_.values = {{"TARGETPLATFORM", "linux/amd64"},
                       {"TARGETOS", "linux"},
                       {"TARGETARCH", "amd64"},
                       {"TARGETVARIANT", ""},
                       {"TARGETSTAGE", request.target.empty() ? "default" : request.target},
                       {"BUILDOS", "linux"},
                       {"BUILDARCH", {kBaseText}},
                       {"BUILDPLATFORM", {kBaseText}}};
    for (const Instruction& next : file_.instructions) {
      if (next.keyword == Keyword::kFrom) {
        const std::vector<std::string> words = split_words(next.arguments, file_.escape);
        stages_.push_back({words.size() == 3 ? llvm::StringRef(words[2]).lower() : "", {&next, 1}});
      } else if (!stages_.empty()) {
        stages_.back().instructions = {stages_.back().instructions.data(), &next + 1};
      } else {
        for (const std::string& word : split_words(next.arguments, file_.escape)) {
          const auto [name, value] = argument_declared_by(word, globals_);
          if (value) globals_.values[name] = *value;
        }
      }
    }
  }

  Plan run() && {
    Stage* target =
        request_.target.empty() ? &stages_.back() : stage_named(request_.target, stages_);
    if (target == nullptr) {
      throw Fault(fmt::format("it has no stage {} to build", in_quotes(request_.target)));
    }
    Plan plan = plan_of(*target);
    plan.stages.clear();
    for (const Stage& stage : stages_) {
      if (stage.name.empty()) continue;
      plan.stages.push_back(stage.name);
      if (!stage.is_started) history_.unused_stages.insert(stage.name);
    }
    plan.history = std::move(history_);
    return plan;
  }

 private:
  static Stage* stage_named(llvm::StringRef name, std::span<Stage> stages) {
    const auto found = std::ranges::find(stages, name.lower(), &Stage::name);
    return found == stages.end() || name.empty() ? nullptr : &*found;
  }

  [[nodiscard]] std::pair<std::string, std::optional<std::string>> argument_declared_by(
      const std::string& word, const Variables& variables) const {
    const std::string name = word.substr(0, word.find('='));
    if (request_.arguments && request_.arguments->contains(name)) {
      return {name, request_.arguments->at(name)};
    }
    if (name != word) {
      return {name, Expander(variables, file_.escape).word(word.substr(name.size() + 1))};
    }
    if (const auto global = globals_.values.find(name); global != globals_.values.end()) {
      return {name, global->second};
    }
    if (variables.values.contains(name)) return {name, std::nullopt};
    return {name, request_.arguments ? "" : std::string{kUnsetArgument}};
  }

  const Step* add_step(const Instruction& instruction) {
    return &planner_.records_.steps.emplace_back(
        Step{request_.dockerfile, instruction.line, instruction.last_line, instruction.text});
  }

  const Plan& plan_of(Stage& stage) {
    if (stage.plan) return *stage.plan;
    const Instruction& from = stage.instructions.front();
    if (std::exchange(stage.is_started, true)) throw Fault("this stage needs itself", from.line);
    const llvm::SaveAndRestore deeper(planner_.depth_, planner_.depth_ + 1);
    if (planner_.depth_ > kMaxStageDepth) {
      throw Fault("stages are built on each other more than 100 deep, the limit", from.line);
    }
    if (request_.named_images.contains(stage.name)) {
      const Step* step = add_step(from);
      Plan& plan = stage.plan.emplace(image_named(stage.name, step));
      plan.from = plan.last = step;
      return plan;
    }
    const Expander expander(globals_, file_.escape);
    const std::string name = expander.word(split_words(from.arguments, file_.escape).front());
    const Step* step = add_step(from);
    Stage* base = stage_named(name, {stages_.data(), &stage});
    Plan plan = base != nullptr ? plan_of(*base) : image_named(name, step);
    if (base != nullptr) {
      stage.arguments = base->arguments;
      stage.ambiguous = base->ambiguous;
    }
    if (const auto platform = from.flag("platform")) plan.platform = expander.word(*platform);
    plan.from = plan.last = step;
    bool has_command = false;
    for (Instruction trigger : std::exchange(plan.triggers, {})) {
      trigger.is_trigger = false;
      trigger.line = trigger.last_line = from.line;
      apply(trigger, stage, plan, has_command);
    }
    for (const Instruction& next : stage.instructions.subspan(1))
      apply(next, stage, plan, has_command);
    return stage.plan.emplace(std::move(plan));
  }

  Plan image_named(llvm::StringRef written, const Step* step) {
    const auto named = request_.named_images.find(
        written.drop_back(written.ends_with(":latest") ? sizeof(":latest") - 1 : 0).str());
    const std::string name = named != request_.named_images.end() ? named->second : written.str();
    if (const std::optional<BuildRequest> request = planner_.find_image_(name, request_)) {
      if (const std::shared_ptr<const Plan> built = planner_.plan(*request)) {
        Plan plan = *built;
        const History other = std::exchange(plan.history, {});
        llvm::append_range(history_.commands, other.commands);
        for (const auto& [at, cause] : other.unfollowed) history_.add_unfollowed(at, cause);
        history_.copied.insert(other.copied.begin(), other.copied.end());
        return plan;
      }
    }
    Plan plan{.files = FileTree(planner_.listing_.files()), .base = name, .base_step = step};
    if (name == "scratch") return plan;
    plan.knows_base = is_public_image(name);
    if (repository_of(name).starts_with("arm64v8/")) plan.platform = "linux/arm64";
    const bool is_ours = file_name_of(repository_of(name)) == "assertcat";
    plan.files.begin(step, 0);
    plan.files.make_folder("/").opening = {
        step, plan.knows_base || is_ours ? Reach::kOwnFiles : Reach::kAnything};
    for (const llvm::StringRef folder : llvm::split(kUsualFolders, ' ')) {
      plan.files.make_folder(folder);
    }
    plan.files.disturb("/", {}, Changes::all(step));
    // Few public images start elsewhere, and none in a folder of the platform's.
    if (!plan.knows_base) plan.config.working_directory = {kAnyText};
    return plan;
  }

  // The files that `--from` names, or the context.
  FileTree files_from(const std::string& given, const Step* step) {
    const std::string name = Expander(globals_, file_.escape).word(given);
    if (name.empty()) return context();
    if (const auto named = request_.named_contexts.find(name);
        named != request_.named_contexts.end()) {
      return files_in(named->second, named->second + "/.dockerignore");
    }
    size_t index = 0;
    Stage* stage = llvm::to_integer(name, index, 10) && index < stages_.size()
                       ? &stages_[index]
                       : stage_named(name, stages_);
    return stage != nullptr ? plan_of(*stage).files : image_named(name, step).files;
  }

  FileTree context() { return files_in(request_.context, ignore_file()); }

  // The first that is there. Only Podman and Buildah build a Containerfile unasked.
  [[nodiscard]] std::string ignore_file() const {
    std::vector<std::string> paths = {request_.dockerfile + ".dockerignore"};
    if (llvm::StringRef(file_name_of(request_.dockerfile)).contains_insensitive("containerfile")) {
      paths.push_back(request_.dockerfile + ".containerignore");
      paths.push_back(join_path(request_.context, ".containerignore"));
    }
    const auto found = std::ranges::find_if(
        paths, [&](const std::string& path) { return !!resolve(planner_.listing_.files(), path); });
    return found != paths.end() ? *found : join_path(request_.context, ".dockerignore");
  }

  FileTree files_in(const std::string& folder, const std::string& ignore_file) {
    Listing& listing = planner_.listing_;
    std::shared_ptr<Entry>& root = planner_.contexts_[{folder, ignore_file}];
    if (!root) {
      const ErrorOr<std::string> text = listing.read(ignore_file);
      const IgnoreFile patterns(text ? *text : "", IgnoreFile::Dialect::kDocker);
      root = listing.folder(folder);
      if (!patterns.empty()) root = without_ignored(*root, patterns);
    }
    return FileTree(listing.files(), root);
  }

  [[nodiscard]] Variables variables_of(const Stage& stage, const Plan& plan) const {
    Variables variables{{plan.config.environment.begin(), plan.config.environment.end()}};
    variables.values.insert(stage.arguments.begin(), stage.arguments.end());
    for (const std::string& name : stage.ambiguous) variables.values[name] = {kAnyText};
    if (!request_.arguments) {
      llvm::append_range(variables.defaults, llvm::make_first_range(stage.arguments));
    }
    if (plan.base != "scratch") variables.others = {plan.knows_base ? kBaseText : kAnyText};
    variables.values.try_emplace("PATH", std::string{kBaseText});
    variables.values.try_emplace("HOME", plan.base == "scratch" ? "" : std::string{kBaseText});
    return variables;
  }

  void apply(const Instruction& next, Stage& stage, Plan& plan, bool& has_command) try {
    const Step* step = plan.last = add_step(next);
    if (next.is_trigger) {
      plan.triggers.push_back(next);
      return;
    }
    const Variables variables = variables_of(stage, plan);
    const Expander expander(variables, file_.escape);
    ImageConfig& config = plan.config;
    const bool knows_user = plan.knows_base || plan.user_step != nullptr;
    plan.files.begin(step, knows_user ? owner_named(config.user) : kUnknownOwner);
    switch (next.keyword) {
      case Keyword::kArg:
        declare_arguments(next, stage, plan);
        break;
      case Keyword::kEnv:
        set_environment(next, expander, stage, plan);
        break;
      case Keyword::kWorkdir:
        config.working_directory = absolute_word(folder_of(plan), expander.word(next.arguments));
        if (is_known(config.working_directory)) {
          plan.files.make_folder(plan.files.look_up(config.working_directory).path);
        }
        break;
      case Keyword::kUser:
        config.user = expander.word(next.arguments);
        plan.user_step = step;
        break;
      case Keyword::kShell:
        plan.shell = next.list.value_or(plan.shell);
        break;
      case Keyword::kCmd:
        config.command = command_of(next, next.arguments, plan);
        plan.command_step = step;
        has_command = true;
        break;
      case Keyword::kEntrypoint:
        config.entrypoint = command_of(next, next.arguments, plan);
        plan.entry_point_step = step;
        if (!has_command) config.command.clear();
        break;
      case Keyword::kAdd:
      case Keyword::kCopy:
        copy(next, variables, plan);
        break;
      case Keyword::kRun:
        run(next, variables, plan);
        break;
      default:
        break;
    }
  } catch (Fault& fault) {
    if (fault.line == 0 && fault.file.empty()) fault.line = next.line;
    throw;
  }

  static std::string folder_of(const Plan& plan) {
    return plan.config.working_directory.empty() ? "/" : plan.config.working_directory;
  }

  static std::vector<std::string> command_of(const Instruction& next, std::string script,
                                             const Plan& plan) {
    if (next.list) return *next.list;
    std::vector<std::string> words = plan.shell;
    words.push_back(std::move(script));
    return words;
  }

  void declare_arguments(const Instruction& next, Stage& stage, const Plan& plan) const {
    for (const std::string& word : split_words(next.arguments, file_.escape)) {
      const auto [name, value] = argument_declared_by(word, variables_of(stage, plan));
      if (!value) continue;
      stage.arguments[name] = *value;
      const auto set = plan.config.environment.find(name);
      if (set != plan.config.environment.end() && set->second != *value &&
          *value != std::string{kUnsetArgument}) {
        stage.ambiguous.insert(name);
      }
    }
  }

  void set_environment(const Instruction& next, const Expander& expander, Stage& stage,
                       Plan& plan) const {
    std::vector<std::string> words = split_words(next.arguments, file_.escape);
    if (!contains(words[0], "=")) {
      words = {words[0] + '=' +
               llvm::StringRef(next.arguments).substr(words[0].size()).ltrim().str()};
    }
    for (const llvm::StringRef word : words) {
      const std::string name = expander.word(word.split('=').first);
      plan.config.environment[name] = expander.word(word.split('=').second);
      plan.set_variables[name] = plan.last;
      stage.ambiguous.erase(name);
    }
  }

  void copy(const Instruction& next, const Variables& variables, Plan& plan) {
    const Expander expander(variables, file_.escape);
    const auto flag = [&](std::string_view name) -> std::optional<std::string> {
      const std::optional<std::string> value = next.flag(name);
      return value ? std::optional(expander.word(*value)) : std::nullopt;
    };
    const auto is_on = [&](std::string_view name) {
      return llvm::StringRef(flag(name).value_or("false")).lower() != "false";
    };
    std::vector<std::string> words = next.list.value_or(split_words(next.arguments, file_.escape));
    Copy copy{.step = plan.last,
              .is_add = next.keyword == Keyword::kAdd,
              .is_from_context = !flag("from") || request_.named_contexts.contains(*flag("from")),
              .destination = expander.word(words.back()),
              .working_directory = folder_of(plan),
              .mode = flag("chmod"),
              .owner = flag("chown"),
              .keeps_parents = is_on("parents"),
              // BuildKit drops --link where it has to change a mode.
              .is_layer_of_its_own = is_on("link") && !flag("chmod")};
    if (flag("unpack")) copy.unpacks = is_on("unpack");
    words.pop_back();
    for (const std::string& word : words) {
      if (next.list || !heredoc_opened_by(word)) copy.sources.push_back(expander.word(word));
    }
    for (const Heredoc& text : next.heredocs) {
      // Its escape is the backslash, whatever the Dockerfile's is.
      copy.texts.push_back(
          {text.name, text.expands ? Expander(variables, '\\').body(text.body) : text.body});
    }
    for (const auto& [name, value] : next.flags) {
      if (name != "exclude") continue;
      // Unlike in an ignore file, a pattern that starts with a slash matches nothing.
      if (const std::string pattern = expander.word(value); !pattern.starts_with('/'))
        copy.excludes += pattern + '\n';
    }
    const FileTree from = files_from(next.flag("from").value_or(""), plan.last);
    const size_t missing = history_.missing_sources;
    apply_copy(copy, from, plan.files, history_);
    // --parents takes its sources for patterns, which may match nothing.
    if (history_.missing_sources > missing && !flag("from") && !copy.keeps_parents &&
        (request_.arguments || !contains(next.arguments, "$"))) {
      add_ignored_sources(copy, from);
    }
  }

  // Podman reads another file than Docker, or an exception lets in what is made before the build.
  [[nodiscard]] bool may_let_in(const std::string& path) const {
    const std::string podmans = join_path(request_.context, ".containerignore");
    if (ignore_file() != podmans && resolve(planner_.listing_.files(), podmans)) return true;
    const ErrorOr<std::string> text = planner_.listing_.read(ignore_file());
    return text && llvm::any_of(llvm::split(*text, '\n'), [&](llvm::StringRef line) {
             line = line.trim();
             return line.consume_front("!") && is_within(absolute_path("/", line), path);
           });
  }

  void add_ignored_sources(const Copy& copy, const FileTree& context) {
    const FileTree whole(planner_.listing_.files(), planner_.listing_.folder(request_.context));
    for (const std::string& source : copy.sources) {
      const std::string path = absolute_path("/", source);
      if (source.find_first_of("*?[") != std::string::npos || !whole.look_up(path).entry ||
          context.look_up(path, FollowLast::kNo).entry) {
        continue;
      }
      // This context is likelier than one that lacks the source, and less so than one that works.
      --history_.missing_sources;
      ++history_.missing_operands;
      if (may_let_in(path)) continue;
      Fault& fault = history_.ignored_sources.emplace_back(
          fmt::format("{} leaves out {}, so the build fails here", file_name_of(ignore_file()),
                      in_quotes(source)),
          copy.step->line);
      fault.file = request_.dockerfile;
    }
  }

  // Gives what was at the mount's target before.
  std::optional<Lookup> mount(const std::string& options, Plan& plan) {
    std::map<llvm::StringRef, std::string> given;
    for (const llvm::StringRef option : llvm::split(options, ',')) {
      llvm::StringRef key = option.split('=').first;
      if (key == "dst" || key == "destination") key = "target";
      given[key == "src" ? "source" : key] = option.split('=').second;
    }
    const std::string target = absolute_word(folder_of(plan), given["target"]);
    if (given["target"].empty() || !is_known(target) || target == "/") return std::nullopt;
    Lookup old = plan.files.look_up(target);
    Entry mounted = plan.files.new_opaque({plan.last});
    if (given["type"].empty() || given["type"] == "bind") {
      const Lookup source = files_from(given["from"], plan.last).look_up(given["source"]);
      if (source.entry) mounted = *source.entry;
      if (!source.entry) mounted.opening.widen(source.uncertainty);
      for_each_entry(mounted, "", [&](const std::string&, const Entry& entry) {
        if (entry.content == Entry::Content::kCheckout) history_.copied.insert(entry.data);
      });
    }
    plan.files.put(old.path, std::move(mounted));
    return old;
  }

  void run(const Instruction& next, const Variables& variables, Plan& plan) {
    std::vector<Lookup> covered;
    for (const auto& [name, value] : next.flags) {
      if (name != "mount") continue;
      if (auto old = mount(Expander(variables, file_.escape).word(value), plan)) {
        covered.push_back(std::move(*old));
      }
    }
    Workspace stage{plan.files,
                    history_,
                    planner_.records_.commands,
                    plan.last,
                    planner_.manifest_file_,
                    {plan.base, plan.base_step}};
    std::string script = next.arguments;
    const bool is_one_text = next.heredocs.size() == 1 && split_words(script, '\\').size() == 1;
    if (next.heredocs.size() == 1) script = with_heredoc_last(script);
    for (const Heredoc& text : next.heredocs) {
      script = is_one_text ? text.body : fmt::format("{}\n{}{}", script, text.body, text.name);
    }
    if (is_one_text && script.starts_with("#!")) {
      follow_script(stage, script, variables, folder_of(plan));
    } else {
      follow_command(stage, command_of(next, script, plan), variables, folder_of(plan));
    }
    for (const Lookup& old : llvm::reverse(covered)) {
      plan.files.remove(old.path);
      if (old.entry) plan.files.put(old.path, *old.entry);
    }
  }

  Planner& planner_;
  const BuildRequest& request_;
  Dockerfile file_;
  Variables globals_;
  std::vector<Stage> stages_;
  History history_;
};

void History::add_unfollowed(const Step* step, std::string cause) {
  if (std::ranges::find(unfollowed, step, &Unfollowed::step) == unfollowed.end()) {
    unfollowed.push_back({step, std::move(cause)});
  }
}

std::shared_ptr<const Plan> Planner::plan(const BuildRequest& request) {
  const auto [known, is_new] = plans_.try_emplace(request);
  if (!is_new) return known->second;
  try {
    return known->second = std::make_shared<const Plan>(Build(*this, request).run());
  } catch (Fault& fault) {
    plans_.erase(known);
    if (fault.file.empty()) fault.file = request.dockerfile;
    throw;
  }
}

}  // namespace assertcat::dockerfile
