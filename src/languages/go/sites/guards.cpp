#include "languages/go/sites/guards.h"

#include <algorithm>

namespace assertcat::go {
namespace {

// Unlike &&, it keeps a condition that was not worked out, whatever else varies.
Value both(const Value& a, const Value& b) {
  if (a.is(false) || b.is(false)) return Value::of(false);
  if (a.form == Value::Form::kUnmodelled) return a;
  return b.form == Value::Form::kUnmodelled || a.is(true) ? b : a;
}

// Of a block or a case.
Node last_statement_of(Node branch) {
  const std::vector<Node> parts = branch.children();
  if (parts.empty() || !parts.back().is("statement_list")) return {};
  const std::vector<Node> statements = parts.back().children();
  return statements.empty() ? Node() : statements.back();
}

// A `break` may leave a case before its last statement.
bool always_returns(Node branch) {
  return last_statement_of(branch).is("return_statement") &&
         std::ranges::count(branch.descendants(), "break_statement", &Node::kind) == 0;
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
      if (node.parent().is("statement_list")) reached = both(reached, gets_to(node));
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
    Node fallback;
    for (const Node clause : statement.children()) {
      if (last_statement_of(clause).is("fallthrough_statement")) return {};
      if (clause.is("default_case")) fallback = clause;
      if (!clause.is("expression_case")) continue;
      Value matches = Value::of(false);
      for (const Node option : clause.field("value").children()) {
        matches = combine(std::move(matches), "||", combine(subject, "==", value_of(option)));
      }
      branches.push_back({clause, both(none_matched, matches)});
      none_matched = both(none_matched, negate(std::move(matches)));
    }
    branches.push_back({fallback, std::move(none_matched)});
    return branches;
  }

  // Whether a branch of the statement that ends in `return` is taken.
  Value returns(Node statement) {
    Value any = Value::of(false);
    for (const Branch& branch : branches_of(statement)) {
      const Value leaves = branch.body.is("if_statement") ? returns(branch.body)
                                                          : Value::of(always_returns(branch.body));
      any = combine(std::move(any), "||", both(branch.is_taken, leaves));
    }
    return any;
  }

  Value gets_to(Node statement) {
    Value reached = Value::of(true);
    for (const Node earlier : statement.parent().children()) {
      // A goto may pass over all that came before.
      if (earlier.is("labeled_statement")) reached = Value::of(true);
      if (earlier == statement) break;
      reached = both(reached, negate(returns(earlier)));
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
