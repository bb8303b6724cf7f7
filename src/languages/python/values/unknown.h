#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "languages/python/syntax/node.h"

namespace assertcat::python {

class Value;

// Why a value is not known. What is made from several unknown values takes the latest cause here.
enum class Cause : uint8_t {
  // A function's callers may settle these.
  kParameter,
  kDependsOnObject,
  // The program's surroundings decide these.
  kInput,  // what a method of a parameter gives
  kEnvironment,
  // The program decides these, in a way that we do not model.
  kRunTime,
  kRecursion,
  kLibrary,
  kNotEvaluated,
  kEnumFormat,
  kUndefined,
  kCircular,
  kMissingArgument,
  kRebound,
  kReboundElsewhere,
  kBoundInLoop,
  kMayChange,
  kIterator,
  kUnmodelledClass,
  kDecorated,
  kAmbiguousModule,
  kDamagedModule,
  kUnparsed,
  kRaises,
  kTooLarge,
  kTooManyValues,
  kTooMuchWork,
  kUnreachable,  // control never gets there with the present choices
};

// A clause whose subject is the expression.
[[nodiscard]] std::string_view describe(Cause cause);

struct Unknown {
  Cause cause = Cause::kRunTime;
  const Node* culprit = nullptr;
  const Node* parameter = nullptr;  // that it is made from, of the innermost function
  bool is_foreign = false;          // it is a container or a library's object, so none of ours
  // What it is unless it is None, which nobody calls or takes attributes of.
  std::shared_ptr<const Value> unless_none;

  [[nodiscard]] bool callers_may_settle() const {
    return cause <= Cause::kDependsOnObject && parameter != nullptr;
  }
  // What is made from it.
  [[nodiscard]] Unknown derived() const { return {cause, culprit, parameter}; }
};

}  // namespace assertcat::python
