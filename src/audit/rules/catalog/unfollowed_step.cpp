#include "audit/rules/rules.h"

namespace assertcat::audit {

// Its findings come from audit/checkout, in the place of those that it holds back.
constinit const Rule kUnfollowedStep = {
    .id = "unfollowed-step",
    .severity = Severity::kNote,
    .topic = Topic::kCatalog,
    .summary = "A finding was held back, as a step of the Dockerfile may have mended it",
    .why = "No finding rests on a guess, but what was not seen is not known to be right.",
    .details =
        "In a [checkout](checkouts.md), where the image would have a fault unless a program that "
        "cannot be followed, or a base image that is not public, takes care of it. There is one "
        "note for each such step.",
    .example_language = "dockerfile",
    .bad = "RUN make install PREFIX=/opt/antithesis",
    .good =
        "RUN make install PREFIX=/opt/antithesis\n"
        "RUN [\"/assertcat\", \"audit\", \"--root\", \"/\"]",
};

}  // namespace assertcat::audit
