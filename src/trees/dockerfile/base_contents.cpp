#include "trees/dockerfile/base_contents.h"

#include <array>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "trees/dockerfile/base_images.h"

namespace assertcat::dockerfile {
namespace {

using llvm::StringRef;

constexpr StringRef kGlibcLoader = "/lib64/ld-linux-x86-64.so.2";
constexpr StringRef kMuslLoader = "/lib/ld-musl-x86_64.so.1";

struct Base {
  StringRef repositories;
  StringRef tag;    // a part of it; empty for any
  StringRef lacks;  // names in any folder, or whole paths
  StringRef loader;
};

// The first row that fits counts.
constexpr std::array<Base, 9> kBases = {{
    {"alpine", "", "bash node python python3", kMuslLoader},
    {"golang rust", "alpine", "bash node python python3", kMuslLoader},
    {"node", "alpine", "bash python python3", kMuslLoader},
    {"python", "alpine", "bash /usr/bin/python /usr/bin/python3", kMuslLoader},
    {"python", "slim", "/usr/bin/python /usr/bin/python3", kGlibcLoader},
    {"debian ubuntu", "", "node python python3", kGlibcLoader},
    {"golang", "", "", kGlibcLoader},
    {"busybox", "", "bash node python python3", ""},
    {"gcr.io/distroless/static gcr.io/distroless/base gcr.io/distroless/cc", "",
     "/bin/sh bash node python python3", ""},
}};

// On Alpine, Debian and Ubuntu, these bring no interpreter or loader that they do not name.
constexpr StringRef kPlainPackages =
    "bash binutils build-base build-essential bzip2 ca-certificates coreutils curl dnsutils "
    "dumb-init findutils gawk git gnupg gosu grep gzip iproute2 iptables iputils-ping jq less "
    "libc6 libgcc libgcc-s1 libpq5 libssl-dev libssl3 libstdc++ libstdc++6 locales make net-tools "
    "netcat-openbsd openssl procps sed su-exec sudo tar tini tzdata unzip wget xz-utils zip";
constexpr StringRef kPythonPackages = "py3-pip python3 python3-dev python3-pip python3-venv";
constexpr StringRef kPackageVerbs = "add autoremove clean install update upgrade";
// What a shell runs is among the commands too.
constexpr StringRef kPlainPrograms =
    "addgroup adduser ash assertcat bash cat dash grep groupadd ldconfig ls sed sh "
    "update-ca-certificates useradd usermod";

bool is_among(StringRef list, StringRef word) {
  return llvm::is_contained(llvm::split(list, ' '), word);
}

const Base* contents_of(const BaseImage& base) {
  const StringRef image = base.name;
  const std::string repository = repository_of(image);
  const StringRef tag = StringRef(file_name_of(image.split('@').first)).split(':').second;
  // A tag with a shell, or one that does not tell.
  if (tag.contains("debug") || !is_known(image) || (tag.empty() && image.contains('@'))) {
    return nullptr;
  }
  const auto* found = llvm::find_if(kBases, [&](const Base& row) {
    return is_among(row.repositories, StringRef(repository).split("-debian").first) &&
           tag.contains(row.tag);
  });
  if (found == kBases.end()) return nullptr;
  // What only an ARG says, the build's command may replace.
  const StringRef written = base.step->text;
  return written.contains(file_name_of(repository)) && written.contains(found->tag) ? found
                                                                                    : nullptr;
}

bool may_install(const RanCommand& command, StringRef name) {
  const StringRef program = file_name_of(command.arguments.front());
  // Some wheels hold Node.js.
  if (is_among("pip pip3", program)) return name == "node";
  if (!is_among("apk apt apt-get", program)) return !is_among(kPlainPrograms, program);
  // An ARG or apk's own list may name more packages.
  if (StringRef(command.step->text).contains('$') || command.files.look_up("/etc/apk/world").entry)
    return true;
  // Only Alpine's python3 is also named python.
  const bool comes_with_python = name == "python3" || (name == "python" && program == "apk");
  return llvm::any_of(llvm::drop_begin(command.arguments), [&](StringRef word) {
    const StringRef package = word.split('=').first;
    if (!is_known(package) || package == name) return true;
    if (is_among(kPythonPackages, package)) return comes_with_python;
    return !package.starts_with("-") && !is_among(kPackageVerbs, package) &&
           !is_among(kPlainPackages, package);
  });
}

}  // namespace

bool surely_lacks(const Plan& plan, const std::string& program, std::string_view search_path) {
  const Base* base = contents_of({plan.base, plan.base_step});
  if (base == nullptr || program.empty()) return false;
  const std::string name(file_name_of(program));
  const bool is_other_loader = !base->loader.empty() && program != base->loader &&
                               (program == kGlibcLoader || program == kMuslLoader);
  if (!is_other_loader && !is_among(base->lacks, name) && !is_among(base->lacks, program)) {
    return false;
  }
  // In the base, one of the system's folders may be a link to another.
  std::string folders = "/bin:/sbin:/lib:/lib64:/usr/bin:/usr/sbin:/usr/lib:/usr/lib64:";
  if (program != name) {
    folders += parent_of(program);
  } else {
    folders += "/usr/local/bin:/usr/local/sbin:" + std::string(search_path);
  }
  const bool may_be_there = llvm::any_of(llvm::split(folders, ':'), [&](StringRef folder) {
    if (folder.empty() || folder == std::string{kBaseText}) return false;
    const Lookup found = plan.files.look_up(join_path(folder, name), FollowLast::kNo);
    return !is_known(folder) || !folder.starts_with("/") || found.entry ||
           found.uncertainty.reaches_anything() ||
           (found.uncertainty.step != nullptr && found.uncertainty.step != plan.base_step);
  });
  return !may_be_there && llvm::none_of(plan.history.commands, [&](const RanCommand* command) {
    return command->base.step == plan.base_step && may_install(*command, name);
  });
}

std::string loader_of(const BaseImage& image) {
  const Base* base = contents_of(image);
  return base == nullptr ? "" : base->loader.str();
}

}  // namespace assertcat::dockerfile
