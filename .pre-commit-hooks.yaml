- id: crosscheck-validate
  name: crosscheck validate
  description: Format, run, render and check the Crossplane compositions of this repository.
  entry: crosscheck validate
  language: system
  files: (?i)(\.(k|ya?ml|json|tpl|(go)?tmpl)|kcl\.mod(\.lock)?)$
  pass_filenames: false
- id: crosscheck-fmt
  name: crosscheck kcl fmt
  description: Format KCL files.
  entry: crosscheck kcl fmt --
  language: system
  files: \.k$
