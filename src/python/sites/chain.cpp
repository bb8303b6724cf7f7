#include "python/sites/chain.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "python/bounds.h"
#include "python/sites/guards.h"
#include "python/sites/sdk_call.h"
#include "support/text.h"

namespace assertcat::python {
namespace {

// Guards may rule most combinations out, so more are tried than may give a message.
constexpr size_t kMaxCombinations = 20 * kMaxMessagesPerCall;

class ChainReader {
 public:
  ChainReader(Evaluator& evaluator, const Chain& chain) : evaluator_(evaluator), chain_(chain) {
    frames_.resize(chain.size());
    for (size_t index = chain.size(); index-- > 0;) {
      frames_[index] = std::make_shared<Frame>(Frame{.anchor = chain[index].call});
      if (index + 1 == chain.size()) continue;
      frames_[index]->call = chain[index + 1].call;
      frames_[index]->caller = frames_[index + 1];
      frames_[index]->is_recursive = chain[index].is_recursive;
    }
  }

  Reading read() {
    World& world = evaluator_.world() = {};
    size_t count = 0;
    do {
      world.steps = 0;
      read_one();
      if (reading_.rows.size() > kMaxMessagesPerCall || ++count > kMaxCombinations) {
        give_up("it has more messages than the limit of 1,000 for one call");
      }
    } while (reading_.reason.empty() && world.next());
    if (!reading_.reason.empty()) reading_.rows.clear();
    return std::move(reading_);
  }

 private:
  void give_up(std::string reason) {
    if (!reading_.reason.empty()) return;
    reading_.reason = std::move(reason);
    reading_.is_runtime = true;
  }

  void give_up(const Value& value, std::string_view advice) {
    std::string cause = value.text;
    if (value.is(Type::kExternal)) {
      cause = fmt::format("`{}` comes from a module that is not in the catalog", value.text);
    } else if (!value.is(Type::kUnknown)) {
      cause = value.is(Type::kForeign) ? quote(*value.call) + ' ' + kAtRunTime
                                       : "the message is not a string";
    } else {
      cause = (value.node != nullptr ? quote(*value.node) : "it") + ' ' + cause;
    }
    reading_.reason = fmt::format("{}; {}", cause, advice);
    reading_.needs = value.is(Type::kUnknown) ? value.needs : nullptr;
    reading_.is_runtime = value.is_runtime || reading_.needs == nullptr;
  }

  // False if, with the present choices, some link calls another function.
  bool enter_frames() {
    for (size_t index = chain_.size() - 1; index-- > 0;) {
      Frame& frame = *frames_[index];
      frame.callee = evaluator_.evaluate((*frame.call)[0], frame.caller);
      if (frame.callee.is(Type::kUnknown) && !evaluator_.world().doubt.empty()) {
        give_up(evaluator_.world().doubt);
      }
      if (!evaluator_.enter(frame) || frame.function != chain_[index].function) return false;
    }
    return true;
  }

  void read_one() {
    if (!enter_frames()) return;
    const Node& node = *chain_.front().call;
    const Value callee = evaluator_.evaluate(node[0], frames_.front());
    const std::string_view name = assertion_name(evaluator_.target_of(callee));
    if (name.empty()) {
      if (callee.is_an_assertion) give_up(callee, "call the assertion by its own name");
      if (evaluator_.world().is_exhausted) give_up(evaluator_.world().doubt);
      return;
    }
    reading_.call = name;
    SdkCall call(evaluator_, name, evaluator_.arguments_of(node, frames_.front(), callee));
    if (reading_.fault.empty()) reading_.fault = call.fault();
    if (reading_.fault_before_0_4.empty()) reading_.fault_before_0_4 = call.fault_before_0_4();
    if (chain_.size() == 1) reading_.condition = call.condition();

    const Value message = call.evaluate("message");
    const std::optional<Kind> kind =
        call.assertion() != nullptr ? call.assertion()->kind : raw_kind(call, message);
    if (evaluator_.world().is_impossible) return;
    const bool is_known = as_string(message) != nullptr;
    const bool is_selected =
        chain_.size() > 1 || !evaluator_.world().loops.empty() || !evaluator_.world().tests.empty();
    const bool is_optional = call.assertion() == nullptr && kind == Kind::kSometimes &&
                             truth_of(call.evaluate("must_hit")) == false;
    Guards guards(evaluator_, !kind || (traits_of(*kind).must_hit && !is_optional));
    if (is_known || message.needs == nullptr) {
      if (is_selected) weigh(guards);
      if (guards.is_ruled_out() && evaluator_.world().doubt.empty()) {
        reading_.reason.clear();
        return;
      }
    }
    if (!is_known) {
      give_up(message,
              "write the message as a literal or a constant, and put what varies in `details`");
      if (!reading_.fault.empty() && reading_.is_runtime) reading_.reason = reading_.fault;
    } else if (!evaluator_.world().doubt.empty()) {
      give_up(evaluator_.world().doubt);
    } else if (guards.doubt() != nullptr) {
      reading_.has_doubtful_guard = true;
      give_up(fmt::format(
          "{} at {} decides whether this message occurs, and assertcat cannot evaluate it; "
          "assert outside that condition, or write the message out at the SDK's call",
          quote(*guards.doubt()), place_of(*guards.doubt())));
    } else if (kind && seen_.emplace(*as_string(message), *kind).second) {
      const bool has_rivals = !evaluator_.world().rival_bindings.empty();
      reading_.rows.push_back(
          {*as_string(message), *kind, name, guards.is_conditional() || has_rivals,
           is_optional ? LeftOut::kOptionalSometimes : LeftOut::kNo,
           call.assertion() == nullptr && truth_of(call.evaluate("hit")) == false});
    }
  }

  void weigh(Guards& guards) {
    guards.weigh_choices();
    const World& world = evaluator_.world();
    // Where the outermost call writes its message out, it counts whatever stands before it, as a
    // call of the SDK itself would.
    const bool is_plain = world.loops.empty() && world.tests.empty();
    for (size_t index = 0; index < frames_.size() - (is_plain ? 1 : 0); ++index) {
      guards.weigh(frames_[index]);
    }
  }

  std::optional<Kind> raw_kind(SdkCall& call, const Value& message) {
    const Value type = call.evaluate("assert_type");
    const Value must_hit = call.evaluate("must_hit");
    if (as_string(type) != nullptr && truth_of(must_hit)) {
      if (const std::optional<Kind> kind = kind_of(*as_string(type), *truth_of(must_hit)))
        return kind;
      give_up(fmt::format("its assert_type is {}, which the platform does not know",
                          in_quotes(*as_string(type))));
    } else if (as_string(message) != nullptr) {
      give_up(
          find_unknown({{type, must_hit}}).value_or(as_string(type) == nullptr ? type : must_hit),
          "write assert_type and must_hit as literals or constants");
    }
    return std::nullopt;
  }

  Evaluator& evaluator_;
  const Chain& chain_;
  std::vector<FramePtr> frames_;
  Reading reading_;
  std::set<std::pair<std::string, Kind>> seen_;
};

}  // namespace

Reading read_chain(Evaluator& evaluator, const Chain& chain) {
  return ChainReader(evaluator, chain).read();
}

std::string place_of(const Node& node) {
  const Location location = node.module->location_of(node.begin);
  return fmt::format("{}:{}", location.file, location.line);
}

std::string quote(const Node& node) {
  constexpr size_t kLongest = 60;
  const bool is_named =
      node.is(NodeKind::kParameter) || node.is(NodeKind::kImport) || node.is(NodeKind::kDef);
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
