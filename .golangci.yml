version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, errorlint, intrange, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    misspell:
      ignore-rules: [licence]
formatters:
  enable: [gofumpt, goimports]
