#include "languages/go/sites/instrumentor.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include "languages/go/text/literals.h"

namespace assertcat::go {
namespace {

std::string_view why_passed_over(Code reference, const Use& call) {
  if (!call.code.file().package->is_instrumented) return "no main package of its module links it";
  if (call.callee.node != reference.node) return "it is called through a variable";
  if (reference->is("identifier")) return "the SDK is imported with a dot";
  if (call.code->field("function") != reference.node || call.code->field("type_arguments")) {
    return "the function has type arguments or parentheses";
  }
  return "";
}

std::string path_in_module(const File& file) {
  const Module* module = file.package->module;
  if (module == nullptr) return file.source.path;
  return llvm::StringRef(file.source.real_path).drop_front(module->folder.size()).ltrim('/').str();
}

}  // namespace

InstrumentorView view_of_instrumentor(Code reference, const Use& call, Code message, int line,
                                      Names& names) {
  if (const std::string_view why = why_passed_over(reference, call); !why.empty()) {
    return {.why_wrong = why};
  }
  if (message->kind().ends_with("string_literal")) return {unquote(message->text())};
  if (message->is("identifier")) {
    const Declaration* declared = names.declaration_of(message);
    if (declared == nullptr || &declared->name.file() != &message.file()) {
      return {std::string(message->text()), true, "the message is declared in another file"};
    }
    // Only a `const` or `var` spec has this field.
    const Code first = declared->owner.field("value").inner();
    if (first->kind().ends_with("string_literal")) {
      return {unquote(first->text()), false,
              "the message is not the first name of its declaration"};
    }
  }
  return {fmt::format("Message from \"{}[{}]\"", path_in_module(message.file()), line), true,
          "the message is neither a literal nor a constant that is set to one"};
}

}  // namespace assertcat::go
