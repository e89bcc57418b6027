# pre-commit passes only the changed files: --follow-calls also reports what they reach elsewhere,
# --force-exclude keeps the project's excludes in force, and --show-all folds none of the findings
# that block a commit. dynlint starts its own workers.
- id: dynlint
  name: dynlint
  description: Find the lines that break torch.compile, torch.export and ONNX export.
  entry: dynlint check --force-exclude --follow-calls --show-all
  language: python
  types_or: [python, jupyter]
  require_serial: true

- id: dynlint-fix
  name: dynlint --fix
  description: Apply dynlint's safe rewrites, and report what is left.
  entry: dynlint check --force-exclude --follow-calls --show-all --fix
  language: python
  types_or: [python, jupyter]
  require_serial: true
