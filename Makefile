VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
DIST = reckon-$(VERSION)-$(shell go env GOOS)-$(shell go env GOARCH)
TOOLS := bin/tools/golangci-lint bin/tools/workflowcheck bin/tools/oapi-codegen

.DEFAULT_GOAL := help
.PHONY: help build demo test lint generate bench torture dist fixtures
# The steps share one compiler cache and every core, and some rewrite what others read.
.NOTPARALLEL:

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-9s %s\n", $$1, $$2 }' Makefile

build: ## Write bin/reckon (the first build takes a few minutes)
	go build -ldflags '-X main.version=$(VERSION)' -o bin/reckon ./cmd/reckon

demo: ## Play a marketplace day, print the books, and serve until Ctrl-C
	@scripts/install-missing.sh
	@$(MAKE) --no-print-directory build
	bin/reckon demo

test: ## Lint and run every test, starting what they need
	@scripts/install-missing.sh --tests
	@$(MAKE) --no-print-directory build lint
	scripts/with-services.sh sh -c 'go test ./... && go -C bench test ./...'

lint: $(TOOLS) ## Check style, import order, workflow determinism and generated files
	go vet ./...
	bin/tools/golangci-lint run
	cd bench && ../bin/tools/golangci-lint run
	bin/tools/workflowcheck ./workflows/...
	scripts/changes-nothing.sh $(MAKE) --no-print-directory generate

generate: $(TOOLS) ## Rewrite the generated files
	PATH="$$PWD/bin/tools:$$PATH" go generate ./...

bench: ## Measure Reckon beside its baselines; pass options in BENCH_FLAGS
	@scripts/install-missing.sh
	@$(MAKE) --no-print-directory build
	go -C bench run . --reckon ../bin/reckon $(BENCH_FLAGS)

torture: ## Run every saga under faults and audit the books; pass options in TORTURE_FLAGS
	@scripts/install-missing.sh
	@$(MAKE) --no-print-directory build
	go build -o bin/torture ./torture
	bin/torture $(TORTURE_FLAGS)

dist: build ## Write a release archive and its checksum to dist/
	rm -rf dist/$(DIST)
	mkdir -p dist/$(DIST)
	cp bin/reckon dist/$(DIST)
	tar -cf - LICENSE README.md CHANGELOG.md docs api/openapi.json events/asyncapi.yaml deploy/alerts.yml | tar -C dist/$(DIST) -xf -
	tar -C dist -czf dist/$(DIST).tar.gz $(DIST)
	rm -r dist/$(DIST)
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) $(DIST).tar.gz > $(DIST).tar.gz.sha256

fixtures: build ## Record e2e/testdata/current again: histories, a database and an `up` folder
	scripts/with-services.sh go test ./e2e -count=1 -run '^TestRecord' -record

$(TOOLS): tools/go.mod tools/go.sum
	go -C tools build -o ../bin/tools/ tool
	@touch $(TOOLS)
