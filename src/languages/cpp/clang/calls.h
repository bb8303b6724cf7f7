// Finds the SDK's calls among a unit's tokens, after all macros have been expanded. So an argument
// that a macro drops or only spells is no call, and one that it repeats is the same call.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "languages/cpp/clang/scopes.h"
#include "languages/cpp/clang/skeleton.h"
#include "languages/cpp/clang/unit_state.h"

namespace assertcat::cpp {

class Calls {
 public:
  explicit Calls(UnitState& state) : state_(state) {}

  void add(const clang::Token& token);
  // Clang could not match a macro call's arguments, and its name is the next token.
  void expect_bad_call() { bad_call_ = true; }
  void finish();

 private:
  using Tokens = std::span<const clang::Token>;

  struct Call {
    enum class Type { kMacro, kRawFunction, kSetup, kUndefined };

    Type type;
    std::string_view name;
    clang::SourceLocation location;
    Enclosing enclosing;
    Assumptions assumed;
    std::vector<std::vector<clang::Token>> arguments;
    int depth = 0;

    [[nodiscard]] Tokens argument(size_t index) const;
  };

  void feed_skeleton(const clang::Token& token, const CodeToken& code);
  void consider_name(const clang::Token& token, std::string_view word);
  void add_to_call(const clang::Token& token);
  void close(const Call& call);
  [[nodiscard]] bool is_dropped_by_callee(const File& file);
  [[nodiscard]] bool may_be_of_c_sdk(const Call& call) const;
  void close_undefined(const Call& call, const Place& place);
  [[nodiscard]] Site site_for(const Call& call, const Place& place);
  [[nodiscard]] std::optional<RawForm> form_of_raw(const Call& call);
  void find_message(Site site, const File& file, Tokens tokens);
  void accept(Site site, std::string message);
  void refuse(const Site& site, std::string reason);
  [[nodiscard]] std::optional<std::string> literal_of(Tokens tokens);
  [[nodiscard]] std::string spelling_of(Tokens tokens) const;

  UnitState& state_;
  Scopes scopes_;
  Skeleton skeleton_;
  std::vector<Call> open_;
  std::optional<Call> named_;              // a call if "(" comes next
  std::vector<std::string_view> callees_;  // the name before each open "(", if any
  CodeToken last_;
  CodeToken before_last_;
  bool bad_call_ = false;
  std::vector<Site> questions_;  // each holds its expression as its message
};

}  // namespace assertcat::cpp
