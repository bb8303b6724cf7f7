name: assertcat
description: Audit Antithesis assertions and test templates, with annotations and a summary
inputs:
  path:
    description: The folder to audit
    default: .
  since:
    description: A Git revision, such as origin/main. Only what is new since then is shown and fails the job
    default: ""
  args:
    description: More options for `assertcat audit`. Quotes group words, and nothing is expanded
    default: ""
  sarif:
    description: A file to which all findings, old and new, are also written, as SARIF
    default: ""
  release:
    description: A folder or URL that holds the packages and SHA256SUMS, in place of this repository's release
    default: ""
runs:
  using: composite
  steps:
    - shell: bash
      env:
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ASSERTCAT_RELEASE: ${{ inputs.release }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_SINCE: ${{ inputs.since }}
      run: '"$GITHUB_ACTION_PATH/packaging/action.sh"'
