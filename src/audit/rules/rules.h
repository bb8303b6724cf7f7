// Every rule, by name. Each is defined in the file of that name, in the folder of its topic.
#pragma once

#include "audit/rule.h"

namespace assertcat::audit {

extern const Rule kBadDockerfile;
extern const Rule kUnfollowedStep;
extern const Rule kMissingCatalog;
extern const Rule kEmptyCatalog;
extern const Rule kEmptyManifest;  // empty-catalog, as it applies before a manifest is written
extern const Rule kBrokenEntry;
extern const Rule kUnreadableSource;
extern const Rule kSyntaxError;
extern const Rule kSdkCompiledOut;
extern const Rule kNotRead;
extern const Rule kUncatalogedFile;
extern const Rule kHiddenAssertions;
extern const Rule kDanglingLink;
extern const Rule kPlatformVariable;
extern const Rule kManifestNotLoaded;
extern const Rule kConflictingKinds;
extern const Rule kEmptyMessage;
extern const Rule kBadCall;
extern const Rule kDynamicMessage;
extern const Rule kPlatformMisses;
extern const Rule kConstantCondition;
extern const Rule kDuplicateMessage;
extern const Rule kInactiveSite;
extern const Rule kUnknownRule;
extern const Rule kUnknownPrefix;
extern const Rule kNotExecutable;
extern const Rule kMissingShebang;
extern const Rule kBadInterpreter;
extern const Rule kBrokenCommand;
extern const Rule kMisplacedCommand;
extern const Rule kSetupCompleteInCommand;
extern const Rule kCommandAsEntrypoint;
extern const Rule kNoDriver;
extern const Rule kStopFaultsGuard;
extern const Rule kWrongArchitecture;
extern const Rule kMissingLibrary;
extern const Rule kBadImport;
extern const Rule kSdkMissing;
extern const Rule kPythonTooOld;
extern const Rule kUncatalogedProgram;
extern const Rule kMissingSymbols;
extern const Rule kComposeImage;
extern const Rule kComposeHostname;
extern const Rule kComposeNetwork;
extern const Rule kComposeLogging;
extern const Rule kComposeVariable;
extern const Rule kComposeMount;
extern const Rule kRemovedProperty;
extern const Rule kAddedProperty;
extern const Rule kRewordedProperty;
extern const Rule kChangedKind;

}  // namespace assertcat::audit
