#!/usr/bin/env bash
# The one step of action.yml, which passes its inputs in the environment.
set -euo pipefail

if [[ $(uname -sm) != "Linux x86_64" ]]; then
  echo "::error::assertcat needs a Linux runner on x86-64, such as ubuntu-latest"
  exit 2
fi

folder=$(mktemp -d "$RUNNER_TEMP/assertcat.XXXXXX")
"$(dirname "$0")/get-program.sh" "$folder" "$GITHUB_SERVER_URL/$ACTION_REPOSITORY" "${ACTION_REF:-this copy}"
echo "$folder" >>"$GITHUB_PATH"

# xargs splits at spaces and heeds quotes, but expands nothing.
xargs -r printf '%s\0' <<<"$INPUT_ARGS" >"$folder/arguments" || exit 2
mapfile -d '' arguments <"$folder/arguments"
audit() { "$folder/assertcat" audit "$@" "${arguments[@]}" -- "$INPUT_PATH"; }

since=(${INPUT_SINCE:+"--since=$INPUT_SINCE"})
status=0
audit --format github "${since[@]}" || status=$?
((status <= 1)) || exit "$status"

# The status is known, and what goes to standard error has been shown.
again() { audit "$@" 2>/dev/null || (($? == 1)); }
# Code scanning would take a finding that is left out for mended.
[[ -z $INPUT_SARIF ]] || again --format sarif >"$INPUT_SARIF"
again --format markdown "${since[@]}" >>"$GITHUB_STEP_SUMMARY"
exit "$status"
