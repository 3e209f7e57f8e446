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
          files: ["**/internal/server/*.go", "**/bots/*.go", "**/predict/*.go", "**/internal/room/*.go", "!$test"]
          deny:
            - {pkg: net, desc: a core has no socket}
            - {pkg: os, desc: a core takes time and bytes as arguments}
            - {pkg: sync, desc: a core has no goroutine}
            - {pkg: golang.org/x/sync, desc: a core has no goroutine}
        quic:
          files: ["$all", "!**/internal/quicnet/**", "!**/bench/**"]
          deny:
            - {pkg: github.com/quic-go/quic-go, desc: only internal/quicnet speaks QUIC}
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$
          msg: a core has no clock
  exclusions:
    rules:
      - linters: [forbidigo]
        path-except: ^(internal/server|bots|predict|internal/room)/[^/]+\.go$
formatters:
  enable: [gofmt]
