#include "languages/cpp/index/circles.h"

#include <llvm/ADT/SCCIterator.h>

namespace assertcat::cpp {
namespace {

struct Vertex {
  const File* file = nullptr;  // null unless it is a member
  std::vector<const Vertex*> includes;
};

// As llvm::GraphTraits asks.
struct VertexTraits {
  using NodeRef = const Vertex*;
  using ChildIteratorType = std::vector<NodeRef>::const_iterator;

  static NodeRef getEntryNode(NodeRef root) { return root; }
  static ChildIteratorType child_begin(NodeRef vertex) { return vertex->includes.begin(); }
  static ChildIteratorType child_end(NodeRef vertex) { return vertex->includes.end(); }
};

}  // namespace

FileTable<size_t> number_circles(const IncludeGraph& graph, std::span<const File* const> members,
                                 size_t id_limit) {
  std::vector<Vertex> vertices(id_limit);
  Vertex root;
  root.includes.reserve(members.size());
  for (const File* file : members) {
    Vertex& vertex = vertices[file->id];
    vertex.file = file;
    vertex.includes.reserve(graph[*file].includes.size());
    for (const File* header : graph[*file].includes)
      vertex.includes.push_back(&vertices[header->id]);
    root.includes.push_back(&vertex);
  }
  FileTable<size_t> numbers;
  numbers.grow(id_limit);
  size_t number = 1;
  for (auto circle = llvm::scc_iterator<const Vertex*, VertexTraits>::begin(&root);
       !circle.isAtEnd(); ++circle, ++number) {
    for (const Vertex* vertex : *circle) {
      if (vertex->file != nullptr) numbers.edit(*vertex->file) = number;
    }
  }
  return numbers;
}

}  // namespace assertcat::cpp
