#include "languages/dotnet/assembly_scan.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "languages/bytecode/recorder.h"
#include "languages/dotnet/dotnet.h"
#include "languages/dotnet/generated_catalog.h"
#include "languages/dotnet/lower.h"
#include "languages/dotnet/method_body.h"
#include "languages/dotnet/names.h"
#include "support/text.h"

namespace assertcat::dotnet {
namespace {

using bytecode::Action;
using bytecode::Call;
using bytecode::Origin;
using bytecode::Step;
using Type = bytecode::Constant::Type;

constexpr std::string_view kRaw = kSdk.raw_name;

enum class SdkType { kAssert, kCatalog, kLifecycle, kLocationInfo };

struct SdkMember {
  SdkType type;
  std::string_view name;
  const Assertion* assertion = nullptr;  // for a method of Assert or Catalog
};

// Types that the assembly refers to, or holds because the SDK was merged into it.
std::map<Token, SdkType> find_sdk_types(const Metadata& metadata) {
  std::map<Token, SdkType> types;
  for (const Table table : {Table::kTypeRef, Table::kTypeDef}) {
    for (uint32_t row = 1; row <= metadata.rows(table); ++row) {
      const Token type = token_of(table, row);
      if (metadata.name(type, column::kTypeNamespace) != "Antithesis.SDK") continue;
      const std::string_view name = metadata.name(type, column::kTypeName);
      if (name == "Assert") types[type] = SdkType::kAssert;
      if (name == "Catalog") types[type] = SdkType::kCatalog;
      if (name == "Lifecycle") types[type] = SdkType::kLifecycle;
      if (name == "LocationInfo") types[type] = SdkType::kLocationInfo;
    }
  }
  return types;
}

class AssemblyScan {
 public:
  AssemblyScan(const SourceFile& source, const PeFile& file, const Metadata& metadata,
               std::map<Token, SdkType> types, bytecode::Budget& budget)
      : file_(file),
        metadata_(metadata),
        budget_(budget),
        names_(metadata),
        types_(std::move(types)),
        calls_(kSdk, source, budget, found_),
        declarations_(kSdk, source, budget, declared_) {}

  Catalog run() {
    for (uint32_t row = 1; row <= metadata_.rows(Table::kMemberRef); ++row) {
      const Token member = token_of(Table::kMemberRef, row);
      note_member(member, metadata_.coded_token(member, column::kMemberParent),
                  column::kMemberName);
    }
    std::vector<Token> users_methods;
    for (uint32_t row = 1; row <= metadata_.rows(Table::kMethodDef); ++row) {
      const Token method = token_of(Table::kMethodDef, row);
      const Token type = declaring_type(metadata_, method);
      note_member(method, type, column::kMethodName);
      if (!types_.contains(type)) users_methods.push_back(method);
    }
    for (const Token method : users_methods) {
      try {
        scan_method(method);
      } catch (const bytecode::Unreadable& fault) {
        calls_.add_unreadable(
            fmt::format("{}: {}", names_.origin_of(method).describe(), fault.what()));
      }
    }
    found_.sites = merge_declarations(std::move(found_.sites), std::move(declared_.sites));
    return std::move(found_);
  }

 private:
  void note_member(Token token, Token parent, int name_column) {
    const auto type = types_.find(parent);
    if (type == types_.end()) return;
    const std::string_view name = metadata_.name(token, name_column);
    const SdkMember member{type->second, name, kLanguage.spellings.find(name)};
    // Where the SDK is merged in, its private methods are in sight too.
    const bool is_foreign = table_of(parent) == Table::kTypeRef;
    const bool wanted = member.type == SdkType::kLifecycle ? name == "SetupComplete"
                        : member.type == SdkType::kAssert
                            ? member.assertion != nullptr || name == kRaw || is_foreign
                            : member.type == SdkType::kLocationInfo || member.assertion != nullptr;
    if (wanted) members_.emplace(token, member);
  }

  [[nodiscard]] const SdkMember* sdk_member(Token token) const {
    const auto found = members_.find(generic_method(metadata_, token));
    return found == members_.end() ? nullptr : &found->second;
  }

  // As `typeof(Assert)` does, and a call with a `dynamic` argument.
  [[nodiscard]] bool loads_assert_type(const Step& step) const {
    if (step.action != Action::kMention) return false;
    const auto type = types_.find(step.operand);
    return type != types_.end() && type->second == SdkType::kAssert;
  }

  [[nodiscard]] bool looks_method_up(const Step& step) const {
    if (step.action != Action::kCall || table_of(step.operand) != Table::kMemberRef) return false;
    const std::string_view name = metadata_.name(step.operand, column::kMemberName);
    return contains(name, "Method") || contains(name, "Member");
  }

  void scan_method(Token method) {
    const bytecode::Code code = lower(file_, metadata_, method, budget_);
    const auto reflection =
        std::ranges::find_if(code.steps, [&](const Step& step) { return loads_assert_type(step); });
    const bool reflects = reflection != code.steps.end();
    const bool names_member = std::ranges::any_of(code.steps, [&](const Step& step) {
      return (step.action == Action::kCall || step.action == Action::kMention) &&
             sdk_member(step.operand) != nullptr;
    });
    if (!reflects && !names_member) return;

    Origin origin = names_.origin_of(method);
    const auto watched = [&](Token callee) { return sdk_member(callee) != nullptr; };
    Origin declared_place;
    for (const Call& call : trace_calls(code, watched, budget_)) {
      origin.offset = call.offset;
      record_call(origin, call, declared_place);
    }
    bool names_assertion = false;
    for (const Step& step : code.steps) {
      origin.offset = step.offset;
      if (step.action == Action::kMention) {
        record_reference(origin, sdk_member(step.operand));
      } else if (reflects && step.loads_text()) {
        const std::string_view name = kSdk.assertion_named(literal(step.operand));
        names_assertion |= !name.empty();
        if (!name.empty()) calls_.add_indirect_use(origin, name);
      }
    }
    const auto binds = [&](const Step& step) { return looks_method_up(step); };
    if (reflects && !names_assertion && std::ranges::any_of(code.steps, binds)) {
      origin.offset = reflection->offset;
      calls_.add_unknown_use(origin);
    }
  }

  [[nodiscard]] std::string literal(Token token) const {
    std::string text = metadata_.literal(token);
    budget_.spend_on_analysis(text.size());
    return text;
  }

  void record_reference(const Origin& origin, const SdkMember* member) {
    if (member == nullptr) return;
    if (member->type == SdkType::kLifecycle) calls_.add_setup_complete(origin);
    if (member->type != SdkType::kAssert) return;
    const std::string_view name = kSdk.assertion_named(member->name);
    if (name.empty()) return calls_.add_unknown_use(origin);
    calls_.add_indirect_use(origin, name);
  }

  [[nodiscard]] std::string assert_type_of(const Call& call) const {
    const bytecode::Constant* type =
        call.arguments.empty() ? nullptr : call.arguments[0].only(Type::kText);
    return type != nullptr ? literal(type->value) : "";
  }

  // A declaration is the making of a LocationInfo, which fills `place`, and then a call of Catalog.
  void record_call(const Origin& origin, const Call& call, Origin& place) {
    const auto text_of = [&](Token token) { return literal(token); };
    const SdkMember& member = *sdk_member(call.callee);
    switch (member.type) {
      case SdkType::kAssert:
        if (member.name == kRaw) {
          return calls_.add_raw_call(origin, assert_type_of(call), call, text_of);
        }
        if (member.assertion == nullptr) return calls_.add_unknown_use(origin);
        return calls_.add_call(origin, *member.assertion, call, text_of);
      case SdkType::kLifecycle:
        return calls_.add_setup_complete(origin);
      case SdkType::kLocationInfo:
        if (call.arguments.size() == 2) set_property(place, member.name, call.arguments[1]);
        return;
      case SdkType::kCatalog:
        if (call.arguments.empty()) return;
        if (place.function == ".ctor") place.function = place.class_name;
        declarations_.add_sites(
            std::exchange(place, {}),
            {kLanguage.spellings.of(*member.assertion), member.assertion->kind, member.assertion},
            call.arguments[0], text_of);
    }
  }

  void set_property(Origin& place, std::string_view name, const bytecode::Value& value) const {
    if (name.starts_with("set_")) name.remove_prefix(4);
    if (const bytecode::Constant* number = value.only(Type::kInteger)) {
      const int position = std::max(0, static_cast<int>(number->value));
      if (name == "BeginLine") place.line = position;
      if (name == "BeginColumn") place.column = position;
    } else if (const bytecode::Constant* constant = value.only(Type::kText)) {
      // The generator writes these words where it knows no better.
      const std::string text = literal(constant->value);
      if (name == "ClassName" && text != "class") place.class_name = text;
      if (name == "MethodName" && text != "function") place.function = text;
      if (name == "FilePath" && text != "file") place.source = text;
    }
  }

  const PeFile& file_;
  const Metadata& metadata_;
  bytecode::Budget& budget_;
  Names names_;
  std::map<Token, SdkType> types_;
  std::map<Token, SdkMember> members_;
  Catalog found_;
  Catalog declared_;
  bytecode::Recorder calls_;
  bytecode::Recorder declarations_;
};

}  // namespace

Catalog scan_assembly(const SourceFile& source, std::string_view bytes, bytecode::Budget& budget) {
  const PeFile file(bytes);
  const Metadata metadata(file.metadata());
  std::map<Token, SdkType> types = find_sdk_types(metadata);
  if (types.empty()) {
    constexpr std::u16string_view kName = u"Antithesis.SDK.Assert";
    if (!contains(file.metadata(), {reinterpret_cast<const char*>(kName.data()), 2 * kName.size()}))
      return {};
    return {.observations = {{{.file = source.path},
                              Observation::Type::kNotRead,
                              "it finds the SDK's class Assert by name, at run time"}}};
  }
  if (metadata.rows(Table::kMethodPtr) > 0) {
    throw bytecode::Unreadable("it was saved while being edited in a debugger; build it again");
  }
  return AssemblyScan(source, file, metadata, std::move(types), budget).run();
}

}  // namespace assertcat::dotnet
