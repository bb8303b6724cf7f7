// Expands the calls that may lead to an assertion, down to the calls of the SDK.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "languages/rust/crates/program.h"
#include "languages/rust/syntax/macro_rules.h"

namespace assertcat::rust {

// A call of the SDK, or of a wrapper that the user has described.
struct SdkCall {
  Call call;
  StringRef name;
  const DescribedWrapper* wrapper = nullptr;
};

// The SDK's macros and functions, and the wrappers that the user has described.
[[nodiscard]] Suspects asserting_names(const Spellings& spellings, const BuildOptions& build);

class Expander {
 public:
  explicit Expander(Program& program);

  void expand_all(std::vector<Call> calls);
  [[nodiscard]] const std::deque<SdkCall>& sdk_calls() const { return sdk_calls_; }

  // For one call that the user wrote.
  [[nodiscard]] Budget new_budget() const;
  // The tokens last as long as the expander.
  [[nodiscard]] std::optional<Tokens> expand_once(const Meaning& macro, Tokens arguments,
                                                  Budget& budget);

 private:
  // Each waits for the names that those before it may declare.
  enum class Pass { kKnownItems, kItems, kBlocks };
  static constexpr std::array kPasses = {Pass::kKnownItems, Pass::kItems, Pass::kBlocks};

  // Takes the calls of a module that is read late through the passes that it has missed.
  void catch_up(std::vector<Call> calls);
  [[nodiscard]] bool must_wait(const Call& call, bool is_item);
  // Each has a budget of its own.
  void visit_written(const std::vector<Call>& calls);
  void visit(const Call& call, Budget& budget);
  void visit_function(const Call& call);
  void visit_macro(const Call& call, Budget& budget);
  [[nodiscard]] bool apply(const Meaning& meaning, Call call, Budget& budget);
  void visit_unread_macro(const Meaning& macro, const Call& call, Budget& budget);
  void report_pasted_macros(const Call& paste);
  void report_passed_macros(const std::vector<Call>& calls, const Call& outer);
  void visit_inside(Tokens tokens, const Call& call, Budget& budget);
  void visit_calls(const std::vector<Call>& calls, Budget& budget);
  void give_up(const Call& call, std::string reason);
  [[nodiscard]] bool may_assert(const Call& call) const;
  [[nodiscard]] bool may_matter(const Call& call) const;

  Program& program_;
  std::deque<std::vector<Token>> expansions_;
  std::deque<SdkCall> sdk_calls_;
  std::vector<Call> waiting_;
  Pass pass_ = Pass::kKnownItems;
  size_t spent_ = 0;
};

}  // namespace assertcat::rust
