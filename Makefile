# Each target is one or two plain commands; docs/install.md lists them for those without make.
on_path = $(firstword $(foreach tool,$(1),$(if $(shell $(tool) --version 2>/dev/null),$(tool))))
CONDA ?= $(call on_path,micromamba mamba conda)
PYTHON3 ?= $(call on_path,python3.12 python3.13 python3.11 python3)
PYTHON := .venv/bin/python
INSTALL := $(PYTHON) -m pip install --quiet --constraint constraints.txt --editable
# Stamps: what the EEG lessons need, one try at the text lesson's packages, and the developer's tools.
READY := .venv/.ready
TEXT := .venv/.text-tried
DEVELOP := .venv/.develop
export PATH := $(CURDIR)/.venv/bin:$(PATH)
export JUPYTER_PREFER_ENV_PATH := 1

.PHONY: run lab answers grade text test refresh data doctor site bench links
.NOTPARALLEL:

run: $(READY) $(TEXT)
	$(PYTHON) -m tools.run $(LESSONS)

lab: $(READY) $(TEXT)
	$(PYTHON) -m tools.copies
	$(PYTHON) -m jupyterlab $(if $(filter 0,$(shell id -u)),--allow-root) work

answers: $(READY)
	$(PYTHON) -m tools.copies --answers-from "$(or $(FROM),stash)"

grade: $(READY)
	$(PYTHON) -m tools.grade "$(FOLDER)" $(if $(MINUTES),--minutes "$(MINUTES)")

text: $(READY)
	$(INSTALL) ".[text]"

test: $(DEVELOP) $(TEXT)
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m mypy
	OMP_NUM_THREADS=1 $(PYTHON) -m pytest --numprocesses 2 --dist worksteal

refresh: $(READY) $(TEXT)
	$(PYTHON) -m tools.run --refresh $(LESSONS)

data: $(READY) $(TEXT)
	$(PYTHON) -m tools.data $(if $(FOLDER),"$(FOLDER)")

doctor: $(READY) $(TEXT)
	$(PYTHON) -m tools.doctor

site: $(DEVELOP)
	$(PYTHON) -m tools.site

bench: $(DEVELOP)
	$(PYTHON) -m benchmarks $(ONLY)

links: $(READY)
	$(PYTHON) -m tools.links "$(REPO)"

$(READY): pyproject.toml constraints.txt | $(PYTHON)
	$(INSTALL) ".[course]"
	@# Builds the font cache and compiles MNE's head model now, so that no lesson waits for them.
	$(PYTHON) -c "import helpers, matplotlib.pyplot; helpers.simulate(1)"
	@touch $@

$(TEXT): $(READY)
	$(INSTALL) ".[text]" || echo "Lesson 9 is optional, and will be skipped. To try again: make text"
	@touch $@

$(DEVELOP): $(READY)
	$(INSTALL) ".[test]"
	@touch $@

$(PYTHON):
ifneq ($(CONDA),)
	$(CONDA) env create --yes --quiet --prefix ./.venv --file environment.yml
else
	@$(or $(PYTHON3),false) -c "import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))" || { \
	  echo "Few Labels needs Python 3.11, 3.12 or 3.13, or conda. To name one: make PYTHON3=/path/to/python"; \
	  exit 1; }
	$(PYTHON3) -m venv .venv
endif
