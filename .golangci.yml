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
    # The layers of ARCHITECTURE.md. Each rule after the first two names a package, and those
    # beside or below it, which may not import it.
    depguard:
      rules:
        pure:
          files: ["**/{gate,stats,evidence}/*.go", "!$test"]
          deny:
            - {pkg: github.com/assay-eval/assay/internal, desc: &down "imports point down the layers"}
            - {pkg: os, desc: &pure "the pure packages do no I/O"}
            - {pkg: net, desc: *pure}
            - {pkg: database, desc: *pure}
        river:
          files: ["$all", "!**/internal/queue/**"]
          deny: [{pkg: github.com/riverqueue, desc: only the queue package knows River}]
        cli:
          files: ["**/internal/{web,render,workspace,decide,failure,custody,release,review,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/cli, desc: *down}]
        web:
          files: ["**/internal/{render,workspace,decide,failure,custody,release,review,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/web, desc: *down}]
        render:
          files: ["**/internal/{workspace,decide,failure,custody,release,review,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/render, desc: *down}]
        assay:
          files: ["**/internal/{workspace,decide,failure,custody,release,review,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "**/{gate,stats,evidence}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay$, desc: *down}]
        workspace:
          files: ["**/internal/{decide,failure,custody,release,review,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/workspace, desc: *down}]
        decide:
          files: ["**/internal/{failure,custody,release,review,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/decide, desc: *down}]
        failure:
          files: ["**/internal/{decide,custody,release,review,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/failure, desc: *down}]
        custody:
          files: ["**/internal/{decide,failure,release,review,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/custody, desc: *down}]
        release:
          files: ["**/internal/{review,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/release, desc: *down}]
        review:
          files: ["**/internal/{release,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/review, desc: *down}]
        token:
          files: ["**/internal/{release,review,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/token, desc: *down}]
        demo:
          files: ["**/internal/{release,review,token,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/demo, desc: *down}]
        compare:
          files: ["**/internal/{label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/compare, desc: *down}]
        label:
          files: ["**/internal/{compare,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/label, desc: *down}]
        baseline:
          files: ["**/internal/{compare,label,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/baseline, desc: *down}]
        measure:
          files: ["**/internal/{queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/measure, desc: *down}]
        queue:
          files: ["**/internal/{measure,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/queue, desc: *down}]
        runner:
          files: ["**/internal/{starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/runner, desc: *down}]
        starter:
          files: ["**/internal/{runner,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/starter, desc: *down}]
        project:
          files: ["**/internal/{dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/project, desc: *down}]
        dataset:
          files: ["**/internal/{project,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/dataset, desc: *down}]
        enact:
          files: ["**/internal/{target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/enact, desc: *down}]
        target:
          files: ["**/internal/{judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/target, desc: *down}]
        judge:
          files: ["**/internal/{target,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/judge, desc: *down}]
        metric:
          files: ["**/internal/{target,judge,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/metric, desc: *down}]
        ingest:
          files: ["**/internal/{target,judge,metric,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/ingest, desc: *down}]
        redact:
          files: ["**/internal/{target,judge,metric,ingest,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/redact, desc: *down}]
        llm:
          files: ["**/internal/{child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/llm, desc: *down}]
        child:
          files: ["**/internal/{llm,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/child, desc: *down}]
        call:
          files: ["**/internal/{store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/call, desc: *down}]
        store:
          files: ["**/internal/{call,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/store, desc: *down}]
        tmpl:
          files: ["**/internal/{yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/tmpl, desc: *down}]
        yamlfile:
          files: ["**/internal/{secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/yamlfile, desc: *down}]
        secret:
          files: ["**/internal/{yamlfile,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/secret, desc: *down}]
        shell:
          files: ["**/internal/{yamlfile,secret,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/shell, desc: *down}]
        monitor:
          files: ["**/internal/{yamlfile,secret,shell,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/monitor, desc: *down}]
        version:
          files: ["**/internal/{yamlfile,secret,shell,monitor,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/version, desc: *down}]
        outage:
          files: ["**/internal/{yamlfile,secret,shell,monitor,version,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/outage, desc: *down}]
        disk:
          files: ["**/internal/prose/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/disk, desc: *down}]
        prose:
          files: ["**/internal/disk/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/prose, desc: *down}]
        gate:
          files: ["**/{stats,evidence}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/gate, desc: *down}]
        stats:
          files: ["**/{gate,evidence}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/stats, desc: *down}]

formatters:
  enable: [gofmt]
