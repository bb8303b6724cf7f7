#include "languages/rust/sites/sites.h"

#include <set>

#include <fmt/core.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

#include "languages/rust/sites/messages.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::rust {
namespace {

// The arguments of assert_raw.
constexpr size_t kRawMessage = 1;
constexpr size_t kRawHit = 8;
constexpr size_t kRawMustHit = 9;
constexpr size_t kRawType = 10;
constexpr size_t kRawCount = 13;

std::optional<bool> bool_value(Tokens tokens) {
  if (tokens.size() != 1 || !tokens[0].is_any({"true", "false"})) return std::nullopt;
  return tokens[0].is("true");
}

// The `x` of `x.to_owned()` or `String::from(x)`.
Tokens borrowed_string(Tokens tokens) {
  const size_t size = tokens.size();
  if (size > 4 && tokens[0].is("String") && tokens[2].is("from") &&
      tokens[3].tree_size() == size - 3) {
    return tokens[3].inside();
  }
  Cursor cursor(tokens);
  const Tokens value = cursor.take_until(".");
  const bool converts = cursor.next().is_any({"to_owned", "to_string", "into"});
  return converts && cursor.rest().size() == 1 ? value : Tokens();
}

std::string fill(StringRef format, StringRef message, StringRef file) {
  std::string text;
  while (!format.empty()) {
    if (format.consume_front("{message}")) {
      text += message;
    } else if (format.consume_front("{file}")) {
      text += file;
    } else {
      text += format.front();
      format = format.drop_front();
    }
  }
  return text;
}

class SiteMaker {
 public:
  SiteMaker(Program& program, Expander& expander) : program_(program), expander_(expander) {}

  void add(const SdkCall& found) {
    const Call& call = found.call;
    const Crate& crate = *call.context.scope->crate;
    const LeftOut left_out = both(call.context.left_out, crate.left_out);
    // What another's crate holds concerns the user only if it is built in.
    if (crate.package->is_downloaded && !may_be_on(left_out)) {
      return;
    }
    if (!program_.is_scanned(call.context.origin.text)) {
      if (may_be_on(left_out) && found.name != kSetupFunction) count_outside(call);
      return;
    }
    const Tokens function = call.context.written_function;
    if (!function.empty()) functions_.insert({function.data(), function});
    Site site{.location = program_.location_of(call.context.origin.text),
              .function = call.context.function.str(),
              .class_name = call.context.class_name.str(),
              .left_out = left_out};
    if (!call.is_written || found.name != call.context.origin.name) {
      site.via = call.context.origin.name.str();
    }
    if (found.name == kSetupFunction) {
      program_.catalog.observations.push_back({site.location, Observation::Type::kSetupComplete});
    } else if (found.name == kRawFunction) {
      add_raw(call, std::move(site));
    } else {
      add_assertion(found, std::move(site));
    }
  }

  void note_outside() {
    if (outside_.empty()) return;
    program_.catalog.notes.push_back(fmt::format(
        "Rust programs also assert in {} outside the catalog, such as {}; scan a folder that "
        "holds all their code",
        counted(outside_.size(), "file"), printable(*outside_.begin())));
  }

  // Of the functions that assert.
  void check_syntax(const Workers& workers) {
    const auto functions = functions_.takeVector();
    std::vector<std::optional<Grammar>> grammars(workers.jobs());
    std::vector<const char*> errors(functions.size());
    workers.for_each("Checking Rust", functions.size(), [&](size_t item, unsigned worker) {
      std::optional<Grammar>& grammar = grammars[worker];
      errors[item] = (grammar ? *grammar : grammar.emplace()).find_error(functions[item].second);
    });
    for (const char* error : errors) {
      if (error == nullptr) continue;
      program_.catalog.observations.push_back({program_.location_of(StringRef(error, 0)),
                                               Observation::Type::kSyntaxError,
                                               "it is not valid Rust"});
    }
  }

 private:
  void count_outside(const Call& call) {
    const std::string& path = program_.files.holding(call.context.origin.text.begin()).real_path;
    // One below the catalog is left out by --exclude, or by the rules for links.
    if (!is_within(path, program_.sources.catalog)) outside_.insert(path);
  }

  void add_assertion(const SdkCall& found, Site site) {
    const Call& call = found.call;
    site.assertion = program_.spellings.find(found.name);
    site.call = program_.spellings.of(*site.assertion);
    site.kind = site.assertion->kind;
    const std::vector<Tokens> arguments =
        program_.grammar.split_arguments(call.arguments->inside());
    const size_t index =
        found.wrapper != nullptr ? found.wrapper->message : site.assertion->message_index();
    if (index >= arguments.size()) {
      program_.add_unresolved(
          call, site.call,
          fmt::format("it has no argument {} to be its message: give it one", index + 1));
      return;
    }
    if (call.is_written && found.wrapper == nullptr &&
        site.assertion->operands == Operands::kCondition) {
      if (const auto value = bool_value(arguments[0])) {
        site.condition = *value ? Condition::kTrue : Condition::kFalse;
      }
    }
    Texts texts = evaluate(arguments[index], call, program_, expander_);
    if (found.wrapper != nullptr) {
      const StringRef format = found.wrapper->format;
      const std::optional<std::string> file = compiled_path(call.context);
      if (!file && format.contains("{file}")) {
        program_.add_unresolved(call, site.call, "no Cargo.toml tells what `{file}` stands for");
        return;
      }
      for (Text& text : texts) text.value = fill(format, text.value, file.value_or(""));
    }
    add_each(texts, call, site);
  }

  void add_raw(const Call& call, Site site) {
    site.call = kRawFunction;
    std::vector<Tokens> arguments;
    if (call.arguments != nullptr) {
      arguments = program_.grammar.split_arguments(call.arguments->inside());
    }
    if (arguments.size() != kRawCount) {
      program_.add_unresolved(call, site.call, "it is not called with the SDK's 13 arguments here");
      return;
    }
    Cursor type(arguments[kRawType]);
    const Path path = take_path(type);
    const std::optional<bool> must_hit = bool_value(arguments[kRawMustHit]);
    const std::optional<RawForm> form = must_hit && type.done() && !path.segments.empty() &&
                                                llvm::isUpper(path.last().front()) &&
                                                path.last() != path.last().upper()
                                            ? raw_form(path.last().lower(), *must_hit)
                                            : std::nullopt;
    if (!form) {
      program_.add_unresolved(
          call, site.call, "its kind is not known: write `must_hit` and `assert_type` in the call");
      return;
    }
    site.kind = form->kind;
    if (site.left_out == LeftOut::kNo) site.left_out = form->left_out;
    site.declares_itself = bool_value(arguments[kRawHit]) == false;
    add_each(evaluate(borrowed_string(arguments[kRawMessage]), call, program_, expander_), call,
             site);
  }

  void add_each(const Texts& texts, const Call& call, const Site& site) {
    if (texts.empty()) program_.add_unresolved(call, site.call, "its message is not known");
    for (const Text& text : texts) {
      Site& added = program_.catalog.sites.emplace_back(site);
      added.message = text.value;
      added.left_out = both(site.left_out, text.left_out);
    }
  }

  Program& program_;
  Expander& expander_;
  llvm::MapVector<const Token*, Tokens> functions_;
  std::set<std::string> outside_;
};

}  // namespace

void add_sites(Program& program, Expander& expander, const Workers& workers) {
  SiteMaker maker(program, expander);
  // Working out a message may read more modules.
  for (size_t index = 0; index < expander.sdk_calls().size(); ++index) {
    maker.add(expander.sdk_calls()[index]);
  }
  maker.check_syntax(workers);
  maker.note_outside();
}

}  // namespace assertcat::rust
