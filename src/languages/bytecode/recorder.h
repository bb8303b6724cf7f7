// Turns traced calls into the rows of a catalog, in the same way for both languages.
#pragma once

#include <string>
#include <string_view>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "languages/bytecode/budget.h"
#include "languages/bytecode/trace.h"
#include "model/catalog.h"

namespace assertcat::bytecode {

// Where an instruction came from, in the user's terms.
struct Origin {
  std::string class_name;
  std::string function;
  std::string source;
  int line = 0;
  int column = 0;
  uint32_t offset = 0;  // tells calls apart where there are no lines

  // "Bank.pay (shop/Bank.java)".
  [[nodiscard]] std::string describe() const;
};

// What is known of an SDK call apart from its message.
struct Form {
  std::string_view call;  // static text
  Kind kind = Kind::kAlways;
  const Assertion* assertion = nullptr;
  Condition condition = Condition::kVaries;
  LeftOut left_out = LeftOut::kNo;
};

using TextOf = llvm::function_ref<std::string(uint32_t constant)>;

[[nodiscard]] Condition condition_of(const Value& value);

// How one language's SDK is written.
struct Sdk {
  const Spellings& spellings;
  std::string_view raw_name;
  std::string_view raw_kinds;  // what its raw call takes for the kind, as advice names it
  std::string_view constant;   // the language's word for one

  // The name as static text, or "" if it is not that of an assertion, raw or not.
  [[nodiscard]] std::string_view assertion_named(std::string_view name) const;
};

class Recorder {
 public:
  // All four must outlive the recorder.
  Recorder(const Sdk& sdk, const SourceFile& file, Budget& budget, Catalog& catalog)
      : sdk_(sdk), file_(file), budget_(budget), catalog_(catalog) {}

  // A call of one of the SDK's table of assertions, whose arguments take one slot each.
  void add_call(const Origin& origin, const Assertion& assertion, const Call& call, TextOf text_of);
  // Java's rawAssert or .NET's Raw. `assert_type` is its first argument, or "" if that varies.
  void add_raw_call(const Origin& origin, std::string_view assert_type, const Call& call,
                    TextOf text_of);
  // A site for each text that `message` can be, or else an unresolved site.
  void add_sites(const Origin& origin, const Form& form, const Value& message, TextOf text_of);
  // The method is named but not called here, as in a method reference.
  void add_indirect_use(const Origin& origin, std::string_view call);
  // The class Assert is used, but by no name of an assertion: at run time, or as a later SDK
  // allows.
  void add_unknown_use(const Origin& origin);
  void add_unresolved(const Origin& origin, std::string_view call, std::string_view why,
                      std::string advice, std::vector<PossibleMessage> possible = {});
  void add_setup_complete(const Origin& origin);
  void add_unreadable(std::string detail);

 private:
  [[nodiscard]] Location location_of(const Origin& origin) const;

  const Sdk& sdk_;
  const SourceFile& file_;
  Budget& budget_;
  Catalog& catalog_;
};

}  // namespace assertcat::bytecode
