version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nilerr, predeclared, revive, unconvert, unparam, wastedassign]
  settings:
    errcheck:
      # A message on stderr has nowhere to report its own failure, and these are
      # closed or removed only after their content was read.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (*os.File).Close
        - os.RemoveAll
        - (github.com/tetratelabs/wazero/api.Closer).Close
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
