#include "languages/go/sites/sites.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>

#include "languages/go/sites/guards.h"
#include "languages/go/sites/instrumentor.h"
#include "support/text.h"

namespace assertcat::go {
namespace {

using Type = Observation::Type;
using enum Value::Form;

constexpr size_t kMaxWrapperDepth = 32;
// Wrappers that each call the next twice have exponentially many paths.
constexpr size_t kMaxWrapperVisits = 20'000;

// Which arguments of an SDK function say what it declares.
struct Signature {
  std::string_view name;
  const Assertion* assertion = nullptr;
  size_t message = 1;
  size_t argument_count = 0;  // at least
};

// A raw call ends in hit, mustHit, assertType, displayType and id, whatever the SDK's version.
constexpr size_t kHitFromEnd = 5;
constexpr size_t kMustHitFromEnd = 4;
constexpr size_t kAssertTypeFromEnd = 3;

std::vector<Signature> signatures_of(const Spellings& spellings) {
  std::vector<Signature> all = {{"AssertRaw", nullptr, 1, 12}, {"RichAssertRaw", nullptr, 1, 13}};
  for (const Assertion& assertion : sdk_assertions()) {
    const size_t message = assertion.message_index();
    all.push_back({spellings.of(assertion), &assertion, message, message + 2});
  }
  return all;
}

std::string name_of_wrapper(Code function) {
  const Node name = function->field("name");
  return name ? quote(name) : "a function literal";
}

class SiteFinder {
 public:
  SiteFinder(Program& program, Names& names, const Spellings& spellings, Catalog& catalog)
      : program_(program),
        catalog_(catalog),
        signatures_(signatures_of(spellings)),
        names_(names),
        calls_(names) {}

  void read(File& file) {
    names_.check_syntax(file);
    for (const Import& import : file.imports) {
      if (import.path == kLifecyclePackage) note_setup_calls(file, import);
      if (import.path != kAssertPackage) continue;
      for (const Signature& signature : signatures_) {
        for (const Code reference : names_.references_to(file, import, signature.name)) {
          for (const Use& use : calls_.uses_through(reference)) start(signature, reference, use);
        }
      }
    }
  }

  void finish() {
    llvm::StringSet<> messages;
    for (const Site& site : catalog_.sites) {
      if (site.in_manifest()) messages.insert(site.message);
    }
    for (auto& [message, phantom] : phantoms_) {
      if (!messages.contains(message)) catalog_.observations.push_back(std::move(phantom));
    }
    if (files_outside_.empty()) return;
    catalog_.notes.push_back(
        fmt::format("the Go programs also assert in {} outside the catalog, such as {}: name the "
                    "module's folder",
                    counted(files_outside_.size(), "file"), printable(*files_outside_.begin())));
  }

 private:
  void note_setup_calls(File& file, const Import& import) {
    if (!is_reported(file) || left_out_of(file) != LeftOut::kNo) return;
    for (const Code reference : names_.references_to(file, import, "SetupComplete")) {
      catalog_.observations.push_back({names_.location_of(reference), Type::kSetupComplete});
    }
  }

  [[nodiscard]] Code argument(size_t index) const {
    return sdk_call_->code.at(sdk_call_->arguments[index]);
  }
  Value value_from_end(size_t count) {
    return evaluate(argument(sdk_call_->arguments.size() - count), chain_, names_);
  }
  [[nodiscard]] const Use& outermost() const {
    return chain_.empty() ? *sdk_call_ : *chain_.back().call;
  }

  void start(const Signature& signature, Code reference, const Use& use) {
    signature_ = &signature;
    sdk_call_ = &use;
    is_accounted_for_ = false;
    if (!use.obstacle.empty()) return add_obstacle(use);
    if (use.arguments.size() < signature.argument_count) {
      return add_unresolved(
          use.code, {.reason = "it has too few arguments", .advice = "pass each one by itself"});
    }
    view_ = signature.assertion == nullptr
                ? InstrumentorView{.why_wrong = "it is a raw call"}
                : view_of_instrumentor(reference, use, argument(signature.message),
                                       names_.location_of(use.code).line, names_);
    note_phantom();
    follow();
    if (!is_accounted_for_) {
      add_unresolved(
          use.code,
          {.reason = "the message comes from a parameter, and no call that was read gets here",
           .advice = "scan the callers too"});
    }
  }

  void note_phantom() {
    const File& file = sdk_call_->code.file();
    if (!view_.declared || !is_reported(file) || left_out_of(file) != LeftOut::kNo) return;
    if (!view_.is_made_up) {
      const Value real = evaluate(argument(signature_->message), {}, names_);
      if (real.form != kString || real.text == view_.declared) return;
    }
    const bool fails = traits_of(signature_->assertion->kind).must_hit;
    phantoms_.emplace_back(
        *view_.declared,
        Observation{names_.location_of(sdk_call_->code), Type::kPhantom,
                    fmt::format("{}, which is never hit{}", in_quotes(*view_.declared),
                                fails ? " and fails every run" : "")});
  }

  // The message, then for a raw call its type and whether it must be hit.
  std::vector<Value> declared_values() {
    std::vector<Value> values = {evaluate(argument(signature_->message), chain_, names_)};
    if (signature_->assertion != nullptr) return values;
    values.push_back(value_from_end(kAssertTypeFromEnd));
    values.push_back(value_from_end(kMustHitFromEnd));
    return values;
  }

  void follow() {
    const std::vector<Value> values = declared_values();
    Value all{kString};
    for (const Value& value : values) {
      all = combine(std::move(all), "+", value.is_known() ? Value{kString} : value);
    }
    if (all.form == kParameter) return follow_callers(all.cause, values);
    const Value reached = is_reached_through_chain();
    if (is_ruled_out(reached)) {
      is_accounted_for_ = true;
      return;
    }
    if (!all.is_known()) {
      return add_unresolved(outermost().code,
                            {.reason = fmt::format("{} {}", quote(all.cause.node), all.why),
                             .advice = std::string(all.advice)});
    }
    if (reached.form == kUnmodelled) {
      return add_unresolved(
          outermost().code,
          {.reason =
               fmt::format("whether the wrapper asserts depends on {}, which was not worked out",
                           quote(reached.cause.node)),
           .advice = "give each assertion a wrapper of its own",
           .culprit = names_.location_of(reached.cause),
           .possible = possible_of(values)});
    }
    add_site(values);
  }

  void follow_callers(Code function, const std::vector<Value>& values) {
    if (is_in_chain(function)) {
      // A recursive call that hands its parameters on adds nothing, unless it passes a guard.
      const bool is_same =
          chain_.back().function.node == function.node &&
          std::ranges::equal(values, *inner_values_, {}, &Value::text, &Value::text);
      if (is_same && !depends_on_recursion(function)) return;
      return add_unresolved(outermost().code,
                            {.reason = fmt::format("{} calls itself", name_of_wrapper(function))});
    }
    if (chain_.size() == kMaxWrapperDepth || (!chain_.empty() && ++visits_ > kMaxWrapperVisits)) {
      return add_unresolved(
          outermost().code,
          {.reason = fmt::format(
               "it is past the limits of {} wrappers in a row and {} paths through them",
               kMaxWrapperDepth, kMaxWrapperVisits),
           .advice = "use fewer layers of wrappers"});
    }
    for (const Use& use : calls_.uses_of(function)) {
      if (!use.obstacle.empty()) {
        add_obstacle(use);
        continue;
      }
      chain_.push_back({function, &use});
      inner_values_ = &values;
      follow();
      chain_.pop_back();
    }
  }

  // Whether arguments could keep the first call from what the recursive one reaches.
  bool depends_on_recursion(Code function) {
    const Code inner = chain_.size() > 1 ? chain_[chain_.size() - 2].call->code : sdk_call_->code;
    const Link link{function, &outermost()};
    const Value reached = is_reached(inner, {&link, 1}, names_);
    return reached.form != kVaries && !reached.is(true);
  }

  Value is_reached_through_chain() {
    Value result = Value::of(true);
    Code call = sdk_call_->code;
    for (Chain rest = chain_; !rest.empty(); rest = rest.subspan(1)) {
      Value reached = is_reached(call, rest, names_);
      if (reached.is(false)) return reached;
      if (reached.form == kUnmodelled || (reached.form == kParameter && result.is(true))) {
        result = std::move(reached);
      }
      call = rest.front().call->code;
    }
    return result;
  }

  // What decides a guard may come from further out than the message does.
  bool is_ruled_out(const Value& reached) {
    if (reached.form != kParameter) return reached.is(false);
    const Code function = reached.cause;
    if (is_in_chain(function) || chain_.size() == kMaxWrapperDepth) return false;
    const std::vector<Use>& uses = calls_.uses_of(function);
    return !uses.empty() && std::ranges::all_of(uses, [&](const Use& use) {
      if (!use.obstacle.empty() || ++guard_visits_ > kMaxWrapperVisits) return false;
      chain_.push_back({function, &use});
      const bool rules_out = is_ruled_out(is_reached_through_chain());
      chain_.pop_back();
      return rules_out;
    });
  }

  [[nodiscard]] bool is_in_chain(Code function) const {
    return std::ranges::any_of(
        chain_, [&](const Link& link) { return link.function.node == function.node; });
  }

  // The first reason, from the outermost call inwards.
  [[nodiscard]] LeftOut left_out_of_chain() const {
    for (const Link& link : llvm::reverse(chain_)) {
      if (link.call->left_out != LeftOut::kNo) return link.call->left_out;
    }
    return sdk_call_->left_out;
  }

  // Notes a row, and says whether to list it.
  bool takes_row(const File& file) {
    is_accounted_for_ = true;
    if (!file.is_in_catalog && left_out_of(file) == LeftOut::kNo) {
      files_outside_.insert(file.source.path);
    }
    return is_reported(file);
  }

  [[nodiscard]] std::optional<RawForm> form_of(const std::vector<Value>& values) const {
    return signature_->assertion != nullptr ? RawForm{signature_->assertion->kind}
                                            : raw_form(values[1].text, values[2].is(true));
  }

  [[nodiscard]] std::vector<PossibleMessage> possible_of(const std::vector<Value>& values) const {
    const std::optional<RawForm> form = form_of(values);
    if (!form || values[0].form != kString) return {};
    return {{values[0].text, form->kind}};
  }

  void add_site(const std::vector<Value>& values) {
    const Code call = outermost().code;
    const Assertion* assertion = signature_->assertion;
    const std::optional<RawForm> form = form_of(values);
    if (!form)
      return add_unresolved(call, {.reason = "its assertType is none that the platform knows"});
    if (values[0].form != kString || !is_utf8(values[0].text)) {
      return add_unresolved(call, {.reason = "the message is not a string of valid UTF-8"});
    }
    if (!takes_row(call.file())) return;
    const Node function = named_function_around(call.node);
    Site site{.location = names_.location_of(call),
              .message = values[0].text,
              .kind = form->kind,
              .assertion = assertion,
              .call = signature_->name,
              .via = valid_utf8(chain_.empty() ? "" : outermost().callee->text()),
              .function = valid_utf8(function.field("name").text()),
              .class_name = valid_utf8(receiver_type_of(function)),
              .declares_itself = assertion == nullptr && value_from_end(kHitFromEnd).is(false),
              .left_out = left_out_of_chain()};
    if (outermost().callee->is("func_literal")) site.via = "func";
    if (site.in_manifest()) site.left_out = form->left_out;
    if (view_.declared != site.message) {
      site.platform_miss = chain_.empty() || !view_.declared ? view_.why_wrong
                                                             : "the message goes through a wrapper";
    }
    if (assertion != nullptr && assertion->operands == Operands::kCondition) {
      if (argument(0)->is("true")) site.condition = Condition::kTrue;
      if (argument(0)->is("false")) site.condition = Condition::kFalse;
    }
    const std::string_view why_off = program_.why_sdk_is_off(*call.file().package);
    if (site.in_manifest() && !why_off.empty()) {
      site.left_out = LeftOut::kBuildConstraint;
      if (!std::exchange(said_sdk_is_off_, true)) {
        catalog_.observations.push_back(
            {site.location, Type::kSdkCompiledOut, std::string(why_off)});
      }
    }
    catalog_.sites.push_back(std::move(site));
  }

  void add_obstacle(const Use& use) {
    add_unresolved(use.code, {.reason = use.obstacle, .advice = std::string(use.advice)});
  }

  void add_unresolved(Code place, UnresolvedSite site) {
    if (!takes_row(place.file())) return;
    site.location = names_.location_of(place);
    site.call = signature_->name;
    site.left_out = left_out_of(place.file());
    if (site.left_out == LeftOut::kNo) site.left_out = left_out_of_chain();
    catalog_.unresolved.push_back(std::move(site));
  }

  Program& program_;
  Catalog& catalog_;
  std::vector<Signature> signatures_;
  Names& names_;
  Calls calls_;
  std::vector<std::pair<std::string, Observation>> phantoms_;
  std::set<std::string> files_outside_;
  size_t visits_ = 0;
  size_t guard_visits_ = 0;
  bool said_sdk_is_off_ = false;

  // Of the SDK call that is being followed.
  const Signature* signature_ = nullptr;
  const Use* sdk_call_ = nullptr;
  InstrumentorView view_;
  std::vector<Link> chain_;
  const std::vector<Value>* inner_values_ = nullptr;  // without the chain's last link
  bool is_accounted_for_ = false;                     // by a row, or by a caller that rules it out
};

}  // namespace

void find_sites(Program& program, const Spellings& spellings, const Workers& workers,
                Catalog& catalog) {
  std::vector<File*> files;
  for (File& file : program.files()) {
    if (file.names_sdk && file.package != nullptr) files.push_back(&file);
  }
  Names names(program, catalog);
  if (program.shortcuts() == Shortcuts::kOn) names.parse_uses_of_sdk(files, workers);
  SiteFinder finder(program, names, spellings, catalog);
  for (File* file : files) finder.read(*file);
  finder.finish();
}

}  // namespace assertcat::go
