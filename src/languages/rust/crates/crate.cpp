#include "languages/rust/crates/crate.h"

namespace assertcat::rust {

Path take_path(Cursor& cursor) {
  Path path;
  if (cursor.peek().is("::") && cursor.peek_second().is_word())
    path.is_absolute = cursor.take("::");
  if (!cursor.peek().is_word() && cursor.peek().type != Token::Type::kCrate) return path;
  path.segments.push_back(&cursor.next());
  while (cursor.peek().is("::") && cursor.peek_second().is_word()) {
    cursor.next();
    path.segments.push_back(&cursor.next());
  }
  return path;
}

Call make_call(const Context& context, Path path, const Token& start, const Token& marker,
               const Token* arguments) {
  const Token& last = arguments != nullptr ? *arguments : marker;
  Call call{context, std::move(path), arguments, {}, marker.is("!")};
  // A macro may also put a call together from tokens of several places.
  call.is_written = !start.is_from_macro && !marker.is_from_macro && !last.is_from_macro &&
                    (context.origin.text.empty() ||
                     (context.origin.text.begin() <= start.begin && start.begin <= last.begin &&
                      last.begin < context.origin.text.end()));
  if (call.is_written) {
    call.context.origin = {StringRef(start.begin, last.text().end() - start.begin),
                           call.path.last()};
  }
  return call;
}

}  // namespace assertcat::rust
