# Thin wrappers around the msntrup command. Each target does its own set-up.
# Variables: ORDER, PARAMS, CONFIG, MODULE, TARGET, TRACES, and ARGS for any other option.
# PART limits `signoff` to some folders or files of tests.

PYTHON ?= python3
BIN := .venv/bin
MSNTRUP := $(BIN)/msntrup
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

TARGET ?= asic
TRACES ?= 2000
option = $(if $($(2)),--$(1) $($(2)))
DESIGN = $(MODULE) $(call option,order,ORDER) $(call option,params,PARAMS) \
	$(call option,config,CONFIG) $(ARGS)

.PHONY: decaps synth verify verica prove tvla test lint signoff results setup clean

decaps: setup
	$(MSNTRUP) decaps $(DESIGN)

synth: setup
	$(MSNTRUP) synth $(DESIGN) --target $(TARGET)

verify: setup
	$(MSNTRUP) verify $(if $(MODULE),,gadgets) $(DESIGN)

verica: setup
	$(MSNTRUP) verify $(if $(MODULE),,gadgets) $(DESIGN) --engine verica

prove: setup
	$(MSNTRUP) prove $(DESIGN) --target $(TARGET)

tvla: setup
	$(MSNTRUP) tvla simulate $(DESIGN) --traces $(TRACES)

test: setup
	$(PYTEST)

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/python .ci/licence_lines.py
	$(BIN)/python .ci/lint_hardware.py

signoff: setup .venv/.installed-place
	PYTHONPATH=.ci $(PYTEST) -p resume -m signoff $(PART) $(ARGS)

results: setup .venv/.installed-place
	$(MSNTRUP) results --page docs/results.md --summary README.md $(ARGS) --place \
		$(addprefix --config ,balanced default small fast fastest)

setup: .venv/.installed
	@$(MSNTRUP) doctor --install > /dev/null

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(PIP) '.[dev]'
	@touch $@

.venv/.installed-place: .venv/.installed
	$(PIP) '.[place]'
	@touch $@

clean:
	rm -rf .venv msntrup-out
