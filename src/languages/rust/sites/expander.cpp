#include "languages/rust/sites/expander.h"

#include <fmt/core.h>

#include "languages/rust/cargo/precept.h"
#include "languages/rust/crates/collector.h"
#include "languages/rust/syntax/literals.h"
#include "trees/path.h"

namespace assertcat::rust {
namespace {

using enum Meaning::Type;

constexpr size_t kMaxDepth = 256;  // twice rustc's default
constexpr size_t kMaxTokensForCall = 1'000'000;
// All calls together may take this, and this much more for each byte of source.
constexpr size_t kMaxTokens = 16 * kMaxTokensForCall;
constexpr size_t kMaxTokensForByte = 4;
constexpr size_t kCostOfCall = 16;

// Their arguments do not become code here.
bool quotes_arguments(StringRef name) {
  return llvm::is_contained<StringRef>(
      {"stringify", "quote", "quote_spanned", "parse_quote", "parse_quote_spanned"}, name);
}

bool chooses_branch(StringRef name) { return name == "cfg_if" || name == "cfg_select"; }

// Whether rules such as `#[doc = $text:literal]` would match comments, which the lexer drops.
bool reads_doc_comments(Tokens rules, const Token& arguments) {
  for (size_t index = 0; index + 4 < rules.size(); ++index) {
    if (rules[index].is("doc") && rules[index + 2].is("$") && rules[index + 4].is(":")) {
      return arguments.text().contains("///") || arguments.text().contains("/**");
    }
  }
  return false;
}

bool ends_in_doc_comment(StringRef text) {
  constexpr size_t kLongComment = 4096;
  const StringRef near = text.take_back(kLongComment);
  const StringRef before = near.rtrim();
  if (before.ends_with("*/")) return before.substr(before.rfind("/*")).starts_with("/**");
  return near.substr(before.size()).contains('\n') &&
         before.substr(before.rfind('\n') + 1).contains("///");
}

// The name that `paste!` makes of `[<a b:snake>]`, if it is a macro's; "" of any other token.
std::string pasted_name(const Token& token) {
  std::string name;
  Cursor cursor(token.inside());
  if (!token.is_group('[') || !cursor.take("<")) return name;
  while (!cursor.done() && !cursor.peek().is(">")) {
    if (cursor.take(":")) {
      cursor.next();
    } else {
      name += cursor.next().text().trim('"').lower();
    }
  }
  return name;
}

// A literal, or `concat!` of those and of `env!("CARGO_MANIFEST_DIR")`.
std::optional<std::string> included_path(Tokens tokens, const Package& package) {
  Cursor cursor(tokens);
  const Path macro = take_path(cursor);
  if (macro.segments.empty() || !cursor.take("!")) return string_value(tokens);
  const Tokens arguments = cursor.peek().inside();
  if (macro.last() == "env" && string_value(arguments) == "CARGO_MANIFEST_DIR" &&
      !package.folder.empty()) {
    return package.folder;
  }
  if (macro.last() != "concat") return std::nullopt;
  std::string path;
  for (Cursor parts(arguments); !parts.done();) {
    const std::optional<std::string> part = included_path(parts.take_until(","), package);
    if (!part) return std::nullopt;
    path += *part;
  }
  return path;
}

// The branches of `cfg_if! { if #[cfg(a)] {..} else {..} }` or `cfg_select! { a => {..} _ => {..}
// }`.
void walk_branches(Tokens tokens, const Context& context, Program& program, Collector& collector) {
  const Package& package = *context.scope->crate->package;
  LeftOut otherwise = context.left_out;
  for (Cursor cursor(tokens); !cursor.done(); cursor.take(",")) {
    Tokens predicate;
    const bool is_else = cursor.take("else");
    if (cursor.take("if")) {
      cursor.take("#");
      predicate = Cursor(cursor.next().inside()).peek_second().inside();
    } else if (!is_else) {
      predicate = cursor.take_until("=>");
    }
    Context branch = context;
    branch.left_out = otherwise;
    if (!predicate.empty() && !predicate[0].is("_")) {
      branch.left_out = both(otherwise, program.cfg.where(predicate, package));
      otherwise = both(otherwise, program.cfg.unless(predicate, package));
    }
    collector.walk(cursor.peek().is_group('{') ? cursor.next().inside() : cursor.take_until(","),
                   branch);
  }
}

// A macro that the user defines may have the name of one of precept's.
bool may_be_of_precept(const Meaning& macro, const Call& call) {
  return call.context.scope->crate->package->asserts_through_precept && macro.type != kSdk &&
         (macro.type != kMacro || macro.scope->crate->package->name == kPreceptCrate);
}

}  // namespace

Suspects asserting_names(const Spellings& spellings, const BuildOptions& build) {
  Suspects names;
  for (const Assertion& assertion : sdk_assertions()) names.add(spellings.of(assertion));
  names.add(kRawFunction);
  names.add(kSetupFunction);
  for (const DescribedWrapper& wrapper : build.wrappers) names.add(wrapper.name);
  return names;
}

Expander::Expander(Program& program) : program_(program) {
  for (const char* word : {"use", "const", "static", "extern", "cfg_if", "cfg_select"}) {
    program.declaring.add(word);
  }
  for (const StringRef word : program.wanted.names()) program.declaring.add(word);
  program.names.read_modules_by(
      [this](const Scope* module) { catch_up(Collector::read_module(program_, module)); });
}

Budget Expander::new_budget() const {
  const size_t total = kMaxTokens + kMaxTokensForByte * program_.files.byte_count();
  return Budget(std::min(kMaxTokensForCall, total - std::min(total, spent_)));
}

std::optional<Tokens> Expander::expand_once(const Meaning& macro, Tokens arguments,
                                            Budget& budget) {
  const size_t before = budget.left();
  budget.spend(kCostOfCall);
  const auto is_documented = [&](const Token& token) {
    const StringRef text = program_.files.holding(token.begin).excerpt.text;
    return ends_in_doc_comment(text.take_front(token.begin - text.begin()));
  };
  std::optional<std::vector<Token>> tokens =
      expand_rules({macro.tokens, macro.scope->crate->number, macro.has_local_inner_macros},
                   arguments, is_documented, program_.grammar, budget);
  spent_ += before - budget.left();
  if (!tokens) return std::nullopt;
  tokens->shrink_to_fit();
  return Tokens(expansions_.emplace_back(std::move(*tokens)));
}

void Expander::expand_all(std::vector<Call> calls) {
  for (const Pass pass : kPasses) {
    pass_ = pass;
    visit_written(calls);
    calls = std::exchange(waiting_, {});
    program_.names.forget_globs();
  }
}

void Expander::catch_up(std::vector<Call> calls) {
  const Pass current = pass_;
  std::vector<Call> others = std::exchange(waiting_, {});
  for (const Pass pass : kPasses) {
    if (pass > current) break;
    pass_ = pass;
    visit_written(calls);
    calls = std::exchange(waiting_, {});
  }
  waiting_ = std::move(others);
  llvm::append_range(waiting_, calls);
}

void Expander::visit_written(const std::vector<Call>& calls) {
  for (const Call& call : calls) {
    Budget budget = new_budget();
    visit(call, budget);
  }
}

bool Expander::may_assert(const Call& call) const {
  return program_.asserting.contains(call.path.last()) ||
         program_.asserting.any_in(call.arguments->inside());
}

bool Expander::may_matter(const Call& call) const {
  return program_.sources.shortcuts == Shortcuts::kOff || may_assert(call) ||
         program_.declaring.contains(call.path.last()) ||
         program_.declaring.any_in(call.arguments->inside());
}

void Expander::give_up(const Call& call, std::string reason) {
  if (may_assert(call)) program_.add_unresolved(call, "", std::move(reason));
}

bool Expander::must_wait(const Call& call, bool is_item) {
  if (!is_item || !may_matter(call)) return pass_ != Pass::kBlocks;
  if (pass_ != Pass::kKnownItems || chooses_branch(call.path.last()) ||
      call.path.last() == "include") {
    return false;
  }
  return llvm::all_of(
      program_.names.resolve(call.path, Namespace::kMacro, call.context.scope, call.order),
      [](const Meaning& meaning) { return meaning.type == kExternal; });
}

void Expander::visit(const Call& call, Budget& budget) {
  const bool is_item = call.context.scope->type == Scope::Type::kModule &&
                       call.context.function.empty() && call.is_macro;
  if (must_wait(call, is_item)) {
    waiting_.push_back(call);
  } else if (call.path.segments.empty()) {
    visit_written(Collector::read_body(program_, call));
  } else if (!call.is_macro) {
    visit_function(call);
  } else if (call.order.size() > kMaxDepth) {
    give_up(call, fmt::format("macros expand deeper than the limit of {}", kMaxDepth));
  } else if (may_matter(call)) {
    visit_macro(call, budget);
  } else {
    Collector(program_, {}).note_named_crates(call.arguments->inside(), call.context);
  }
}

void Expander::visit_function(const Call& call) {
  for (const Meaning& meaning :
       program_.names.resolve(call.path, Namespace::kValue, call.context.scope, call.order)) {
    if (meaning.type != kSdk) continue;
    sdk_calls_.push_back({call, meaning.name});
    sdk_calls_.back().call.context.left_out = both(call.context.left_out, meaning.left_out);
  }
}

void Expander::visit_macro(const Call& call, Budget& budget) {
  if (!chooses_branch(call.path.last())) {
    Collector(program_, {}).note_named_crates(call.arguments->inside(), call.context);
  }
  Meanings meanings =
      program_.names.resolve(call.path, Namespace::kMacro, call.context.scope, call.order);
  if (meanings.empty()) meanings.push_back({kUnknown, call.path.last()});
  size_t matched = 0;
  bool lacks_rule = false;
  for (const Meaning& meaning : meanings) {
    const bool matches = apply(meaning, call, budget);
    matched += matches ? 1 : 0;
    lacks_rule |= !matches && meaning.left_out == LeftOut::kNo;
  }
  if (matched > 0 && !lacks_rule) return;
  give_up(call,
          budget.is_spent()
              ? fmt::format("macros expand to more than the limit of {} tokens for a call, or "
                            "of {} for all",
                            kMaxTokensForCall, kMaxTokens)
              : fmt::format("no rule of `{}!` is known to match", call.path.last().str()));
}

bool Expander::apply(const Meaning& meaning, Call call, Budget& budget) {
  call.context.left_out = both(call.context.left_out, meaning.left_out);
  // Each meaning walks the arguments again, and so do those of the calls in them.
  const size_t cost = kCostOfCall + call.order.size() + call.arguments->inner / kCostOfCall;
  spent_ += budget.is_spent() ? 0 : cost;
  if (!budget.spend(cost) && (call.order.size() > 1 || meaning.type == kMacro)) return false;
  const size_t known = sdk_calls_.size();
  const auto add_described = [&](std::span<const DescribedWrapper> wrappers) {
    for (const DescribedWrapper& wrapper : wrappers) {
      if (meaning.type != kSdk && wrapper.name == meaning.name) {
        sdk_calls_.push_back({call, program_.spellings.of(*wrapper.assertion), &wrapper});
      }
    }
  };
  add_described(program_.sources.build.wrappers);
  if (sdk_calls_.size() == known && may_be_of_precept(meaning, call)) {
    add_described(precept_macros());
    if (meaning.name == kSetupFunction) sdk_calls_.push_back({call, kSetupFunction});
  }
  if (meaning.type == kSdk) sdk_calls_.push_back({call, meaning.name});
  if (sdk_calls_.size() > known) {
    visit_inside(call.arguments->inside(), call, budget);
  } else if (meaning.type == kMacro) {
    if (program_.asserting.contains(meaning.name) &&
        reads_doc_comments(meaning.tokens, *call.arguments)) {
      return false;
    }
    const std::optional<Tokens> tokens = expand_once(meaning, call.arguments->inside(), budget);
    if (!tokens) return false;
    visit_inside(*tokens, call, budget);
  } else if (meaning.type == kProcedural) {
    program_.procedurals[meaning.scope->crate].is_used[meaning.name] = true;
    visit_inside(call.arguments->inside(), call, budget);
  } else {
    visit_unread_macro(meaning, call, budget);
  }
  return true;
}

void Expander::visit_unread_macro(const Meaning& macro, const Call& call, Budget& budget) {
  const StringRef name = macro.name;
  const bool is_unknown = macro.type == kUnknown;
  const Tokens arguments = call.arguments->inside();
  const Assertion* assertion = program_.spellings.find(name);
  // Had it led to Antithesis, it would have been read.
  const bool is_of_precept =
      llvm::any_of(precept_macros(), [&](const auto& each) { return each.name == name; });
  // Any other name counts only if the path does not lead to another crate.
  if (assertion != nullptr || (is_unknown && !is_of_precept && program_.asserting.contains(name))) {
    program_.add_unresolved(
        call, assertion != nullptr ? program_.spellings.of(*assertion) : "",
        fmt::format("`{}!` may assert, and its definition was not found: scan the crate that "
                    "defines it, or describe it as a [[wrapper]] in assertcat.toml",
                    name.str()));
  }
  Collector collector(program_, call.order);
  if (name == "paste") report_pasted_macros(call);
  if (chooses_branch(name)) {
    walk_branches(arguments, call.context, program_, collector);
  } else if (name == "include") {
    const std::optional<std::string> relative =
        included_path(Cursor(arguments).take_until(","), *call.context.scope->crate->package);
    const std::string path = join_path(parent_of(call.context.file->path), relative.value_or(""));
    if (File* file = relative ? program_.files.open(path) : nullptr) {
      collector.walk_file(*file, {path, std::string(parent_of(path)), false, call.order.size()},
                          call.context);
    }
  } else if (!quotes_arguments(name)) {
    collector.walk(arguments, call.context);
  }
  const std::vector<Call> calls = collector.take_calls();
  if (name != "include" && !chooses_branch(name)) report_passed_macros(calls, call);
  visit_calls(calls, budget);
}

void Expander::report_pasted_macros(const Call& paste) {
  const Tokens tokens = paste.arguments->inside();
  for (size_t index = 0; index < tokens.size(); ++index) {
    const std::string name = pasted_name(tokens[index]);
    if (name.empty()) continue;
    const Token& after = Cursor(tokens.drop_front(index)).peek_second();
    if (after.is("!") && program_.asserting.contains(name)) {
      program_.add_unresolved(
          paste, "", fmt::format("`paste!` puts the name `{}` together: write it whole", name));
    } else if (index >= 2 && tokens[index - 2].is("macro_rules")) {
      // Its calls are then unresolved.
      program_.asserting.define(program_.texts.save(name), after.inside());
    }
  }
}

// As in `each_case!(assert_always, ...)`.
void Expander::report_passed_macros(const std::vector<Call>& calls, const Call& outer) {
  for (const Call& call : calls) {
    if (call.arguments != nullptr) continue;
    for (const Meaning& meaning :
         program_.names.resolve(call.path, Namespace::kMacro, call.context.scope, call.order)) {
      if (meaning.type != kSdk) continue;
      program_.add_unresolved(call, program_.spellings.of(*program_.spellings.find(meaning.name)),
                              fmt::format("it is handed to `{}!`, whose definition was not found: "
                                          "scan the crate that defines it",
                                          outer.path.last().str()));
    }
  }
}

void Expander::visit_inside(Tokens tokens, const Call& call, Budget& budget) {
  Collector collector(program_, call.order);
  collector.walk(tokens, call.context);
  visit_calls(collector.take_calls(), budget);
}

void Expander::visit_calls(const std::vector<Call>& calls, Budget& budget) {
  for (const Call& call : calls) visit(call, budget);
}

}  // namespace assertcat::rust
