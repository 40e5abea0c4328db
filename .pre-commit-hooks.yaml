- id: tempsafe-lint
  name: tempsafe-lint
  description: Find temporary-file bugs, and with --fix repair them.
  entry: tempsafe-lint --force-exclude
  language: python
  types_or: [python, jupyter]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
