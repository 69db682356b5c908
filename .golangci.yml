version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  exclusions:
    presets: [std-error-handling]
  settings:
    revive:
      rules:
        - name: exported
          arguments: [checkPrivateReceivers, disableStutteringCheck]
        - name: package-comments
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-return
        - name: indent-error-flow
        - name: unused-parameter
        - name: var-naming
          arguments: [[], [], [{skipPackageNameChecks: true}]]
    nolintlint:
      require-explanation: true
      require-specific: true
    # The layers themselves are checked by internal/dev/layers, against ARCHITECTURE.md.
    depguard:
      rules:
        pure:
          files: ["**/{gate,stats,evidence,notice,estimate,summary}/*.go", "!$test"]
          deny:
            - {pkg: github.com/assay-eval/assay/internal, desc: "public packages import no internal one"}
            - {pkg: os, desc: &pure "the pure packages do no I/O"}
            - {pkg: net, desc: *pure}
            - {pkg: database, desc: *pure}
        river:
          files: ["$all", "!**/internal/runner/distributed/**"]
          deny: [{pkg: github.com/riverqueue, desc: only the queue package knows River}]

formatters:
  enable: [gofmt]
