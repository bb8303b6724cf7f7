- id: assertcat
  name: Audit Antithesis assertions
  description: Finds assertions that would not be cataloged, and test commands that would not start
  entry: packaging/hook.sh audit --staged
  args: [.]
  language: script
  # The audit is of the whole project, which a deletion can break too.
  pass_filenames: false
  always_run: true
  # Otherwise a new warning would not be shown.
  verbose: true
