#include "languages/python/evaluate/frame.h"

#include <llvm/ADT/Hashing.h>

#include "languages/python/syntax/module.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

bool lies_in(const Node& node, const Node& owner) {
  if (node.module != owner.module || !node.module->encloses(owner.line, node.line)) return false;
  if (owner.is(kFor)) return true;
  if (owner.is(kDef)) return node.line != owner.line || node.is(kParameter);
  const Node& whole = owner.is(kForClause) ? *owner.parent : owner;
  return node.line == owner.line && whole.begin <= node.begin && node.end <= whole.end;
}

}  // namespace

FramePtr frame_at(const Node& node, FramePtr frame) {
  while (frame && !lies_in(node, *frame->node)) frame = frame->outer;
  return frame;
}

FramePtr make_turn(const Node& loop, const FramePtr& outer, const Value& items, size_t index) {
  const size_t id = llvm::hash_combine(&loop, id_of(outer), index);
  return std::make_shared<Frame>(Frame{&loop, outer, id, items.items()[index]});
}

}  // namespace assertcat::python
