#include "languages/java/class_scan.h"

#include <algorithm>
#include <map>
#include <optional>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "languages/java/class_file.h"
#include "languages/java/java.h"
#include "languages/java/lower.h"
#include "languages/java/names.h"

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
constexpr std::string_view kRawAssert = kSdk.raw_name;
constexpr std::string_view kSetupComplete = "setupComplete";
constexpr std::string_view kUnknownMethod = "?";

// Shading may have put a prefix before the SDK's package.
bool is_class(std::string_view name, std::string_view sdk_class) {
  if (!name.ends_with(sdk_class)) return false;
  name.remove_suffix(sdk_class.size());
  return name.empty() || name.ends_with('/');
}

// As Class.forName takes it.
bool spells_assert(std::string_view text) { return text.ends_with("com.antithesis.sdk.Assert"); }

bool names_sdk(const ConstantPool& pool) {
  for (size_t index = 1; index < pool.size(); ++index) {
    if (pool.tag(index) == Tag::kString && spells_assert(pool.string(index))) return true;
    if (pool.tag(index) != Tag::kClass) continue;
    const std::string_view name = pool.class_name(index);
    if (is_class(name, kAssert) || is_class(name, kLifecycle)) return true;
  }
  return false;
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
      if (note_lambdas_and_find_sdk(method)) users.push_back(&method);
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
    if (is_class(member.owner, kAssert)) {
      const std::string_view name = kSdk.assertion_named(member.name);
      return name.empty() && member.descriptor.starts_with('(') ? kUnknownMethod : name;
    }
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
    if (step.loads_text()) return spells_assert(pool_.string(step.operand));
    return step.action == Action::kMention && pool_.tag(step.operand) == Tag::kClass &&
           is_class(pool_.class_name(step.operand), kAssert);
  }

  // It looks a class or method up at run time, as reflection and every call in Groovy do.
  [[nodiscard]] bool binds_late(const Step& step) const {
    const bool is_dynamic =
        step.action == Action::kMention && pool_.tag(step.operand) == Tag::kInvokeDynamic;
    if (!is_dynamic && step.action != Action::kCall) return false;
    const Member callee = pool_.member(step.operand);
    return callee.owner.starts_with("org/codehaus/groovy/") ||
           llvm::is_contained({"invoke", "forName", "loadClass", "findStatic", "getMethod",
                               "getMethods", "getDeclaredMethod", "getDeclaredMethods"},
                              callee.name);
  }

  // Notes the lambdas that the method makes, and says whether it uses the SDK.
  bool note_lambdas_and_find_sdk(const Method& method) {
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

    const auto reflection = std::ranges::find_if(
        code.steps, [&](const Step& step) { return loads_assert_class(step); });
    const bool reflects = reflection != code.steps.end();
    bool names_assertion = false;
    for (const Step& step : code.steps) {
      for (const uint16_t index : referred_to(step)) {
        record_reference(at(step.offset), sdk_method(index));
      }
      if (reflects && step.loads_text()) {
        const std::string_view name = kSdk.assertion_named(pool_.string(step.operand));
        names_assertion |= !name.empty();
        record_reference(at(step.offset), name);
      }
    }
    const auto binds = [&](const Step& step) { return binds_late(step); };
    if (reflects && !names_assertion && std::ranges::any_of(code.steps, binds)) {
      recorder_.add_unknown_use(at(reflection->offset));
    }
  }

  void record_reference(const Origin& origin, std::string_view name) {
    if (name == kSetupComplete) {
      recorder_.add_setup_complete(origin);
    } else if (name == kUnknownMethod) {
      recorder_.add_unknown_use(origin);
    } else if (!name.empty()) {
      recorder_.add_indirect_use(origin, name);
    }
  }

  void record_call(const Origin& origin, const Call& call) {
    const auto text_of = [&](uint32_t index) { return decode(pool_.string(index)); };
    const std::string_view name = sdk_method(call.callee);
    if (const Assertion* assertion = kLanguage.spellings.find(name)) {
      recorder_.add_call(origin, *assertion, call, text_of);
    } else if (name == kRawAssert) {
      recorder_.add_raw_call(origin, assert_type_of(call), call, text_of);
    } else {
      record_reference(origin, name);
    }
  }

  [[nodiscard]] std::string assert_type_of(const Call& call) const {
    const bytecode::Constant* type =
        call.arguments.empty() ? nullptr : call.arguments[0].only(Type::kStaticField);
    if (type == nullptr) return {};
    const Member field = pool_.member(type->value);
    return is_class(field.owner, kAssertType) ? llvm::StringRef(field.name).lower() : "";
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
  const std::string_view outermost = file.name.substr(0, file.name.find('$'));
  const bool is_sdk = is_class(outermost, kAssert) || is_class(outermost, kLifecycle);
  if (!is_sdk && names_sdk(file.pool)) ClassScan(file, recorder, budget).run();
}

}  // namespace assertcat::java
