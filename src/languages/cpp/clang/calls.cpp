#include "languages/cpp/clang/calls.h"

#include <clang/Lex/LiteralSupport.h>
#include <fmt/core.h>

#include "languages/cpp/clang/constants.h"
#include "languages/cpp/cpp.h"
#include "languages/cpp/text/raw_lexer.h"
#include "support/text.h"

namespace assertcat::cpp {
namespace {

namespace tok = clang::tok;
using Tokens = std::span<const clang::Token>;

Tokens without_parentheses(Tokens tokens) {
  while (tokens.size() > 2 && tokens.front().is(tok::l_paren) && tokens.back().is(tok::r_paren)) {
    tokens = tokens.subspan(1, tokens.size() - 2);
  }
  return tokens;
}

Condition condition_of(Tokens tokens) {
  tokens = without_parentheses(tokens);
  const auto is_string = [](const clang::Token& token) { return token.is(tok::string_literal); };
  if (!tokens.empty() && std::ranges::all_of(tokens, is_string)) return Condition::kString;
  if (tokens.size() != 1) return Condition::kVaries;
  const clang::Token& token = tokens[0];
  const bool is_digit = token.is(tok::numeric_constant) && token.getLength() == 1 &&
                        token.getLiteralData() != nullptr;
  // Before C23 these two are no keywords.
  const clang::IdentifierInfo* identifier = token.getIdentifierInfo();
  const llvm::StringRef word = identifier != nullptr ? identifier->getName() : "";
  if (word == "false" || (is_digit && *token.getLiteralData() == '0')) return Condition::kFalse;
  return word == "true" || is_digit ? Condition::kTrue : Condition::kVaries;
}

bool is_function_name(const clang::Token& token) {
  return token.isOneOf(tok::kw___func__, tok::kw___FUNCTION__, tok::kw___PRETTY_FUNCTION__);
}

// Why the program may not declare a site that stands there.
LeftOut why_undeclared(const Enclosing& enclosing) {
  // Test frameworks make templates under such names.
  if (enclosing.in_template || contains(enclosing.unknown_macro, "TYPED_TEST") ||
      contains(enclosing.unknown_macro, "TEMPLATE")) {
    return LeftOut::kTemplate;
  }
  return enclosing.in_if_constexpr ? LeftOut::kIfConstexpr : enclosing.unused;
}

std::string shortened(std::string text) {
  constexpr size_t kLongest = 60;
  if (text.size() > kLongest) text.replace(kLongest, std::string::npos, "...");
  return valid_utf8(text);
}

}  // namespace

Calls::Tokens Calls::Call::argument(size_t index) const {
  return index < arguments.size() ? arguments[index] : Tokens{};
}

void Calls::add(const clang::Token& token) {
  const clang::IdentifierInfo* identifier = token.getIdentifierInfo();
  const CodeToken code{token.getKind(), identifier != nullptr ? identifier->getName() : ""};
  if (state_.depth.constants) {
    feed_skeleton(token, code);
  } else {
    scopes_.add(code);
  }
  if (named_ && token.is(tok::l_paren)) open_.push_back(std::move(*named_));
  named_.reset();
  if (token.is(tok::l_paren)) callees_.push_back(last_.kind == tok::identifier ? last_.word : "");
  if (token.is(tok::r_paren) && !callees_.empty()) callees_.pop_back();
  if (!open_.empty()) add_to_call(token);
  if (token.is(tok::identifier)) consider_name(token, code.word);
  if (open_.empty() && token.getLocation().isFileID()) state_.counter_uses = 0;
  bad_call_ = false;
  before_last_ = std::exchange(last_, code);
}

void Calls::feed_skeleton(const clang::Token& token, const CodeToken& code) {
  if (token.is(tok::string_literal) || is_function_name(token)) {
    Assumptions assumed = state_.conditions.here();
    assumed.add(state_.assumptions_of_token(token.getLocation()));
    state_.depend_on({.names = assumed.names}, *state_.job.unit->file);
    if (!assumed.missing_value.empty() || is_function_name(token))
      return skeleton_.add(code, "__not_known", scopes_);
  }
  // In `"v" VERSION`, Sema would drop the macro that is not in sight and keep half a message.
  if (token.is(tok::identifier) && last_.kind == tok::string_literal &&
      before_last_.kind != tok::kw_extern) {
    state_.depend_on({.names = {token.getIdentifierInfo()->getName()}}, *state_.job.unit->file);
    return skeleton_.add(code, "+ __not_known", scopes_);
  }
  llvm::SmallString<64> buffer;
  skeleton_.add(code, state_.compiler.preprocessor.getSpelling(token, buffer), scopes_);
}

void Calls::consider_name(const clang::Token& token, std::string_view word) {
  const auto name = [&](Call::Type type, std::string_view call) {
    named_ = {type, call, token.getLocation(), scopes_.enclosing(), state_.conditions.here()};
    named_->assumed.add(state_.assumptions_of_token(token.getLocation()));
  };
  const MacroIndex& macros = state_.project.macros();
  if (word.starts_with(kMarker)) {
    word.remove_prefix(kMarker.size());
    const Assertion* of_c = is_macro_of_c_sdk(word) ? assertion_named(word) : nullptr;
    const std::string_view call =
        of_c != nullptr ? kCLanguage.spellings.of(*of_c) : macros.call_behind(word);
    if (!call.empty()) name(Call::Type::kMacro, call);
    return;
  }
  if (macros.watched().role_of(word) != WatchedWords::Role::kMayAssert) return;
  const clang::IdentifierInfo& identifier = *token.getIdentifierInfo();
  if (bad_call_ && state_.leads_to_sdk(identifier)) {
    if (const std::optional<Place> place = state_.place_of(token.getLocation())) {
      state_.reading.catalog.unresolved.push_back(
          {place->location, macros.call_behind(word),
           fmt::format("{} is given the wrong number of arguments: put any that holds a comma in "
                       "parentheses",
                       word)});
    }
    return;
  }
  const bool qualified = last_.kind == tok::coloncolon;
  const bool of_sdk =
      qualified && (before_last_.word == "antithesis" || before_last_.word == "assertions");
  if (last_.kind == tok::period || last_.kind == tok::arrow ||
      (!of_sdk && state_.project.declares(word))) {
    return;
  }
  if (word == kRawFunction || word == kSetupFunction || word == kSetupFunctionOfC) {
    if (!state_.sdk_included || (state_.is_c() && word != kSetupFunctionOfC)) return;
    if (word == kRawFunction) return name(Call::Type::kRawFunction, kRawFunction);
    name(Call::Type::kSetup, kSetupFunction);
  } else if (!qualified && !identifier.hadMacroDefinition() &&
             (assertion_named(word) != nullptr || macros.public_wrappers().contains(word))) {
    name(Call::Type::kUndefined, word);
  }
}

void Calls::add_to_call(const clang::Token& token) {
  Call& call = open_.back();
  if (token.isOneOf(tok::r_paren, tok::r_brace) && --call.depth == 0) {
    close(call);
    open_.pop_back();
  } else if (call.depth == 0 || (call.depth == 1 && token.is(tok::comma))) {
    call.arguments.emplace_back();
    call.depth = 1;
  } else {
    if (token.isOneOf(tok::l_paren, tok::l_brace)) ++call.depth;
    call.arguments.back().push_back(token);
  }
}

void Calls::close(const Call& call) {
  const std::optional<Place> place = state_.place_of(call.location);
  if (!place || is_dropped_by_callee(*place->file)) return;
  if (call.type == Call::Type::kUndefined) return close_undefined(call, *place);
  if (call.type == Call::Type::kSetup) {
    return state_.observe(place->location, Observation::Type::kSetupComplete, "");
  }
  if (!state_.reading.sdk_on) {
    if (call.type == Call::Type::kRawFunction) return;
    return state_.observe(place->location, Observation::Type::kSdkCompiledOut,
                          fmt::format("{} is defined", kOffSwitch));
  }
  Site site = site_for(call, *place);
  const size_t index = site.assertion != nullptr ? site.assertion->message_index()
                       : call.name == kRawMacro  ? 2
                                                 : 1;
  const Tokens message = call.argument(index);
  Assumptions assumed = call.assumed;
  for (const clang::Token& token : message)
    assumed.add(state_.assumptions_of_token(token.getLocation()));
  if (state_.report_missing_value(assumed, *place, call.name)) return;
  // Its value depends on every expansion before it.
  if (state_.counter_uses > 0) {
    state_.reading.wanted.all_code = state_.reading.wanted.system_headers = true;
    state_.reading.sensitive.push_back(place->file);
  }
  if (site.assertion == nullptr) {
    const std::optional<RawForm> form = form_of_raw(call);
    if (!form) {
      return refuse(site,
                    "its kind is not known: write must_hit and assert_type as literals of one of "
                    "the five kinds");
    }
    site.kind = form->kind;
    if (form->left_out != LeftOut::kNo) site.left_out = form->left_out;
  }
  find_message(std::move(site), *place->file, message);
}

// What looks like a function around the call may be a system macro that drops its argument.
bool Calls::is_dropped_by_callee(const File& file) {
  for (const std::string_view callee : callees_) {
    if (!callee.empty()) state_.depend_on({.names = {callee}}, file);
  }
  if (!llvm::is_contained(callees_, "assert")) return false;
  // The tree may lack <cassert>, and any header may define NDEBUG.
  state_.reading.wanted.all_includes = true;
  state_.reading.sensitive.push_back(&file);
  return state_.assert_is_off.value_or(state_.compiler.preprocessor.isMacroDefined("NDEBUG"));
}

bool Calls::may_be_of_c_sdk(const Call& call) const {
  if (is_macro_of_c_sdk(call.name)) return true;
  const Assertion* assertion = assertion_named(call.name);
  if (assertion == nullptr) return state_.project.uses_c_sdk();
  // A short name, whose details cannot be left out.
  return is_in_c_sdk(*assertion) && call.arguments.size() == assertion->message_index() + 2;
}

void Calls::close_undefined(const Call& call, const Place& place) {
  // Another includer may bring the definition.
  state_.reading.sensitive.push_back(place.file);
  if (state_.is_c() && !may_be_of_c_sdk(call)) return;
  if (const Assertion* assertion = assertion_named(call.name)) {
    const Tokens message = call.argument(assertion->message_index());
    if (message.empty() || (is_common_name(call.name) && message[0].isNot(tok::string_literal)))
      return;
  }
  state_.depend_on({.names = {call.name}}, *place.file);
  state_.reading.provisional.push_back(
      {place.location, state_.project.macros().call_behind(call.name),
       fmt::format(
           "{} is not defined here: include its header, or pass -I or -p to say where that is",
           call.name)});
}

Site Calls::site_for(const Call& call, const Place& place) {
  const Enclosing& enclosing = call.enclosing;
  Site site{.location = place.location,
            .assertion = assertion_named(call.name),
            .call = call.name,
            .function = valid_utf8(enclosing.function),
            .left_out = state_.job.unit->left_out};
  if (is_macro_of_c_sdk(call.name) && enclosing.in_static_function)
    state_.reading.static_functions.insert(site.function);
  if (place.word != call.name) site.via = valid_utf8(place.word);
  // Unlike other headers, <cassert> takes its macro back each time that it is included.
  if (place.word == "assert") state_.depend_on({.names = {"assert"}}, *place.file);
  if (!enclosing.class_may_be_namespace || !state_.project.is_namespace(enclosing.class_name)) {
    site.class_name = valid_utf8(enclosing.class_name);
  }
  if (!enclosing.unknown_macro.empty()) {
    const auto* macro = state_.compiler.preprocessor.getIdentifierInfo(enclosing.unknown_macro);
    state_.depend_on({.names = {macro->getName()}}, *place.file);
  }
  if (const LeftOut why = why_undeclared(enclosing); why != LeftOut::kNo) site.left_out = why;
  if (site.assertion != nullptr) {
    site.kind = site.assertion->kind;
    if (site.assertion->operands == Operands::kCondition) {
      site.condition = condition_of(call.argument(0));
    }
  }
  return site;
}

std::optional<RawForm> Calls::form_of_raw(const Call& call) {
  if (call.name == kRawMacro) {
    const std::string type = spelling_of(call.argument(0));
    for (const Assertion& assertion : sdk_assertions()) {
      if (type.substr(type.rfind(':') + 1) ==
          fmt::format("{}_ASSERTION", kLanguage.spellings.of(assertion))) {
        return RawForm{assertion.kind};
      }
    }
    return std::nullopt;
  }
  // Later SDKs let `details` be left out, which moves the rest up by one.
  constexpr size_t kTypeIndex = 10;
  for (const size_t index : {kTypeIndex, kTypeIndex - 1}) {
    const Condition must_hit = condition_of(call.argument(index - 1));
    const std::optional<std::string> type = literal_of(call.argument(index));
    if (type && (must_hit == Condition::kTrue || must_hit == Condition::kFalse)) {
      return raw_form(*type, must_hit == Condition::kTrue);
    }
  }
  return std::nullopt;
}

void Calls::find_message(Site site, const File& file, Tokens tokens) {
  if (tokens.empty()) return refuse(site, "the call has no message: add one");
  // A system macro such as EINVAL or PRIu64 may have been meant, also before a "#" spelled it.
  clang::Preprocessor& preprocessor = state_.compiler.preprocessor;
  const auto depend_on = [&](std::string_view word) {
    state_.depend_on({.names = {preprocessor.getIdentifierInfo(word)->getName()}}, file);
  };
  for (const clang::Token& token : tokens) {
    if (token.is(tok::identifier)) depend_on(token.getIdentifierInfo()->getName());
    if (token.stringifiedInMacro())
      for_each_word(preprocessor.getSpelling(token).substr(1), depend_on);
  }
  if (std::optional<std::string> literal = literal_of(tokens)) {
    return accept(std::move(site), std::move(*literal));
  }
  if (state_.is_c() || is_macro_of_c_sdk(site.call)) {
    // Each includer of a header may define what the message is made of.
    state_.reading.sensitive.push_back(&file);
    return refuse(site, fmt::format("the message `{}` is not a literal: make it one, or pass -I or "
                                    "-D for what defines it",
                                    shortened(spelling_of(tokens))));
  }
  const Enclosing enclosing = scopes_.enclosing();
  const bool is_plain = !enclosing.in_inner_function && !enclosing.function.empty() &&
                        !enclosing.function.starts_with("operator");
  if (is_plain && tokens.size() == 1 && tokens[0].isOneOf(tok::kw___func__, tok::kw___FUNCTION__)) {
    return accept(std::move(site), std::string(enclosing.function));
  }
  if (std::ranges::any_of(tokens, is_function_name)) {
    return refuse(site, "the message is the compiler's name for the function: use a literal");
  }
  state_.reading.wanted.constants = true;
  for (const clang::Token& token : tokens) {
    if (!state_.depth.constants && token.is(tok::identifier))
      state_.reading.wanted.named_constants.emplace(token.getIdentifierInfo()->getName());
  }
  // Each includer of a header may give the constant another value.
  state_.reading.sensitive.push_back(&file);
  site.message = spelling_of(tokens);
  if (state_.depth.constants && scopes_.in_function())
    skeleton_.add_question(question_for(questions_.size(), site.message));
  questions_.push_back(std::move(site));
}

void Calls::accept(Site site, std::string message) {
  message.resize(std::min(message.size(), message.find('\0')));
  if (contains(message, kKnownOnlyToBuild)) {
    return refuse(
        site,
        "the message holds __FILE__ or the time of the build: use __FILE_NAME__ or a literal");
  }
  if (!is_utf8(message))
    return refuse(site, "the message is not valid UTF-8: save the file as UTF-8");
  site.message = std::move(message);
  state_.reading.catalog.sites.push_back(std::move(site));
}

void Calls::refuse(const Site& site, std::string reason) {
  state_.reading.catalog.unresolved.push_back({site.location, site.call, std::move(reason)});
}

std::optional<std::string> Calls::literal_of(Tokens tokens) {
  tokens = without_parentheses(tokens);
  const auto is_plain = [](const clang::Token& token) {
    return token.isOneOf(tok::string_literal, tok::utf8_string_literal) && !token.hasUDSuffix();
  };
  if (tokens.empty() || !std::ranges::all_of(tokens, is_plain)) return std::nullopt;
  const clang::StringLiteralParser literal({tokens.data(), tokens.size()},
                                           state_.compiler.preprocessor);
  return literal.hadError ? std::nullopt : std::optional(literal.GetString().str());
}

std::string Calls::spelling_of(Tokens tokens) const {
  std::string text;
  for (const clang::Token& token : tokens) {
    if (!text.empty() &&
        (token.hasLeadingSpace() || token.isAtStartOfLine() || token.isLiteral())) {
      text += ' ';
    }
    text += state_.compiler.preprocessor.getSpelling(token);
  }
  return text;
}

void Calls::finish() {
  for (const Call& call : open_) {
    const std::optional<Place> place = state_.place_of(call.location);
    if (!place || call.type == Call::Type::kUndefined || call.type == Call::Type::kSetup) continue;
    state_.observe(place->location, Observation::Type::kSyntaxError, "the call is never closed");
  }
  if (!state_.depth.constants || questions_.empty() || state_.lacks_constants(skeleton_.text()))
    return;
  std::map<size_t, std::string> answers = answer_questions(
      skeleton_.text(), questions_.size(), *state_.job.unit->configuration->dialect);
  for (size_t number = 0; number < questions_.size(); ++number) {
    Site& site = questions_[number];
    if (const auto answer = answers.find(number); answer != answers.end()) {
      accept(std::move(site), std::move(answer->second));
    } else {
      refuse(site,
             fmt::format("the message `{}` is not a literal or a constexpr char array in sight: "
                         "make it one, or pass -I or -D for what defines it",
                         shortened(site.message)));
    }
  }
}

}  // namespace assertcat::cpp
