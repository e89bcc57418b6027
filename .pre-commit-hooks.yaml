# pre-commit passes only the changed files: --follow-calls also reports what they reach elsewhere,
# and --force-exclude keeps the project's excludes in force. dynlint starts its own workers.
- id: dynlint
  name: dynlint
  description: Find the lines that break torch.compile, torch.export and ONNX export.
  entry: dynlint check --force-exclude --follow-calls
  language: python
  types_or: [python, jupyter]
  require_serial: true

- id: dynlint-fix
  name: dynlint --fix
  description: Apply dynlint's safe rewrites, and report what is left.
  entry: dynlint check --force-exclude --follow-calls --fix
  language: python
  types_or: [python, jupyter]
  require_serial: true
