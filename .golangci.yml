version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # Tests read like the rules that they prove.
      dot-import-whitelist:
        - rota/internal/rotatest
  exclusions:
    rules:
      # These assert by themselves, and return the refusal only for a closer look.
      - linters: [errcheck]
        path: _test\.go
        source: '\b(Refused|IsRefusal)\('

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - rota

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
