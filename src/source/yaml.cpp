#include "source/yaml.h"

#include <libfyaml.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <set>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <nlohmann/json.hpp>

#include "source/line_index.h"
#include "source/source_text.h"
#include "support/text.h"

namespace assertcat::yaml {
namespace {

using enum Node::Type;

std::string text_of(fy_token* token) {
  size_t size = 0;
  const char* text = token != nullptr ? fy_token_get_text(token, &size) : nullptr;
  return text != nullptr ? std::string(text, size) : "";
}

// The library's own tree expands aliases without a limit, so ours is built from its events.
class Builder {
 public:
  explicit Builder(std::string_view text) : lines_(text), text_(text) {
    fy_diag_cfg quiet;
    fy_diag_cfg_default(&quiet);
    quiet.fp = nullptr;
    quiet.output_fn = [](fy_diag*, void*, const char*, size_t) {};
    diagnostics_.reset(fy_diag_create(&quiet));
    if (!diagnostics_) throw std::bad_alloc();
    fy_diag_set_collect_errors(diagnostics_.get(), true);
    // Compose does not mind how the lines between brackets are indented.
    const fy_parse_cfg settings = {
        .flags = static_cast<fy_parse_cfg_flags>(FYPCF_QUIET | FYPCF_JSON_NONE |
                                                 FYPCF_SLOPPY_FLOW_INDENTATION),
        .diag = diagnostics_.get()};
    parser_.reset(fy_parser_create(&settings));
    if (!parser_ || fy_parser_set_string(parser_.get(), text.data(), text.size()) != 0)
      throw std::bad_alloc();
  }

  // Throws Fault.
  std::vector<Node> read() {
    std::vector<Node> documents;
    for (Event event = next(); event->type != FYET_STREAM_END; event = next()) {
      if (event->type == FYET_DOCUMENT_START) documents.push_back(read_node(*next(), 1));
    }
    return documents;
  }

 private:
  struct FreeEvent {
    fy_parser* parser;
    void operator()(fy_event* event) const { fy_parser_event_free(parser, event); }
  };
  using Event = std::unique_ptr<fy_event, FreeEvent>;

  Event next() {
    Event event(fy_parser_parse(parser_.get()), {parser_.get()});
    if (event) return event;
    void* cursor = nullptr;
    const fy_diag_error* error = fy_diag_errors_iterate(diagnostics_.get(), &cursor);
    if (error == nullptr) throw Fault{last_, "it is not valid YAML"};
    Position position = {std::clamp(error->line, 1, lines_.line_count()),
                         std::max(error->column, 1)};
    // A key that is indented too far reads as more of the value above it, where the error starts.
    const fy_mark* end = error->fyt != nullptr ? fy_token_end_mark(error->fyt) : nullptr;
    if (end != nullptr && end->input_pos < text_.size() && text_[end->input_pos] == ':')
      position = lines_.position_at(end->input_pos);
    throw Fault{position, fmt::format("it is not valid YAML: {}", error->msg)};
  }

  Position position_of(fy_event& event) {
    if (const fy_mark* mark = fy_event_start_mark(&event))
      last_ = lines_.position_at(std::min(mark->input_pos, text_.size()));
    return last_;
  }

  void spend(const Node& node, size_t depth) {
    if (depth > kMaxDepth)
      throw Fault{last_, fmt::format("it nests deeper than the limit of {}", kMaxDepth), true};
    bytes_ += node.text.size() + node.key.size() + node.tag.size();
    if (++values_ > kMaxValues || bytes_ > kMaxExpandedBytes) {
      throw Fault{
          last_, "with its aliases expanded it passes the limit of 200,000 values or 16 MiB", true};
    }
    for (const Node& child : node.children) spend(child, depth + 1);
  }

  Node read_node(fy_event& event, size_t depth) {
    Node node{.position = position_of(event)};
    if (event.type == FYET_ALIAS) {
      const std::string name = text_of(event.alias.anchor);
      const auto anchor = anchors_.find(name);
      if (anchor == anchors_.end())
        throw Fault{last_, fmt::format("the alias *{} has no anchor that ends before it", name)};
      spend(anchor->second, depth);
      return anchor->second;
    }
    node.tag = text_of(fy_event_get_tag_token(&event));
    if (event.type == FYET_SCALAR) read_scalar(event.scalar.value, node);
    spend(node, depth);
    if (event.type == FYET_MAPPING_START) read_members(node, depth);
    if (event.type == FYET_SEQUENCE_START) {
      node.type = kSequence;
      for (Event item = next(); item->type != FYET_SEQUENCE_END; item = next())
        node.children.push_back(read_node(*item, depth + 1));
    }
    if (fy_token* anchor = fy_event_get_anchor_token(&event)) {
      spend(node, depth);
      anchors_[text_of(anchor)] = node;
    }
    return node;
  }

  static void read_scalar(fy_token* token, Node& node) {
    node.text = text_of(token);
    node.is_plain = (token == nullptr || fy_token_scalar_style(token) == FYSS_PLAIN) &&
                    node.tag != "tag:yaml.org,2002:str";
    const bool is_null =
        llvm::is_contained<std::string_view>({"", "~", "null", "Null", "NULL"}, node.text);
    node.type = node.is_plain && is_null ? kNull : kScalar;
  }

  void read_members(Node& mapping, size_t depth) {
    mapping.type = kMapping;
    std::set<std::string> keys;
    std::vector<Node> merged;
    for (Event event = next(); event->type != FYET_MAPPING_END; event = next()) {
      Node key = read_node(*event, depth + 1);
      if (key.is(kSequence) || key.is(kMapping))
        throw Fault{key.position, "a list or a mapping stands where a key should"};
      if (!keys.insert(key.text).second)
        throw Fault{key.position, fmt::format("the key {} is there twice", in_quotes(key.text))};
      Node value = read_node(*next(), depth + 1);
      value.key = std::move(key.text);
      value.key_position = key.position;
      if (!key.is_plain || value.key != "<<") {
        mapping.children.push_back(std::move(value));
        continue;
      }
      if (value.is(kSequence)) {
        merged = std::move(value.children);
      } else {
        merged.push_back(std::move(value));
      }
      if (!std::ranges::all_of(merged, [](const Node& each) { return each.is(kMapping); }))
        throw Fault{key.position, "`<<` needs a mapping, or a list of mappings"};
    }
    for (Node& source : merged) {
      for (Node& member : source.children) {
        if (keys.insert(member.key).second) mapping.children.push_back(std::move(member));
      }
    }
  }

  LineIndex lines_;
  std::string_view text_;
  std::unique_ptr<fy_diag, decltype(&fy_diag_destroy)> diagnostics_{nullptr, fy_diag_destroy};
  std::unique_ptr<fy_parser, decltype(&fy_parser_destroy)> parser_{nullptr, fy_parser_destroy};
  std::map<std::string, Node> anchors_;
  Position last_ = {1, 1};
  size_t values_ = 0;
  size_t bytes_ = 0;
};

// Whether a block's `|` or `>` starts its line right below its key or its dash.
bool is_block_below_its_key(llvm::StringRef text, size_t line_start) {
  const size_t column = text.find_first_not_of(' ', line_start) - line_start;
  const llvm::StringRef before = text.take_front(line_start).rtrim();
  const llvm::StringRef above = before.drop_front(before.rfind('\n') + 1);
  return text.drop_front(line_start).ltrim(' ').find_first_of("|>") == 0 &&
         (above.find_first_not_of(" -") == column || above.substr(column) == "-");
}

// Compose takes what YAML forbids: `[wget, -O, -, url]`, `"text"#comment`, `*alias: value`, and a
// block's `|` that is indented no further than its key.
bool mend(std::string& text, Position fault) {
  const size_t at = LineIndex(text).offset_of(fault);
  const std::string_view rest = std::string_view(text).substr(at);
  if (rest.starts_with("-,") || rest.starts_with("-]")) {
    text.replace(at, 1, "'-'");
  } else if (rest.starts_with('#') && at > 0 && !llvm::isSpace(text[at - 1])) {
    text.insert(at, " ");
  } else if (const size_t end = text.find_first_of(": \n", at);
             at > 0 && text[at - 1] == '*' && end != std::string::npos && text[end] == ':') {
    text.insert(end, " ");
  } else if (const size_t line = llvm::StringRef(text).take_front(at).rfind('\n') + 1;
             is_block_below_its_key(text, line)) {
    text.insert(line, " ");
  } else {
    return false;
  }
  return true;
}

nlohmann::json plain_to_json(const std::string& text) {
  if (text == "true" || text == "True" || text == "TRUE") return true;
  if (text == "false" || text == "False" || text == "FALSE") return false;
  if (text.starts_with('_')) return text;
  std::string digits = text.substr(text.starts_with('+') ? 1 : 0);
  std::erase(digits, '_');
  if (int64_t integer = 0; !llvm::StringRef(digits).getAsInteger(0, integer)) return integer;
  double real = 0;
  if (!digits.empty() && digits.find_first_not_of("0123456789+-.eE") == std::string::npos &&
      llvm::to_float(digits, real) && std::isfinite(real))
    return real;
  return text;
}

}  // namespace

const Node* Node::find(std::string_view name) const {
  const auto member = std::ranges::find(children, name, &Node::key);
  return is(kMapping) && member != children.end() ? &*member : nullptr;
}

std::string decode(std::string_view bytes) {
  const llvm::ArrayRef<char> array(bytes.data(), bytes.size());
  std::string text;
  if (!llvm::hasUTF16ByteOrderMark(array) || !llvm::convertUTF16ToUTF8String(array, text))
    text = bytes;
  return looks_like_utf16(text) ? text : normalize_source(std::move(text)).text;
}

Stream parse(std::string_view bytes) {
  if (bytes.size() > kMaxBytes)
    return {.fault = Fault{{}, "it is larger than the limit of 1 MiB", true}};
  std::string text = decode(bytes);
  int number = 0;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    ++number;
    // The library would take either for the end of the file.
    if (line.contains('\0') || !is_utf8(line))
      return {.fault = Fault{{number, 1}, "it is not text in UTF-8"}};
  }
  for (size_t work = 0; work <= kMaxExpandedBytes; work += text.size()) {
    try {
      return {.documents = Builder(text).read()};
    } catch (const Fault& fault) {
      if (fault.is_limit || !mend(text, fault.position)) return {.fault = fault};
    }
  }
  return {.fault =
              Fault{{}, "it has more unquoted dashes and unspaced comments than the limit", true}};
}

nlohmann::json to_json(const Node& node) {
  if (node.is(kNull)) return nullptr;
  if (node.is(kScalar)) return node.is_plain ? plain_to_json(node.text) : nlohmann::json(node.text);
  nlohmann::json json = node.is(kMapping) ? nlohmann::json::object() : nlohmann::json::array();
  for (const Node& child : node.children)
    (node.is(kMapping) ? json[child.key] : json.emplace_back()) = to_json(child);
  return json;
}

}  // namespace assertcat::yaml
