# PROFILE is cargo's: release or dev. IMAGE is REGISTRY/NAME. CONTEXT makes `make demo` use that kube context, and not the lab.
PROFILE ?= release
ARCHES ?= amd64 arm64
VERSION := $(shell sed -n 's/^version = "\(.*\)".*/\1/p' Cargo.toml)
TAG ?= v$(VERSION)
PLUGIN_DIR ?= $(or $(CARGO_HOME),$(HOME)/.cargo)/bin
# On Linux everything is built as the image's programs are, so the tests run those and nothing is built twice.
ifeq ($(shell uname -s),Linux)
CARGO = release/static-cargo $(shell uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
HOST_TARGET = $(shell uname -m)-unknown-linux-musl
else
CARGO = cargo
endif
folder_of = $(abspath $(or $(CARGO_TARGET_DIR),target)/$(1)/$(if $(filter dev,$(PROFILE)),debug,$(PROFILE)))
BIN = $(call folder_of,$(HOST_TARGET))
TOOLS = $(abspath target/tools)
LAST_RELEASE = 7446e71
RELEASED = $(abspath target/released)
SCRIPTS = .ci/run release/* krew/package krew/kubectl_complete-solr tests/lab/lab tests/lab/old-solr/solr tests/scripts/* core/src/render/scripts/*.sh cmd/src/cluster/*.sh
# Whole-workspace commands all resolve the same features, so nothing is built twice.
BUILD = build --locked --workspace --profile $(PROFILE)
E2E = SOLR_BIN=$(BIN) PATH="$(TOOLS)/bin:$$PATH" $(CARGO) test --locked --workspace --test
export BIN PROFILE ARCHES

.PHONY: demo build plugin programs image release archive dist cluster down tools generate
.PHONY: test test-all lint unit e2e e2e-long e2e-nodes chaos simulate bench released other-platforms

# The demo needs no optimised build and one version of Solr. The lab's downloads go on beside the compiler.
demo: PROFILE = dev
demo: export LAB_SOLR = 9.10.1
demo: export CARGO_INCREMENTAL = 0
demo:
ifdef CONTEXT
	release/check "$(IMAGE)" demo
	$(MAKE) programs build
	tests/scripts/demo $(CONTEXT) $(IMAGE):demo
else
	tests/lab/lab up >/dev/null & $(MAKE) tools build; built=$$?; wait; exit $$built
	tests/scripts/demo
endif

build:
	$(CARGO) $(BUILD) $(CARGO_TARGETS)

plugin:
	$(CARGO) $(BUILD) --bin kubectl-solr
	mkdir -p $(PLUGIN_DIR) && install $(BIN)/kubectl-solr $(PLUGIN_DIR)

programs:
	for arch in $(ARCHES); do release/static-cargo $$arch $(BUILD) --bin kubectl-solr --bin solrcloud-controller || exit; done

image:
	@release/check "$(IMAGE)"
	$(MAKE) programs
	@image=$$(release/image "$(IMAGE)") && echo "The image is pushed. Next: kubectl solr install --image $$image"

# The plugin of a release installs that release's image by default.
release archive: export CONTROLLER_IMAGE = $(IMAGE):$(TAG)
release:
	@test "$(TAG)" = v$(VERSION) || { echo "make: the tag is $(TAG), but Cargo.toml has version $(VERSION)" >&2; exit 1; }
	@release/check "$(IMAGE)" $(TAG)
	$(MAKE) programs
	image=$$(release/image $(CONTROLLER_IMAGE)) && release/files $$image

# For a system that Linux cannot build for, on that system.
archive:
	$(if $(and $(IMAGE),$(TARGET),$(PLATFORM)),,$(error Give IMAGE=REGISTRY/NAME TARGET=aarch64-apple-darwin PLATFORM="darwin arm64", or the like))
	rustup target add $(TARGET)
	cargo $(BUILD) --bin kubectl-solr --target $(TARGET)
	krew/package archive $(call folder_of,$(TARGET))/kubectl-solr$(if $(findstring windows,$(TARGET)),.exe) $(PLATFORM)

dist:
	$(CARGO) $(BUILD) --bin kubectl-solr
	krew/package archive $(BIN)/kubectl-solr
	krew/package manifest

cluster: tools build
	tests/scripts/cluster

down:
	tests/lab/lab down

test test-all: PROFILE = dev
# The tests have dependencies of their own, and a build without them would compile some crates again.
test test-all: CARGO_TARGETS = --bins --tests
test: lint unit e2e
test-all: test e2e-long

tools:
	tests/scripts/tools $(TOOLS)

lint:
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- --deny warnings
	$(MAKE) tools
	$(TOOLS)/bin/cargo-deny --log-level error check licenses sources
	$(TOOLS)/bin/shellcheck --external-sources $(SCRIPTS)
	$(TOOLS)/bin/actionlint
	$(TOOLS)/bin/ruff check tests && $(TOOLS)/bin/ruff format --check tests
	$(TOOLS)/bin/mypy --strict tests/lab/images.py

unit: tools
	$(CARGO) test --locked --workspace

e2e: cluster tools
	$(E2E) e2e -- --ignored --test-threads 1 --skip long:: --skip nodes:: $(ONLY)

released:
	tests/scripts/released $(LAST_RELEASE) $(RELEASED)

other-platforms:
	tests/scripts/other-platforms

e2e-long: cluster tools released
	$(if $(APACHE_OPERATOR),,@echo "skipped: the tests apache::long, because APACHE_OPERATOR is not set")
	RELEASED_BIN=$(RELEASED)/target/debug $(E2E) e2e -- --ignored --test-threads 1 long::$(ONLY) $(if $(APACHE_OPERATOR),,--skip apache::long)

# It replaces a running lab. LAB_KUBERNETES=1.29.4 picks the oldest version that is supported.
e2e-nodes: tools build down
	LAB_NODES=3 tests/scripts/cluster
	$(E2E) e2e -- --ignored --test-threads 1 --nocapture nodes::$(ONLY)

chaos: cluster tools
	$(E2E) chaos -- --ignored --test-threads 1 --nocapture $(ONLY)

simulate:
	HISTORIES=1000000 cargo test --locked --workspace --release --test simulation -- --nocapture every_history

bench: cluster tools
	$(if $(filter static,$(or $(ONLY),static)),cargo $(BUILD) --bin kubectl-solr --bin solrcloud-controller)
	SOLR_BIN=$(BIN) PATH="$(TOOLS)/bin:$$PATH" $(BIN)/bench $(ONLY)

generate:
	GENERATE=1 $(CARGO) test --workspace --lib --test definition -- the_committed_crds the_reference
