#!/usr/bin/env bash
# usage: get-program.sh FOLDER REPOSITORY REVISION
#
# Puts the assertcat that belongs to this source, which is REVISION of REPOSITORY, into FOLDER. It
# never asks a package index, where anyone may own the name. Runs on the Bash 3.2 of macOS.
set -euo pipefail

folder=$1 repository=$2 revision=$3
source=$(cd "$(dirname "$0")/.." && pwd)
version=$(sed -n 's/^ *VERSION \([0-9.]*\)$/\1/p' "$source/CMakeLists.txt")
name=assertcat-$version-linux-x86_64

say() { echo "assertcat: $*" >&2; }
fail() {
  say "$@"
  exit 2
}

is_installed() {
  [[ $(assertcat --version 2>/dev/null | sed -n 1p) == "assertcat $version" ]]
}

is_released() {
  [[ $revision == "v$version" ]] ||
    GIT_TERMINAL_PROMPT=0 git ls-remote -- "$repository" "refs/tags/v$version" "refs/tags/v$version^{}" \
      2>/dev/null | cut -f 1 | grep -Fx -- "$revision" >/dev/null
}

own_release() {
  local page
  page=$(sed -E 's#^(ssh://)?[^/@:]+@([^/:]+)[:/]#https://\2/#; s#(\.git)?/*$##' <<<"$repository")
  echo "$page/releases/download/v$version"
}

# From the folder or URL $1.
fetch_release() {
  local file
  for file in SHA256SUMS "$name.tar.gz"; do
    if [[ $1 == *://* ]]; then
      curl -fsSL --connect-timeout 20 --retry 2 -o "$work/$file" -- "$1/$file" || return
    else
      cp -- "$1/$file" "$work/" || return
    fi
  done
}

unpack_release() {
  local sum=(sha256sum)
  command -v sha256sum >/dev/null || sum=(shasum -a 256)
  "${sum[@]}" <"$work/$name.tar.gz" | cut -c 1-64 | grep -Fif - "$work/SHA256SUMS" >/dev/null ||
    fail "$name.tar.gz does not have the checksum that SHA256SUMS gives, so it was not used"
  tar -xzf "$work/$name.tar.gz" -C "$work" --strip-components 2 "$name/bin/assertcat"
}

compile() {
  command -v docker >/dev/null ||
    fail "no release of $revision can be fetched, and compiling it needs Docker. Install Docker or" \
      "assertcat $version, or set ASSERTCAT_RELEASE to a folder or URL that holds its packages"
  say "no release of $revision can be fetched, so Docker compiles it; that takes some minutes"
  DOCKER_BUILDKIT=1 docker build -f "$source/packaging/Dockerfile" --output "$work" "$source" >&2 ||
    fail "Docker could not compile it"
}

# The program appears whole or not at all.
mkdir -p "$folder"
work=$(mktemp -d "$folder/partial.XXXXXX")
trap 'rm -rf "$work"' EXIT

if [[ -n ${ASSERTCAT_RELEASE:-} ]]; then
  fetch_release "$ASSERTCAT_RELEASE" || fail "cannot fetch version $version from the release that was named"
  unpack_release
elif is_installed; then
  cp "$(command -v assertcat)" "$work/"
elif is_released && fetch_release "$(own_release)"; then
  unpack_release
else
  compile
fi
mv "$work/assertcat" "$folder/"
