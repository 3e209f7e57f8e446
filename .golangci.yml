version: "2"
run:
  build-tags: [lab]
linters:
  default: standard
  enable: [depguard, forbidigo, errorlint, unconvert, misspell]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    depguard:
      rules:
        cores:
          files: ["**/internal/server/core/*.go", "**/bots/*.go", "**/predict/*.go", "**/internal/server/room/*.go", "!$test"]
          deny:
            - {pkg: net, desc: a core has no socket}
            - {pkg: os, desc: a core takes time and bytes as arguments}
            - {pkg: sync, desc: a core has no goroutine}
            - {pkg: golang.org/x/sync, desc: a core has no goroutine}
        quic:
          files: ["$all", "!**/internal/net/quic/**", "!**/bench/**"]
          deny:
            - {pkg: github.com/quic-go/quic-go, desc: only internal/net/quic speaks QUIC}
        # Imports point down only: each layer may import itself and those above it in this list.
        layer-base:
          files: ["${base-path}/internal/base/**", "!$test"]
          list-mode: lax
          deny: &upward [{pkg: simulate.example/simulate, desc: "imports point down only; see the architecture page"}]
          allow: [&base simulate.example/simulate/internal/base]
        layer-sys:
          files: ["${base-path}/internal/sys/**", "${base-path}/world/**", "!$test", "!**/worldtest/**"]
          list-mode: lax
          deny: *upward
          allow: [&sys simulate.example/simulate/internal/sys, &world simulate.example/simulate/world, *base]
        layer-model:
          files: ["${base-path}/internal/model/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [&model simulate.example/simulate/internal/model, *base, *sys, *world]
        layer-formats:
          files: ["${base-path}/scenarios/**", "${base-path}/report/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [&scenarios simulate.example/simulate/scenarios, &report simulate.example/simulate/report, *base, *sys, *world, *model]
        layer-game:
          files: ["${base-path}/internal/game/**", "${base-path}/internal/net/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [&game simulate.example/simulate/internal/game, &net simulate.example/simulate/internal/net, *base, *sys, *world, *model, *scenarios, *report]
        layer-analysis:
          files: ["${base-path}/internal/analysis/**", "${base-path}/internal/result/**", "!$test", "!**/testdata/**"]
          list-mode: lax
          deny: *upward
          allow: [&analysis simulate.example/simulate/internal/analysis, &result simulate.example/simulate/internal/result, *base, *sys, *world, *model, *scenarios, *report, *game, *net]
        layer-peers:
          files: ["${base-path}/bots/**", "${base-path}/predict/**", "${base-path}/internal/server/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [&bots simulate.example/simulate/bots, &predict simulate.example/simulate/predict, &server simulate.example/simulate/internal/server, *base, *sys, *world, *model, *scenarios, *report, *game, *net, *analysis, *result]
        layer-output:
          files: ["${base-path}/internal/output/**", "${base-path}/tui/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [&output simulate.example/simulate/internal/output, &tui simulate.example/simulate/tui, *base, *sys, *world, *model, *scenarios, *report, *game, *net, *analysis, *result, *bots, *predict, *server]
        layer-run:
          files: ["${base-path}/internal/run/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [&run simulate.example/simulate/internal/run, *base, *sys, *world, *model, *scenarios, *report, *game, *net, *analysis, *result, *bots, *predict, *server, *output, *tui]
        layer-command:
          files: ["${base-path}/internal/command/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [&command simulate.example/simulate/internal/command, *base, *sys, *world, *model, *scenarios, *report, *game, *net, *analysis, *result, *bots, *predict, *server, *output, *tui, *run]
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$
          msg: a core has no clock
  exclusions:
    rules:
      - linters: [forbidigo]
        path-except: ^(internal/server/core|bots|predict|internal/server/room)/[^/]+\.go$
formatters:
  enable: [gofmt]
