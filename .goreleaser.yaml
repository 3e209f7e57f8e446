version: 2
project_name: simulate

builds:
  - main: ./cmd/simulate
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X simulate.example/simulate/cmd/simulate/cli.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: [LICENSE, README.md, docs, schemas]

checksum:
  name_template: checksums.txt

# The archives stay in dist/. Publishing needs a forge, and a clone may have none.
release:
  disable: true
