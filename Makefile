GOLANGCI_LINT ?= golangci-lint
# Folders with npm packages of their own, which their tests need.
NPM_WORLDS := $(patsubst %/package-lock.json,%,$(wildcard scenarios/*/package-lock.json examples/*/package-lock.json))
NPM_STAMP := node_modules/.package-lock.json

.PHONY: build test soak lab lint typecheck schemas reference cross hashes profile

build:
	CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/simulate

# Tests that need a missing program are skipped, or fail if SIMULATE_TEST_ALL=1.
test: $(if $(shell command -v npm),$(NPM_STAMP) $(NPM_WORLDS:%=%/$(NPM_STAMP)))
	go test $(TESTFLAGS) ./...

# A virtual hour and ten live minutes, with bots joining and leaving: the heap must stay flat, and no goroutine leak.
soak:
	go test ./internal/run -run Soak -soak -v -timeout 30m
	go test ./cmd/simulate/cli -run TestFaults -soak -v -timeout 30m

# Tests in network namespaces and on a real cluster. They need root: see docs/guides/kubernetes.md.
lab: build
	go test -c -tags lab -o bin/lab.test ./internal/testkit/lab
	$(if $(filter 0,$(shell id -u)),,sudo env "PATH=$$PATH") .ci/cluster bin/simulate bin/lab.test -test.v -test.timeout=15m

lint: $(NPM_STAMP)
	go vet ./...
	$(GOLANGCI_LINT) run ./...
	node_modules/.bin/biome ci --error-on-warnings

typecheck: $(NPM_STAMP) $(NPM_WORLDS:%=%/$(NPM_STAMP))
	for project in . internal/output/html $(NPM_WORLDS); do node_modules/.bin/tsc --noEmit -p $$project || exit 1; done

schemas:
	go run ./cmd/simulate schema scenario > schemas/scenario.schema.json
	go run ./cmd/simulate schema report > schemas/report.schema.json

reference:
	go test ./cmd/simulate/cli -run TestTheReference -reference

# Renews the profile that guides the compiler. Run it on a quiet machine.
profile: build
	rm -rf bin/profiles && mkdir bin/profiles
	SIMULATE_PROFILES=bin/profiles bin/simulate --bots 200 scenarios/arena.yaml
	go tool pprof -proto bin/profiles/*.pprof > cmd/simulate/default.pgo

# Compiles for every platform that is released.
cross:
	for os in linux darwin windows; do for arch in amd64 arm64; do \
		echo $$os/$$arch; CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -pgo=off ./... || exit 1; \
	done; done

# From GOAMD64=v3 on, Go fuses a product with a sum. The built-in worlds must not
# notice, and the control must.
HASHES := go run ./internal/analysis/check/testdata/hashes
hashes:
	if [ $$(go env GOARCH) = amd64 ]; then set -ex; \
		v1=$$(GOAMD64=v1 $(HASHES)); v3=$$(GOAMD64=v3 $(HASHES)); test "$$v1" = "$$v3"; \
		v1=$$(GOAMD64=v1 $(HASHES) -control); v3=$$(GOAMD64=v3 $(HASHES) -control); test "$$v1" != "$$v3"; \
	fi

NPM_CI := npm ci --no-audit --no-fund --ignore-scripts

$(NPM_STAMP): package-lock.json
	$(NPM_CI)

%/$(NPM_STAMP): %/package-lock.json
	cd $* && $(NPM_CI)
