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
    errcheck:
      # These assert by themselves, and return the refusal only for a closer look.
      exclude-functions:
        - rota/internal/rotatest.Refused
        - rota/internal/rotatest.IsRefusal
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # Tests read like the rules that they prove.
      dot-import-whitelist:
        - rota/internal/rotatest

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
