#include "languages/python/sites/chain.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "languages/python/sites/guards.h"
#include "languages/python/sites/sdk_call.h"
#include "languages/python/syntax/blocks.h"
#include "support/text.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

// Guards may rule most combinations out, so more are tried than may give a message.
constexpr size_t kMaxCombinations = 20 * kMaxMessagesPerCall;

// Calling a generator or a coroutine runs none of its body.
bool runs_its_body(const Node& call, const Node& function) {
  if (!is_generator(function)) return !is_async(function) || !call.parent->is(kStatement);
  return decorators_of(function).empty() ? call.is_child(kFor, 1) || call.is_child(kForClause, 1)
                                         : call.module->lines()[call.line].kind == LineKind::kWith;
}

class ChainReader {
 public:
  ChainReader(Resolver& resolver, Memory& memory, Raises& raises, const Chain& chain)
      : state_{resolver, memory}, raises_(raises), chain_(chain), frames_(chain.size()) {}

  Reading read() {
    size_t count = 0;
    do {
      state_.frames_read.clear();
      read_one();
      if (state_.is_exhausted) {
        reading_.gap = {
            "working it out passes the limit of 1,000,000 steps or 8,000 levels, or the project's "
            "limit on steps"};
      } else if (reading_.rows.size() + unproved_.size() > kMaxMessagesPerCall ||
                 ++count > kMaxCombinations) {
        reading_.gap = {"it has more messages than the limit of 1,000 for one call"};
      }
    } while (!reading_.gap && state_.next_combination());
    for (const Reading::Row& row : reading_.rows) unproved_.erase(row.message);
    if (!reading_.gap && !unproved_.empty()) {
      reading_.gap = {
          .reason = fmt::format(
              "{} at {} decides whether this message occurs, and assertcat cannot evaluate it",
              quote(*guard_), place_of(*guard_)),
          .advice = "assert outside that condition, or write the message out at the SDK's call",
          .messages = std::move(possible_),
          .culprit = guard_};
    }
    if (reading_.gap) reading_.rows.clear();
    reading_.assumed = state_.assumed;
    return std::move(reading_);
  }

 private:
  static Gap gap_for(const Value& value, std::string_view advice) {
    const auto* unknown = value.as<Unknown>();
    if (unknown == nullptr) {
      const std::string cause =
          value.is<External>()
              ? fmt::format("`{}` {}", value.as<External>()->name, describe(Cause::kLibrary))
          : value.is<Foreign>() ? fmt::format("what `{}` gives {}", value.as<Foreign>()->maker,
                                              describe(Cause::kRunTime))
                                : "the message is not a string";
      return {cause, advice};
    }
    return {fmt::format("{} {}", unknown->culprit != nullptr ? quote(*unknown->culprit) : "it",
                        describe(unknown->cause)),
            advice, unknown->parameter, unknown->callers_may_settle()};
  }

  // `function` is what the call would have to run; null for an assertion.
  void give_up_on_callee(const Node& call, const Node* function, const Unknown& callee,
                         const FramePtr& frame) {
    if (callee.cause == Cause::kUnreachable) return;
    Gap gap = gap_for(callee, "call it by a name that can only mean it");
    const Node* owner =
        function != nullptr && call[0].is(kAttribute) ? class_of_method(*function) : nullptr;
    if (call[0].is(kAttribute) && callee.cause <= Cause::kRunTime) {
      gap.reason = fmt::format("the class of {} is not evident", quote(call[0][0]));
      gap.advice = "annotate it";
    }
    gap.reason = fmt::format(
        "this may be {}, but {}",
        function != nullptr ? "the wrapper at " + place_of(*function) : "an assertion", gap.reason);
    gap.unknown_callee = &call;
    if (owner != nullptr && call[0].text == function->text) {
      const Value object = evaluate_as_chosen(state_, call[0][0], frame);
      const Class* type = object.without_none().type();
      const bool is_itself =
          type != nullptr
              ? type->is_parameter_itself && type->parameter == gap.parameter
              : object.is(Cause::kParameter) && object.as<Unknown>()->culprit == gap.parameter;
      if (is_itself) gap.receiver = owner;
    }
    reading_.gap = std::move(gap);
  }

  // False if, with the present choices, some link calls another function or an unknown one.
  bool enter_frames() {
    for (size_t index = chain_.size() - 1; index-- > 0;) {
      const Node& call = *chain_[index + 1].call;
      const Value callee = evaluate(state_, call[0], frames_[index + 1]);
      const std::shared_ptr<Frame> frame = enter(state_, call, frames_[index + 1], callee);
      if (frame && frame->node == chain_[index].function) {
        frame->is_recursive = chain_[index].is_recursive;
        frames_[index] = frame;
        continue;
      }
      // The object that a caller passes counts for more than an annotation.
      const Value target = state_.assumed != nullptr
                               ? Unknown{Cause::kParameter, &call[0], state_.assumed}
                               : target_of(state_, callee, call);
      if (target.is<Unknown>())
        give_up_on_callee(call, chain_[index].function, *target.as<Unknown>(), frames_[index + 1]);
      if (reading_.gap) reading_.gap->is_only_annotated = frame && state_.assumed != nullptr;
      return false;
    }
    return true;
  }

  void read_one() {
    if (!enter_frames()) return;
    const Node& node = *chain_.front().call;
    const Value callee = evaluate(state_, node[0], frames_.front());
    const Value target = target_of(state_, callee, node);
    if (target.is<Unknown>())
      give_up_on_callee(node, nullptr, *target.as<Unknown>(), frames_.front());
    const std::string_view name = assertion_name(target);
    if (name.empty()) return;
    reading_.call = name;
    SdkCall call(state_, name, arguments_of(state_, node, frames_.front(), callee));
    if (reading_.fault.empty()) reading_.fault = call.fault();
    if (reading_.fault_before_0_4.empty()) reading_.fault_before_0_4 = call.fault_before_0_4();
    if (chain_.size() == 1) reading_.condition = call.condition();

    state_.frames_read.clear();
    const Value message = call.evaluate("message");
    if (message.is(Cause::kUnreachable)) return;
    std::optional<Gap> gap;
    if (message.text() == nullptr) {
      gap =
          gap_for(message,
                  "write the message as a literal or a constant, and put what varies in `details`");
      if (!reading_.fault.empty() && !gap->callers_may_settle) {
        gap->reason = reading_.fault;
        gap->advice = "";
      }
      // A wrapper that takes its messages from a container is at fault, whichever it is given.
      if (message.is(Cause::kMayChange) && chain_.size() > 1) gap->culprit = &node;
    }
    const std::optional<RawForm> form =
        call.assertion() != nullptr ? RawForm{call.assertion()->kind} : form_of_raw(call, gap);
    Guards guards(state_, raises_, finished_turns_,
                  !form || (traits_of(form->kind).must_hit && form->left_out == LeftOut::kNo));
    if (!gap || !gap->callers_may_settle) weigh(guards);
    if (guards.is_ruled_out()) return;
    if (gap) {
      reading_.gap = std::move(gap);
      return;
    }
    possible_.insert({*message.text(), form->kind});
    if (const Node* guard =
            guards.unproved() != nullptr ? guards.unproved() : call_that_only_prepares()) {
      guard_ = guard;
      unproved_.insert(*message.text());
    } else if (seen_.emplace(*message.text(), form->kind).second) {
      const bool declares_itself =
          call.assertion() == nullptr && truth_of(call.evaluate("hit")) == false;
      reading_.rows.push_back(
          {*message.text(), *form, name, guards.is_conditional(), declares_itself});
    }
  }

  [[nodiscard]] const Node* call_that_only_prepares() const {
    for (size_t index = 1; index < chain_.size(); ++index) {
      if (!runs_its_body(*chain_[index].call, *chain_[index - 1].function))
        return chain_[index].call;
    }
    return nullptr;
  }

  // Where the outermost call writes its message out, it counts whatever stands before it, as a call
  // of the SDK itself would.
  void weigh(Guards& guards) {
    const bool is_written_out =
        std::ranges::all_of(state_.choices.given(), [](const Choices::Answer& each) {
          return each.question.frame && each.question.type == Question::Type::kTurn;
        });
    for (size_t index = chain_.size() - (is_written_out ? 1 : 0); index-- > 0;)
      guards.weigh(*chain_[index].call, frames_[index]);
    guards.weigh_chosen_tests();
  }

  std::optional<RawForm> form_of_raw(SdkCall& call, std::optional<Gap>& gap) {
    const Value type = call.evaluate("assert_type");
    const Value must_hit = call.evaluate("must_hit");
    const bool is_known = type.text() != nullptr && truth_of(must_hit);
    const std::optional<RawForm> form =
        is_known ? raw_form(*type.text(), *truth_of(must_hit)) : std::nullopt;
    if (!form && !gap) {
      gap = is_known ? Gap{fmt::format("its assert_type is {}, which the platform does not know",
                                       in_quotes(*type.text()))}
                     : gap_for(unknown_from({{type, must_hit}}),
                               "write assert_type and must_hit as literals or constants");
    }
    return form;
  }

  Evaluation state_;
  Raises& raises_;
  const Chain& chain_;
  llvm::SmallVector<FramePtr, 2> frames_;  // that each link's call stands in
  FinishedTurns finished_turns_;
  Reading reading_;
  std::set<std::pair<std::string, Kind>> seen_;
  std::set<PossibleMessage> possible_;
  std::set<std::string> unproved_;
  const Node* guard_ = nullptr;  // that leaves the last of those unproved
};

}  // namespace

Reading read_chain(Resolver& resolver, Memory& memory, Raises& raises, const Chain& chain) {
  return ChainReader(resolver, memory, raises, chain).read();
}

std::string place_of(const Node& node) {
  const Location location = node.module->location_of(node);
  return fmt::format("{}:{}", location.file, location.line);
}

std::string quote(const Node& node) {
  constexpr size_t kLongest = 60;
  const bool is_named = node.is(kParameter) || node.is(kImport) || node.is(kDef);
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString((is_named ? node.text : node.module->text_of(node)).substr(0, 4 * kLongest),
                    words);
  std::string text = llvm::join(words, " ");
  if (text.size() > kLongest) {
    size_t end = kLongest;
    while ((text[end] & 0xC0) == 0x80) --end;
    text = text.substr(0, end) + "...";
  }
  return '`' + text + '`';
}

}  // namespace assertcat::python
