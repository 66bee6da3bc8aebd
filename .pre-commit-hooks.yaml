- id: crosscheck-validate
  name: crosscheck validate
  description: Format, run, render and check the Crossplane compositions of this repository.
  entry: scripts/hook validate
  language: script
  files: (?i)(\.(k|ya?ml|json|tpl|(go)?tmpl|go|py)|kcl\.mod(\.lock)?|go\.(mod|sum)|pyproject\.toml|uv\.lock|requirements\.txt)$
  pass_filenames: false
- id: crosscheck-fmt
  name: crosscheck kcl fmt
  description: Format KCL files.
  entry: scripts/hook kcl fmt --
  language: script
  files: \.k$
  # So that only one process fetches the program.
  require_serial: true
