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
          files: ["$all", "!**/internal/runner/distributed/**"]
          deny: [{pkg: github.com/riverqueue, desc: only the queue package knows River}]
        cli:
          files: ["**/internal/{web,render,workspace,decide,failure,custody,release,review,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/cli, desc: *down}]
        web:
          files: ["**/internal/{render,workspace,decide,failure,custody,release,review,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/web, desc: *down}]
        render:
          files: ["**/internal/{workspace,decide,failure,custody,release,review,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/view, desc: *down}]
        assay:
          files: ["**/internal/{workspace,decide,failure,custody,release,review,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "**/{gate,stats,evidence}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay$, desc: *down}]
        workspace:
          files: ["**/internal/{decide,failure,custody,release,review,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/app, desc: *down}]
        decide:
          files: ["**/internal/{failure,custody,release,review,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/goal, desc: *down}]
        failure:
          files: ["**/internal/{decide,custody,release,review,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/failure, desc: *down}]
        custody:
          files: ["**/internal/{decide,failure,release,review,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/maintenance, desc: *down}]
        release:
          files: ["**/internal/{review,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/contract, desc: *down}]
        review:
          files: ["**/internal/{release,token,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/review, desc: *down}]
        token:
          files: ["**/internal/{release,review,demo,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/app/token, desc: *down}]
        demo:
          files: ["**/internal/{release,review,token,compare,label,baseline,measure,queue,runner,starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/app/demo, desc: *down}]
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
          deny: [{pkg: github.com/assay-eval/assay/internal/runner/distributed, desc: *down}]
        runner:
          files: ["**/internal/{starter,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/runner, desc: *down}]
        starter:
          files: ["**/internal/{runner,project,dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/project/scaffold, desc: *down}]
        project:
          files: ["**/internal/{dataset,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/project, desc: *down}]
        dataset:
          files: ["**/internal/{project,enact,target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/dataset, desc: *down}]
        enact:
          files: ["**/internal/{target,judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/runner/session, desc: *down}]
        target:
          files: ["**/internal/{judge,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/adapter/target, desc: *down}]
        judge:
          files: ["**/internal/{target,metric,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/adapter/judge, desc: *down}]
        metric:
          files: ["**/internal/{target,judge,ingest,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/adapter/metric, desc: *down}]
        ingest:
          files: ["**/internal/{target,judge,metric,redact,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/dataset/ingest, desc: *down}]
        redact:
          files: ["**/internal/{target,judge,metric,ingest,llm,child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/adapter/redact, desc: *down}]
        llm:
          files: ["**/internal/{child,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/model, desc: *down}]
        child:
          files: ["**/internal/{llm,call,store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/adapter/subprocess, desc: *down}]
        call:
          files: ["**/internal/{store,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/model/call, desc: *down}]
        store:
          files: ["**/internal/{call,tmpl,yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/store, desc: *down}]
        tmpl:
          files: ["**/internal/{yamlfile,secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/text/tmpl, desc: *down}]
        yamlfile:
          files: ["**/internal/{secret,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/text/yamlfile, desc: *down}]
        secret:
          files: ["**/internal/{yamlfile,shell,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/text/secret, desc: *down}]
        shell:
          files: ["**/internal/{yamlfile,secret,monitor,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/text/shell, desc: *down}]
        monitor:
          files: ["**/internal/{yamlfile,secret,shell,version,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/web/monitor, desc: *down}]
        version:
          files: ["**/internal/{yamlfile,secret,shell,monitor,outage,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/version, desc: *down}]
        outage:
          files: ["**/internal/{yamlfile,secret,shell,monitor,version,disk,prose}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/model/outage, desc: *down}]
        disk:
          files: ["**/internal/text/prose/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/text/disk, desc: *down}]
        prose:
          files: ["**/internal/text/disk/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/internal/text/prose, desc: *down}]
        gate:
          files: ["**/{stats,evidence}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/gate, desc: *down}]
        stats:
          files: ["**/{gate,evidence}/**", "!$test"]
          deny: [{pkg: github.com/assay-eval/assay/stats, desc: *down}]

formatters:
  enable: [gofmt]
