# An edit to any file, or its deletion, can break compiled code in another. So both hooks check the
# whole project on every commit, and the cache keeps that quick.
- id: dynlint
  name: dynlint
  description: Find the lines that break torch.compile, torch.export and ONNX export.
  entry: dynlint check --show-all
  language: python
  pass_filenames: false
  always_run: true

# It rewrites only the changed files that pre-commit names, unless the project excludes them.
- id: dynlint-fix
  name: dynlint --fix
  description: Apply dynlint's safe rewrites to the changed files, and report what is left.
  entry: dynlint check --show-all --whole-project --force-exclude --fix
  language: python
  types_or: [python, jupyter]
  always_run: true
  require_serial: true
