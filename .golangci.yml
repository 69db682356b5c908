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
    # The layer rules: each names a package, and those beside or below it, which may not import it.
    depguard:
      rules:
        cli:
          files: ["**/internal/web/**", "**/internal/render/**", "**/internal/decide/**", "**/internal/failure/**", "**/internal/custody/**", "**/internal/release/**", "**/internal/compare/**", "**/internal/review/**", "**/internal/label/**", "**/internal/baseline/**", "**/internal/measure/**", "**/internal/queue/**", "**/internal/runner/**", "**/internal/project/**", "**/internal/enact/**", "**/internal/target/**", "**/internal/judge/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/cli, desc: imports point down the layers}]
        web:
          files: ["**/internal/render/**", "**/internal/decide/**", "**/internal/failure/**", "**/internal/custody/**", "**/internal/release/**", "**/internal/compare/**", "**/internal/review/**", "**/internal/label/**", "**/internal/baseline/**", "**/internal/measure/**", "**/internal/queue/**", "**/internal/runner/**", "**/internal/project/**", "**/internal/enact/**", "**/internal/target/**", "**/internal/judge/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/web, desc: imports point down the layers}]
        render:
          files: ["**/internal/decide/**", "**/internal/failure/**", "**/internal/custody/**", "**/internal/release/**", "**/internal/compare/**", "**/internal/review/**", "**/internal/label/**", "**/internal/baseline/**", "**/internal/measure/**", "**/internal/queue/**", "**/internal/runner/**", "**/internal/project/**", "**/internal/enact/**", "**/internal/target/**", "**/internal/judge/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/render, desc: imports point down the layers}]
        workspace:
          files: ["**/internal/decide/**", "**/internal/failure/**", "**/internal/custody/**", "**/internal/release/**", "**/internal/compare/**", "**/internal/review/**", "**/internal/label/**", "**/internal/baseline/**", "**/internal/measure/**", "**/internal/queue/**", "**/internal/runner/**", "**/internal/project/**", "**/internal/enact/**", "**/internal/target/**", "**/internal/judge/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/workspace, desc: imports point down the layers}]
        decide:
          files: ["**/internal/failure/**", "**/internal/custody/**", "**/internal/release/**", "**/internal/compare/**", "**/internal/review/**", "**/internal/label/**", "**/internal/baseline/**", "**/internal/measure/**", "**/internal/queue/**", "**/internal/runner/**", "**/internal/project/**", "**/internal/enact/**", "**/internal/target/**", "**/internal/judge/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/decide, desc: imports point down the layers}]
        failure:
          files: ["**/internal/decide/**", "**/internal/custody/**", "**/internal/release/**", "**/internal/compare/**", "**/internal/review/**", "**/internal/label/**", "**/internal/baseline/**", "**/internal/measure/**", "**/internal/queue/**", "**/internal/runner/**", "**/internal/project/**", "**/internal/enact/**", "**/internal/target/**", "**/internal/judge/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/failure, desc: imports point down the layers}]
        custody:
          files: ["**/internal/release/**", "**/internal/compare/**", "**/internal/review/**", "**/internal/label/**", "**/internal/baseline/**", "**/internal/measure/**", "**/internal/queue/**", "**/internal/runner/**", "**/internal/project/**", "**/internal/enact/**", "**/internal/target/**", "**/internal/judge/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/custody, desc: imports point down the layers}]
        release:
          files: ["**/internal/compare/**", "**/internal/review/**", "**/internal/label/**", "**/internal/baseline/**", "**/internal/measure/**", "**/internal/queue/**", "**/internal/runner/**", "**/internal/project/**", "**/internal/enact/**", "**/internal/target/**", "**/internal/judge/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/release, desc: imports point down the layers}]
        compare:
          files: ["**/internal/review/**", "**/internal/label/**", "**/internal/baseline/**", "**/internal/measure/**", "**/internal/queue/**", "**/internal/runner/**", "**/internal/project/**", "**/internal/enact/**", "**/internal/target/**", "**/internal/judge/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/compare, desc: imports point down the layers}]
        review:
          files: ["**/internal/label/**", "**/internal/baseline/**", "**/internal/measure/**", "**/internal/queue/**", "**/internal/runner/**", "**/internal/project/**", "**/internal/enact/**", "**/internal/target/**", "**/internal/judge/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/review, desc: imports point down the layers}]
        label:
          files: ["**/internal/baseline/**", "**/internal/measure/**", "**/internal/queue/**", "**/internal/runner/**", "**/internal/project/**", "**/internal/enact/**", "**/internal/target/**", "**/internal/judge/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/label, desc: imports point down the layers}]
        baseline:
          files: ["**/internal/measure/**", "**/internal/queue/**", "**/internal/runner/**", "**/internal/project/**", "**/internal/enact/**", "**/internal/target/**", "**/internal/judge/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/baseline, desc: imports point down the layers}]
        measure:
          files: ["**/internal/queue/**", "**/internal/runner/**", "**/internal/project/**", "**/internal/enact/**", "**/internal/target/**", "**/internal/judge/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/measure, desc: imports point down the layers}]
        queue:
          files: ["**/internal/runner/**", "**/internal/project/**", "**/internal/enact/**", "**/internal/target/**", "**/internal/judge/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/queue, desc: imports point down the layers}]
        runner:
          files: ["**/internal/project/**", "**/internal/enact/**", "**/internal/target/**", "**/internal/judge/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/runner, desc: imports point down the layers}]
        project:
          files: ["**/internal/enact/**", "**/internal/target/**", "**/internal/judge/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/project, desc: imports point down the layers}]
        enact:
          files: ["**/internal/target/**", "**/internal/judge/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/enact, desc: imports point down the layers}]
        target:
          files: ["**/internal/judge/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/target, desc: imports point down the layers}]
        judge:
          files: ["**/internal/target/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/judge, desc: imports point down the layers}]
        metric:
          files: ["**/internal/target/**", "**/internal/judge/**", "**/internal/ingest/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/metric, desc: imports point down the layers}]
        ingest:
          files: ["**/internal/target/**", "**/internal/judge/**", "**/internal/metric/**", "**/internal/redact/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/ingest, desc: imports point down the layers}]
        redact:
          files: ["**/internal/target/**", "**/internal/judge/**", "**/internal/metric/**", "**/internal/ingest/**", "**/internal/llm/**", "**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/redact, desc: imports point down the layers}]
        llm:
          files: ["**/internal/child/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/llm, desc: imports point down the layers}]
        child:
          files: ["**/internal/llm/**", "**/internal/call/**", "**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/child, desc: imports point down the layers}]
        call:
          files: ["**/internal/store/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/call, desc: imports point down the layers}]
        store:
          files: ["**/internal/call/**", "**/internal/tmpl/**", "**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/store, desc: imports point down the layers}]
        tmpl:
          files: ["**/internal/secret/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/tmpl, desc: imports point down the layers}]
        secret:
          files: ["**/internal/tmpl/**", "**/internal/yamlfile/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/secret, desc: imports point down the layers}]
        yamlfile:
          files: ["**/internal/secret/**", "**/gate/**", "**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/yamlfile, desc: imports point down the layers}]
        gate:
          files: ["**/stats/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/gate, desc: imports point down the layers}]
        stats:
          files: ["**/gate/**", "**/evidence/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/stats, desc: imports point down the layers}]

formatters:
  enable: [gofmt]
