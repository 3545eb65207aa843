version: "2"

run:
  allow-serial-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gci, gofumpt]
  settings:
    gci:
      sections: [standard, default, prefix(github.com/reckon-ledger/reckon)]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - makezero
    - mirror
    - modernize
    - nilerr
    - nilnesserr
    - noctx
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  exclusions:
    presets: [std-error-handling]

  settings:
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      # Whether a test can go on after a failure is its author's call.
      disable: [require-error]
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB,*rapid.T" }]
        - name: context-keys-type
        - name: dot-imports
        - name: error-return
        - name: errorf
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-equal
        - name: unreachable-code
        - name: var-declaration
        - name: var-naming

    # The import order. A strict rule lists all that its packages may import. A lax rule lists
    # which of Reckon's packages they may, and leaves libraries free. Tests may import any layer.
    depguard:
      rules:
        events:
          list-mode: strict
          files: ["${base-path}/events/**", "!$test"]
          allow:
            - $gostd
            - github.com/google/uuid
            - github.com/shopspring/decimal
            - github.com/reckon-ledger/reckon/events
        domain:
          list-mode: strict
          files: ["${base-path}/internal/domain/**", "!$test"]
          allow:
            - $gostd
            - github.com/bojanz/currency
            - github.com/google/uuid
            - github.com/shopspring/decimal
            - github.com/reckon-ledger/reckon/events
            - github.com/reckon-ledger/reckon/internal/domain
        db:
          list-mode: lax
          files: ["${base-path}/db/**", "!$test"]
          deny: &rest-of-reckon
            - pkg: github.com/reckon-ledger/reckon/
              desc: it is against the import order in .golangci.yml
          allow:
            - github.com/reckon-ledger/reckon/db
            - github.com/reckon-ledger/reckon/events
            - github.com/reckon-ledger/reckon/internal/domain
        gateway:
          list-mode: lax
          files: ["${base-path}/internal/gateway/**", "!$test"]
          deny: *rest-of-reckon
          allow:
            - github.com/reckon-ledger/reckon/internal/gateway
            - github.com/reckon-ledger/reckon/internal/domain
            - github.com/reckon-ledger/reckon/internal/httpclient
        runs:
          list-mode: lax
          files: ["${base-path}/internal/temporalutil/**", "!$test"]
          deny: *rest-of-reckon
          allow:
            - github.com/reckon-ledger/reckon/internal/temporalutil
            - github.com/reckon-ledger/reckon/events
            - github.com/reckon-ledger/reckon/internal/domain
        activities:
          list-mode: lax
          files: ["${base-path}/activities/**", "!$test"]
          deny: *rest-of-reckon
          allow:
            - github.com/reckon-ledger/reckon/internal/telemetry
            - github.com/reckon-ledger/reckon/activities
            - github.com/reckon-ledger/reckon/db
            - github.com/reckon-ledger/reckon/events
            - github.com/reckon-ledger/reckon/internal/domain
            - github.com/reckon-ledger/reckon/internal/gateway
            - github.com/reckon-ledger/reckon/internal/httpclient
            - github.com/reckon-ledger/reckon/internal/temporalutil
        workflows:
          list-mode: lax
          files: ["${base-path}/workflows/**", "!$test"]
          deny: *rest-of-reckon
          allow:
            - github.com/reckon-ledger/reckon/workflows
            - github.com/reckon-ledger/reckon/activities
            - github.com/reckon-ledger/reckon/internal/decode
            - github.com/reckon-ledger/reckon/events
            - github.com/reckon-ledger/reckon/internal/domain
            - github.com/reckon-ledger/reckon/internal/temporalutil
        start:
          list-mode: lax
          files: ["${base-path}/internal/sagaclient/**", "!$test"]
          deny: *rest-of-reckon
          allow:
            - github.com/reckon-ledger/reckon/internal/telemetry
            - github.com/reckon-ledger/reckon/internal/sagaclient
            - github.com/reckon-ledger/reckon/internal/decode
            - github.com/reckon-ledger/reckon/internal/health
            - github.com/reckon-ledger/reckon/internal/limiter
            - github.com/reckon-ledger/reckon/workflows
            - github.com/reckon-ledger/reckon/events
            - github.com/reckon-ledger/reckon/internal/domain
            - github.com/reckon-ledger/reckon/internal/temporalutil
        delivery:
          list-mode: lax
          files: ["${base-path}/internal/dispatch/**", "${base-path}/internal/consumers/**", "!$test"]
          deny: *rest-of-reckon
          allow:
            - github.com/reckon-ledger/reckon/internal/telemetry
            - github.com/reckon-ledger/reckon/internal/dispatch
            - github.com/reckon-ledger/reckon/internal/consumers
            - github.com/reckon-ledger/reckon/internal/inbound
            - github.com/reckon-ledger/reckon/workflows
            - github.com/reckon-ledger/reckon/db
            - github.com/reckon-ledger/reckon/events
            - github.com/reckon-ledger/reckon/internal/domain
            - github.com/reckon-ledger/reckon/internal/sagaclient
            - github.com/reckon-ledger/reckon/internal/kafka
            - github.com/reckon-ledger/reckon/internal/httpclient
        worker:
          list-mode: lax
          files: ["${base-path}/worker/**", "!$test"]
          deny: *rest-of-reckon
          allow:
            - github.com/reckon-ledger/reckon/worker
            - github.com/reckon-ledger/reckon/internal/telemetry
            - github.com/reckon-ledger/reckon/activities
            - github.com/reckon-ledger/reckon/db
            - github.com/reckon-ledger/reckon/events
            - github.com/reckon-ledger/reckon/workflows
            - github.com/reckon-ledger/reckon/internal/consumers
            - github.com/reckon-ledger/reckon/internal/dispatch
            - github.com/reckon-ledger/reckon/internal/domain
            - github.com/reckon-ledger/reckon/internal/gateway
            - github.com/reckon-ledger/reckon/internal/temporalutil
            - github.com/reckon-ledger/reckon/internal/sagaclient
            - github.com/reckon-ledger/reckon/internal/kafka
            - github.com/reckon-ledger/reckon/internal/httpclient
        api:
          list-mode: lax
          files: ["${base-path}/api/**", "!$test"]
          deny: *rest-of-reckon
          allow:
            - github.com/reckon-ledger/reckon/internal/telemetry
            - github.com/reckon-ledger/reckon/internal/ratelimit
            - github.com/reckon-ledger/reckon/internal/limiter
            - github.com/reckon-ledger/reckon/api
            - github.com/reckon-ledger/reckon/internal/inbound
            - github.com/reckon-ledger/reckon/internal/tablewriter
            - github.com/reckon-ledger/reckon/internal/spool
            - github.com/reckon-ledger/reckon/internal/exporter
            - github.com/reckon-ledger/reckon/db
            - github.com/reckon-ledger/reckon/workflows
            - github.com/reckon-ledger/reckon/internal/decode
            - github.com/reckon-ledger/reckon/events
            - github.com/reckon-ledger/reckon/internal/domain
            - github.com/reckon-ledger/reckon/internal/sagaclient
            - github.com/reckon-ledger/reckon/internal/httpclient
        console:
          list-mode: lax
          files: ["${base-path}/internal/console/**", "!$test"]
          deny: *rest-of-reckon
          allow:
            - github.com/reckon-ledger/reckon/internal/console
            - github.com/reckon-ledger/reckon/api
            - github.com/reckon-ledger/reckon/internal/codec
            - github.com/reckon-ledger/reckon/db
            - github.com/reckon-ledger/reckon/events
            - github.com/reckon-ledger/reckon/internal/domain
            - github.com/reckon-ledger/reckon/internal/temporalutil
        embedded:
          list-mode: lax
          files: ["${base-path}/internal/embedded/**", "!$test"]
          deny: *rest-of-reckon
          allow:
            - github.com/reckon-ledger/reckon/internal/embedded
        client:
          list-mode: lax
          files: ["${base-path}/client/**", "!$test"]
          deny: *rest-of-reckon
          allow:
            - github.com/reckon-ledger/reckon/client
            - github.com/reckon-ledger/reckon/events
        bench:
          list-mode: lax
          files: ["${base-path}/bench/**", "!$test"]
          deny: *rest-of-reckon
          allow:
            - github.com/reckon-ledger/reckon/bench
            - github.com/reckon-ledger/reckon/client
        # The auditor shares no code with what it judges.
        auditor:
          list-mode: strict
          files: ["${base-path}/torture/audit/**", "${base-path}/torture/record/**", "!$test"]
          allow:
            - $gostd
            - github.com/jackc/pgx/v5
            - github.com/reckon-ledger/reckon/torture/record

        # The Temporal server takes minutes to compile and slows every link, so these hold for tests too.
        temporal-server:
          list-mode: lax
          files: ["$all", "!${base-path}/internal/embedded/*.go"]
          deny:
            - pkg: go.temporal.io/server
              desc: only internal/embedded links the Temporal server
            - pkg: github.com/temporalio/ui-server
              desc: only internal/embedded links the Temporal UI
        embedded-importers:
          list-mode: lax
          files: ["$all", "!${base-path}/cmd/reckon/**", "!${base-path}/internal/embedded/*.go"]
          deny:
            - pkg: github.com/reckon-ledger/reckon/internal/embedded$
              desc: only cmd/reckon imports it; reach Temporal over its port
