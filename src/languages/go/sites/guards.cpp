#include "languages/go/sites/guards.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

#include "support/text.h"

namespace assertcat::go {
namespace {

// Unlike &&, it keeps a condition that was not worked out, whatever else varies.
Value both(const Value& a, const Value& b) {
  if (a.is(false) || b.is(false)) return Value::of(false);
  if (a.form == Value::Form::kUnmodelled) return a;
  return b.form == Value::Form::kUnmodelled || a.is(true) ? b : a;
}

// Of a block or a case.
Node statements_of(Node branch) {
  const std::vector<Node> parts = branch.children();
  return !parts.empty() && parts.back().is("statement_list") ? parts.back() : Node();
}

bool falls_through(Node clause) {
  const std::vector<Node> statements = statements_of(clause).children();
  return !statements.empty() && statements.back().is("fallthrough_statement");
}

struct Branch {
  Node body;
  Value is_taken;
};

class Guards {
 public:
  Guards(Code call, Chain chain, Names& names) : call_(call), chain_(chain), names_(names) {}

  Value is_reached() {
    Value reached = Value::of(true);
    const Node function = chain_.front().function.node;
    for (Node node = call_.node; node && node != function; node = node.parent()) {
      for (const Branch& branch : branches_of(node.parent())) {
        if (branch.body == node) reached = both(reached, branch.is_taken);
      }
      if (node.parent().is("statement_list")) reached = both(reached, gets_to(node, node.parent()));
    }
    return reached;
  }

 private:
  Value value_of(Node expression) { return evaluate(call_.at(expression), chain_, names_); }

  std::vector<Branch> branches_of(Node statement) {
    if (statement.is("if_statement")) {
      const Value condition = value_of(statement.field("condition"));
      return {{statement.field("consequence"), condition},
              {statement.field("alternative"), negate(condition)}};
    }
    if (!statement.is("expression_switch_statement")) return {};
    const Node tag = statement.field("value");
    const Value subject = tag ? value_of(tag) : Value::of(true);
    std::vector<Branch> branches;
    Value none_matched = Value::of(true);
    for (const Node clause : statement.children()) {
      if (!clause.is("expression_case") && !clause.is("default_case")) continue;
      Value matches = Value::of(false);
      for (const Node option : clause.field("value").children()) {
        matches = combine(std::move(matches), "||", combine(subject, "==", value_of(option)));
      }
      branches.push_back({clause, both(none_matched, matches)});
      none_matched = both(none_matched, negate(std::move(matches)));
    }
    Value falls_in = Value::of(false);
    for (auto& [clause, is_taken] : branches) {
      if (clause.is("default_case")) is_taken = none_matched;
      is_taken = combine(std::move(is_taken), "||", falls_in);
      falls_in = both(is_taken, Value::of(falls_through(clause)));
    }
    return branches;
  }

  bool never_returns(Node callee) {
    if (const Import* import = Names::import_in(call_.at(callee))) {
      const std::string_view name = callee.field("field").text();
      if (import->path == "log") return name.starts_with("Fatal") || name.starts_with("Panic");
      return import->path == "os" && name == "Exit";
    }
    return callee.text() == "panic" && names_.declaration_of(call_.at(callee)) == nullptr;
  }

  // Whether the statement keeps control from the one after it.
  Value jumps(Node statement) {
    const std::string_view kind = statement.kind();
    if (llvm::is_contained(
            {"return_statement", "break_statement", "continue_statement", "goto_statement"},
            kind)) {
      return Value::of(true);
    }
    if (kind == "expression_statement") {
      return Value::of(never_returns(statement.children().front().field("function")));
    }
    if (kind == "block" || kind.ends_with("_case")) {
      // A `break` in a case may lead to the statement after the switch.
      if (kind != "block" &&
          std::ranges::count(statement.descendants(), "break_statement", &Node::kind) > 0) {
        return Value::of(false);
      }
      return negate(gets_to(Node(), statements_of(statement)));
    }
    Value any = Value::of(false);
    for (const auto& [body, is_taken] : branches_of(statement)) {
      any = combine(std::move(any), "||", both(is_taken, jumps(body)));
    }
    return any;
  }

  // From the start of the list. A null statement stands for its end.
  Value gets_to(Node statement, Node list) {
    Value reached = Value::of(true);
    for (const Node earlier : list.children()) {
      // A goto may pass over all that came before.
      if (earlier.is("labeled_statement") && contains(chain_.front().function->text(), "goto")) {
        reached = Value::of(true);
      }
      if (earlier == statement) break;
      reached = both(reached, negate(jumps(earlier)));
    }
    return reached;
  }

  Code call_;
  Chain chain_;
  Names& names_;
};

}  // namespace

Value is_reached(Code call, Chain chain, Names& names) {
  return Guards(call, chain, names).is_reached();
}

}  // namespace assertcat::go
