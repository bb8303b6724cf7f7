#include "java/class_scan.h"

#include <algorithm>
#include <map>
#include <optional>

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include "java/class_file.h"
#include "java/lower.h"
#include "java/names.h"

namespace assertcat::java {
namespace {

using bytecode::Action;
using bytecode::Call;
using bytecode::Origin;
using bytecode::Step;
using Type = bytecode::Constant::Type;

constexpr std::string_view kAssert = "com/antithesis/sdk/Assert";
constexpr std::string_view kAssertType = "com/antithesis/sdk/Assert$AssertType";
constexpr std::string_view kLifecycle = "com/antithesis/sdk/Lifecycle";
constexpr std::string_view kRawAssert = "rawAssert";
constexpr std::string_view kSetupComplete = "setupComplete";

enum RawArgument {
  kRawType = 0,
  kRawCondition = 8,
  kRawMessage = 9,
  kRawHit = 11,
  kRawMustHit = 12
};

// Shading may have put a prefix before the SDK's package.
bool is_class(std::string_view name, std::string_view sdk_class) {
  if (!name.ends_with(sdk_class)) return false;
  name.remove_suffix(sdk_class.size());
  return name.empty() || name.ends_with('/');
}

// Every use of a class, of whatever kind, goes through a class constant.
bool names_sdk(const ConstantPool& pool) {
  for (size_t index = 1; index < pool.size(); ++index) {
    if (pool.tag(index) != Tag::kClass) continue;
    const std::string_view name = pool.class_name(index);
    if (is_class(name, kAssert) || is_class(name, kLifecycle)) return true;
  }
  return false;
}

// The name as static text, or "" if it is not that of an assertion.
std::string_view assertion_named(std::string_view name) {
  if (const Assertion* assertion = find_assertion(Language::kJava, name)) return assertion->java;
  return name == kRawAssert ? kRawAssert : "";
}

class ClassScan {
 public:
  ClassScan(const ClassFile& file, bytecode::Recorder& recorder, bytecode::Budget& budget)
      : file_(file),
        pool_(file.pool),
        recorder_(recorder),
        budget_(budget),
        class_name_(written_class_name(file)),
        source_(source_path(file)),
        bootstrap_targets_(read_bootstrap_targets(file)) {}

  void run() {
    std::vector<const Method*> users;
    for (const Method& method : file_.methods) {
      // The compiler repeats each serializable lambda there.
      if (pool_.utf8(method.name) == "$deserializeLambda$") continue;
      if (survey(method)) users.push_back(&method);
    }
    for (const Method* method : users) {
      const Origin origin{class_name_, function_of(*method), source_};
      try {
        record(*method, origin);
      } catch (const bytecode::Unreadable& fault) {
        recorder_.add_unreadable(fmt::format("{}: {}", origin.describe(), fault.what()));
      }
    }
  }

 private:
  using Signature = std::pair<std::string_view, std::string_view>;

  // The SDK's name for the member, as static text, or "" if we do not look for it.
  [[nodiscard]] std::string_view sdk_method(uint32_t index) const {
    const Member member = pool_.member(index);
    if (is_class(member.owner, kAssert)) return assertion_named(member.name);
    return is_class(member.owner, kLifecycle) && member.name == kSetupComplete ? kSetupComplete
                                                                               : "";
  }

  // The members that the step makes a lambda or a handle of.
  [[nodiscard]] std::vector<uint16_t> referred_to(const Step& step) const {
    if (step.action != Action::kMention) return {};
    const Tag tag = pool_.tag(step.operand);
    if (tag == Tag::kMethodHandle) return {pool_.handle_target(step.operand)};
    if (tag != Tag::kInvokeDynamic) return {};
    const size_t number = pool_.bootstrap_number(step.operand);
    if (number >= bootstrap_targets_.size()) bytecode::throw_corrupt("table of bootstrap methods");
    budget_.spend_on_analysis(16 * bootstrap_targets_[number].size());
    return bootstrap_targets_[number];
  }

  [[nodiscard]] bool loads_assert_class(const Step& step) const {
    return step.action == Action::kMention && pool_.tag(step.operand) == Tag::kClass &&
           is_class(pool_.class_name(step.operand), kAssert);
  }

  // Notes the lambdas that the method makes, and says whether it uses the SDK.
  bool survey(const Method& method) {
    bool uses_sdk = false;
    for (const Step& step : lower(pool_, read_body(file_, method), budget_).steps) {
      uses_sdk |= step.action == Action::kCall && !sdk_method(step.operand).empty();
      uses_sdk |= loads_assert_class(step);
      for (const uint16_t index : referred_to(step)) {
        uses_sdk |= !sdk_method(index).empty();
        const Member target = pool_.member(index);
        if (target.owner == file_.name)
          makers_.try_emplace({target.name, target.descriptor}, &method);
      }
    }
    return uses_sdk;
  }

  // Compilers name lambdas in many ways, and some leave the method out, so we go by who makes them.
  [[nodiscard]] std::string function_of(const Method& start) const {
    const Method* method = &start;
    for (size_t hops = 0; hops < makers_.size() && is_lambda(file_, *method); ++hops) {
      budget_.spend_on_analysis(64);
      const auto maker = makers_.find({pool_.utf8(method->name), pool_.utf8(method->descriptor)});
      if (maker == makers_.end()) break;
      method = maker->second;
    }
    return written_method_name(pool_.utf8(method->name), class_name_);
  }

  void record(const Method& method, Origin origin) {
    const MethodBody body = read_body(file_, method);
    const bytecode::Code code = lower(pool_, body, budget_);
    const auto at = [&](uint32_t offset) -> const Origin& {
      origin.offset = offset;
      origin.line = body.line_at(offset);
      return origin;
    };
    const auto watched = [&](uint32_t callee) { return !sdk_method(callee).empty(); };
    for (const Call& call : trace_calls(code, watched, budget_)) record_call(at(call.offset), call);

    const bool reflects =
        std::ranges::any_of(code.steps, [&](const Step& step) { return loads_assert_class(step); });
    for (const Step& step : code.steps) {
      for (const uint16_t index : referred_to(step)) {
        record_reference(at(step.offset), sdk_method(index));
      }
      if (reflects && step.action == Action::kConstant && step.constant == Type::kText) {
        record_reference(at(step.offset), assertion_named(pool_.string(step.operand)));
      }
    }
  }

  void record_reference(const Origin& origin, std::string_view name) {
    if (name == kSetupComplete) {
      recorder_.add_setup_complete(origin);
    } else if (!name.empty()) {
      recorder_.add_indirect_use(origin, name);
    }
  }

  void record_call(const Origin& origin, const Call& call) {
    const auto text_of = [&](uint32_t index) { return decode(pool_.string(index)); };
    const std::string_view name = sdk_method(call.callee);
    if (name == kSetupComplete) {
      recorder_.add_setup_complete(origin);
    } else if (name != kRawAssert) {
      recorder_.add_call(origin, *find_assertion(Language::kJava, name), call, text_of);
    } else if (const std::optional<bytecode::Form> form = raw_form(call)) {
      recorder_.add_sites(origin, *form, call.arguments[kRawMessage], text_of);
    } else {
      recorder_.add_unresolved(origin, name,
                               "the kind is only known at run time; pass an AssertType constant, "
                               "and true or false for mustHit");
    }
  }

  [[nodiscard]] std::optional<bytecode::Form> raw_form(const Call& call) const {
    if (call.arguments.size() <= kRawMustHit) return std::nullopt;
    const bytecode::Constant* type = call.arguments[kRawType].only(Type::kStaticField);
    if (type == nullptr) return std::nullopt;
    const Member field = pool_.member(type->value);
    if (!is_class(field.owner, kAssertType)) return std::nullopt;

    const std::string assert_type = llvm::StringRef(field.name).lower();
    const Condition must_hit = condition_of(call.arguments[kRawMustHit]);
    const std::optional<Kind> kind = kind_of(assert_type, must_hit != Condition::kFalse);
    if (!kind || must_hit != (traits_of(*kind).must_hit ? Condition::kTrue : Condition::kFalse)) {
      return std::nullopt;
    }
    // The condition of a declaration, which is a call without `hit`, means nothing.
    const bool judged =
        assert_type != "reachability" && condition_of(call.arguments[kRawHit]) == Condition::kTrue;
    return bytecode::Form{
        kRawAssert, *kind, nullptr,
        judged ? condition_of(call.arguments[kRawCondition]) : Condition::kVaries};
  }

  const ClassFile& file_;
  const ConstantPool& pool_;
  bytecode::Recorder& recorder_;
  bytecode::Budget& budget_;
  std::string class_name_;
  std::string source_;
  std::vector<std::vector<uint16_t>> bootstrap_targets_;
  std::map<Signature, const Method*> makers_;
};

}  // namespace

void scan_class(std::string_view bytes, bytecode::Recorder& recorder, bytecode::Budget& budget) {
  const ClassFile file = read_class(bytes);
  const bool is_sdk = is_class(file.name, kAssert) || is_class(file.name, kLifecycle);
  if (!is_sdk && names_sdk(file.pool)) ClassScan(file, recorder, budget).run();
}

}  // namespace assertcat::java
