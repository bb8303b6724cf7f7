#!/usr/bin/env bash
# The entry of the pre-commit hook: runs assertcat, which it gets the first time. pre-commit keeps one
# clone for each revision, so the program is kept there.
set -euo pipefail

source=$(cd "$(dirname "$0")/.." && pwd)
folder=$source/build/hook
# While Git runs a hook, its environment may name the user's repository.
own_git() { git --git-dir="$source/.git" "$@"; }

[[ -x $folder/assertcat ]] ||
  "$source/packaging/get-program.sh" "$folder" "$(own_git config remote.origin.url)" "$(own_git rev-parse HEAD)"
[[ $(uname -sm) != "Linux x86_64" ]] || exec "$folder/assertcat" "$@"

if ! command -v docker >/dev/null; then
  echo "assertcat: it is a program for Linux on x86-64, and needs Docker to run on $(uname -sm)" >&2
  exit 2
fi
# The program asks Git for what is staged. Git here has already trusted the repository.
image=assertcat-hook:$(own_git rev-parse --short HEAD)
docker image inspect "$image" >/dev/null 2>&1 ||
  docker build --quiet --platform linux/amd64 --tag "$image" --file - "$folder" >/dev/null <<'DOCKERFILE'
FROM debian:12-slim
RUN apt-get update && apt-get install -y --no-install-recommends git && git config --system safe.directory '*'
COPY assertcat /assertcat
DOCKERFILE
top=$(pwd -P)
history=$(cd "$(git rev-parse --git-common-dir)" && pwd -P)
exec docker run --rm --pull never --platform linux/amd64 --network none --user "$(id -u):$(id -g)" \
  --volume "$top:$top:ro" --volume "$history:$history:ro" --workdir "$top" --env GIT_INDEX_FILE \
  "$image" /assertcat "$@"
