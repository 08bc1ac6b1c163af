# Every target sets up what it needs under .build/. Only test-vm needs root.

PYTHON ?= python3
SHELL := bash
.SHELLFLAGS := -euo pipefail -c
MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:

DEMO := .build/venv/demo
DEV := .build/venv/dev
OLDEST := .build/venv/oldest
NEWEST := .build/venv/newest
NEWEST_PYTHON := 3.13
FUZZ := .build/venv/fuzz
PACKAGE := .build/dist/rdma-fabric-$(shell sed -n 's/^version: //p' galaxy.yml).tar.gz
SCENARIOS := $(patsubst extensions/molecule/%/molecule.yml,molecule-%,$(wildcard extensions/molecule/*/molecule.yml))
SIDE_BY_SIDE := --jobs=2 --output-sync=target --keep-going
PYTEST := pytest -q --dist=worksteal
DRIVER_IN_GUEST := tests/vm/test_driver_in_guest.py

# Nothing is read from ~/.ansible or left there.
export ANSIBLE_HOME := $(CURDIR)/.build/ansible

# Prefixes for a command: run it in an environment, and let it see only the copy installed in a folder.
in = PATH="$(CURDIR)/$(1)/bin:$$PATH"
seeing = ANSIBLE_HOME="$(CURDIR)/$(1)" ANSIBLE_COLLECTIONS_PATH="$(CURDIR)/$(1)/collections"

# Installs the package into a folder of its own, since some tools write into the copy that they check.
install = @rm -rf $(1) && $(call seeing,$(1)) $(DEV)/bin/ansible-galaxy collection install $(PACKAGE) >/dev/null

.PHONY: help demo demo-rollout quick lint sanity test test-slow test-oldest test-newest test-corpus test-vm test-faults
.PHONY: practice mstflint fuzz bench docs screenshots build format lock clean
.PHONY: ruff mypy ansible-lint docs-lint sanity-newest sanity-oldest pytest pytest-vm pytest-vm-driver
.PHONY: blocking-io $(SCENARIOS)

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-13s %s\n", $$1, $$2 }' Makefile

demo: $(DEMO)/ready blocking-io ## Audit the example fleet; needs no hardware
	$(call in,$(DEMO)) ansible-playbook playbooks/compliance.yml --check -i examples/fleet/inventory.yml \
		-e fabric_fail_on=never

demo-rollout: $(DEV)/ready blocking-io ## Roll firmware and a setting out over a small simulated cluster
	$(call in,$(DEV)) python -m tests.tools.demo_rollout .build/demo-rollout

practice: $(DEV)/ready ## Build simulated hosts on which to try RECIPE=name of docs/recipes
	@$(call in,$(DEV)) python -m tests.recipes .build/practice $(RECIPE)

quick: ruff mypy ## Run ruff, mypy, the unit tests and the test of public names
	$(call in,$(DEV)) pytest -q tests/unit tests/contract/test_public_*.py

lint: ruff mypy ansible-lint docs-lint ## Run ruff, mypy, ansible-lint and antsibull-docs

sanity: sanity-newest sanity-oldest ## Run ansible-test sanity, and compile and import host code on Python 3.6

test: $(DEV)/ready blocking-io ## Run the linters, the sanity tests and all tests but the slow ones
	@$(MAKE) $(SIDE_BY_SIDE) sanity-newest lint $(filter-out molecule-vm,$(SCENARIOS)) pytest

test-slow: $(DEV)/ready kubernetes geckodriver blocking-io ## Run whole rollouts, Slurm, Kubernetes, the browsers and other ansible-cores
	-@$(MAKE) mstflint
	@$(MAKE) $(SIDE_BY_SIDE) sanity-oldest test-oldest test-newest
	$(call in,$(DEV)) $(PYTEST) --numprocesses=3 -m slow  # many of them wait, for a daemon or a time limit

test-oldest: $(OLDEST)/ready .build/host-python ## Run the tests marked `oldest` on ansible-core 2.16 and Python 3.6
	$(call in,$(OLDEST)) FABRIC_HOST_PYTHON="$$(cat .build/host-python)" pytest -q -m oldest -k 'not debian13'

test-newest: $(NEWEST)/ready ## Run the tests marked `oldest` on the newest ansible-core
	$(call in,$(NEWEST)) pytest -q -m oldest -k 'not debian13'

test-corpus: $(DEV)/ready ## Check the parsers against real tool output in CORPUS=dir
	$(call in,$(DEV)) FABRIC_CORPUS="$(or $(CORPUS),$(FABRIC_CORPUS))" pytest -q tests/corpus

test-vm: $(DEV)/ready ## Run the Molecule scenario `vm` and tests/vm/ on QEMU guests; needs root on Debian
	$(DEV)/bin/python -m tests.lab prepare
	@$(MAKE) $(SIDE_BY_SIDE) --jobs=3 pytest-vm-driver molecule-vm pytest-vm

test-faults: $(DEV)/ready ## Run the fault campaign: FAKE_RUNS=10000 on fake hosts and RUNS=200 end to end, from SEED=0 on
	$(call in,$(DEV)) PYTHONPATH=playbooks/collections python -m tests.faults \
		--fake-runs $(or $(FAKE_RUNS),10000) --runs $(or $(RUNS),200) --seed $(or $(SEED),0)

fuzz: $(FUZZ)/ready ## Fuzz every parser with atheris, for SECONDS_EACH=20
	$(call in,$(FUZZ)) python -m tests.fuzz --seconds $(or $(SECONDS_EACH),20)

bench: $(DEV)/ready blocking-io ## Measure the ratios of docs/performance.md; ONLY=name picks some
	$(call in,$(DEV)) PYTHONPATH=playbooks/collections python -m tests.bench $(ONLY)

mstflint: .build/mstflint/debian13/version ## Unpack Debian 13's mstflint, the second release that tests run

docs: $(DEV)/ready ## Write the pages that are generated from the data
	$(DEV)/bin/python scripts/generate_docs.py

screenshots: $(DEV)/ready blocking-io ## Take the pictures in docs/images/ anew; needs chromium-driver and pngquant
	$(call in,$(DEV)) PYTHONPATH=playbooks/collections python -m tests.tools.screenshots

build: $(DEV)/ready blocking-io ## Build the package in .build/dist/
	$(DEV)/bin/ansible-galaxy collection build --force --output-path $(dir $(PACKAGE))

format: $(DEV)/ready ## Format the Python code and sort its imports
	$(DEV)/bin/ruff check --select I --fix
	$(DEV)/bin/ruff format

lock: ## Pin requirements/*.in anew; UPGRADE=1 also moves the present pins
	$(PYTHON) -m venv .build/venv/lock
	.build/venv/lock/bin/pip install -qq uv
	for pair in demo:3.10 oldest:3.10 dev:3.11 newest:$(NEWEST_PYTHON) fuzz:3.11; do \
		.build/venv/lock/bin/uv pip compile --quiet --universal --no-annotate $(if $(UPGRADE),--upgrade) \
			--custom-compile-command 'make lock' --python-version "$${pair#*:}" \
			"requirements/$${pair%:*}.in" --output-file "requirements/$${pair%:*}.txt"; \
	done

clean: ## Remove .build/
	rm -rf .build

# Single checks

ruff: $(DEV)/ready
	$(DEV)/bin/ruff check
	$(DEV)/bin/ruff format --check

mypy: $(DEV)/ready
	$(DEV)/bin/mypy playbooks/collections/ansible_collections/rdma/fabric/plugins $(wildcard playbooks/callback_plugins)

ansible-lint: build
	$(call install,.build/lint)
	$(call in,$(DEV)) $(call seeing,.build/lint) ansible-lint

docs-lint: build
	$(call install,.build/docs)
	$(call in,$(DEV)) antsibull-docs lint-collection-docs --plugin-docs \
		.build/docs/collections/ansible_collections/rdma/fabric

sanity-newest: build
	$(call install,.build/sanity/newest)
	$(DEV)/bin/python scripts/sanity.py .build/sanity/newest

sanity-oldest: build $(OLDEST)/ready .build/host-python
	$(call install,.build/sanity/oldest)
	$(OLDEST)/bin/python scripts/sanity.py .build/sanity/oldest --host-python "$$(cat .build/host-python)"

pytest: $(DEV)/ready
	$(call in,$(DEV)) $(PYTEST) --numprocesses=2 -m 'not slow'

pytest-vm: $(DEV)/ready
	$(call in,$(DEV)) pytest -q tests/vm --ignore=$(DRIVER_IN_GUEST)

# It takes as long as all the others, so it has a guest of its own.
pytest-vm-driver: $(DEV)/ready
	$(call in,$(DEV)) FABRIC_LAB= pytest -q $(DRIVER_IN_GUEST)

$(SCENARIOS): molecule-%: build
	$(call install,.build/molecule/$*)
	$(call in,$(DEV)) $(call seeing,.build/molecule/$*) molecule test --scenario-name $*

# Environments

INTERPRETER = $(PYTHON)
$(OLDEST)/ready: INTERPRETER = "$$(PYTHON=$(PYTHON) scripts/find-python.sh 3.12 3.11 3.10)"
$(NEWEST)/ready: INTERPRETER = "$$(PYTHON=$(PYTHON) scripts/find-python.sh $(NEWEST_PYTHON))"

.build/venv/%/ready: requirements/%.txt
	$(INTERPRETER) -m venv --clear $(@D)
	$(@D)/bin/pip install -qq --no-deps --requirement $<
	@touch $@

.build/mstflint/debian13/version:
	scripts/unpack-mstflint.sh $(@D)

# Holds the path of a Python 3.6, or nothing: the checks that need one then say that they were skipped.
.PHONY: .build/host-python
.build/host-python:
	@mkdir -p $(@D)
	@scripts/find-python.sh 3.6 >$@ || true

# Without micromamba the Kubernetes tests look on PATH, and else say that they were skipped.
.PHONY: kubernetes
kubernetes:
	@if [[ ! -x .build/kubernetes/bin/kube-apiserver ]] && command -v micromamba >/dev/null; then \
		micromamba create --yes --quiet --prefix "$(CURDIR)/.build/kubernetes" --channel conda-forge \
			kubernetes-server=1.34 kubernetes-client=1.34 etcd; \
	fi

# Debian has Firefox, and not its driver. The same holds without micromamba.
.PHONY: geckodriver
geckodriver:
	@if [[ ! -x .build/geckodriver/bin/geckodriver ]] && command -v micromamba >/dev/null; then \
		micromamba create --yes --quiet --prefix "$(CURDIR)/.build/geckodriver" --channel conda-forge geckodriver; \
	fi

# Ansible refuses to start on the non-blocking streams that some terminals and CI runners hand down.
blocking-io:
	@$(PYTHON) -c 'import os; [os.set_blocking(stream, True) for stream in (0, 1, 2)]'
