#include "languages/python/values/unknown.h"

namespace assertcat::python {

std::string_view describe(Cause cause) {
  using enum Cause;
  switch (cause) {
    case kParameter:
      return "is a parameter";
    case kDependsOnObject:
      return "depends on which object it is";
    case kInput:
    case kEnvironment:
    case kRunTime:
      return "is known only at run time";
    case kRecursion:
      return "changes from one recursive call to the next";
    case kLibrary:
      return "comes from a library, or a module that is not in the catalog";
    case kNotEvaluated:
      return "is computed in a way that assertcat does not evaluate";
    case kEnumFormat:
      return "formats an enum member, which Python's versions do differently; use its .value";
    case kUndefined:
      return "is not defined there";
    case kCircular:
      return "is defined by means of itself";
    case kMissingArgument:
      return "lacks an argument";
    case kRebound:
      return "is assigned more than once";
    case kReboundElsewhere:
      return "may be assigned again by another module, setattr() or globals()";
    case kBoundInLoop:
      return "is assigned in a loop, and read outside the loop or in a later turn";
    case kMayChange:
      return "is, or holds, a list, set or dictionary that some use of it may change";
    case kIterator:
      return "is an iterator, which its first use empties";
    case kUnmodelledClass:
      return "belongs to a class whose metaclass, bases, decorators or hooks may change it";
    case kDecorated:
      return "has a decorator that may change it";
    case kAmbiguousModule:
      return "comes from one of several modules with that name, as sys.path decides";
    case kDamagedModule:
      return "comes from a file that Python cannot read";
    case kUnparsed:
      return "stands in a statement that is not valid Python or is past a limit";
    case kRaises:
      return "raises an exception";
    case kTooLarge:
      return "grows past the limit of 65,536 bytes or items";
    case kTooManyValues:
      return "has more values than the limit of 1,000";
    case kTooMuchWork:
      return "takes more steps or levels to work out than the limit";
    case kUnreachable:
      return "is never reached";
  }
  return "";
}

}  // namespace assertcat::python
