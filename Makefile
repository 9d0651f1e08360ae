PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# The version that CI tests. For another, or the latest: make TORCH=torch
TORCH ?= torch==2.13.0

DEMO_MODEL ?= ibm-granite/granite-4.0-350m
LIMIT ?= 2

export LLAMA_SERVER ?= $(or $(shell command -v llama-server),$(CURDIR)/.tools/llama/bin/llama-server)
export NEWEST_PYTHON ?= $(CURDIR)/.tools/python/bin/python
export HARBOR ?= $(CURDIR)/.tools/harbor/bin/harbor

.PHONY: demo sandbox test lint

# The paper's 512 new tokens keep it to ten minutes on a CPU.
demo: $(VENV)/.hf
	$(BIN)/lm_eval --tasks codebias --model hf --model_args pretrained=$(DEMO_MODEL),dtype=float32 \
		--device cpu --apply_chat_template --batch_size 28 --limit $(LIMIT) --metadata profile=paper \
		--log_samples --output_path runs/demo-$(shell date +%Y%m%d-%H%M%S)

sandbox:
	@command -v bwrap >/dev/null || sh .ci/install-bubblewrap

# One thread for each worker: more would spin against the other worker's.
test: export OMP_NUM_THREADS = 1
# The tests start hundreds of processes, and each would compile the source again.
test: export PYTHONDONTWRITEBYTECODE =
test: $(VENV)/.dev $(LLAMA_SERVER) $(NEWEST_PYTHON) $(HARBOR) sandbox
	@[ -n "$$CHROMIUM" ] || command -v chromium >/dev/null || sh .ci/install-chromium $(BIN)
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11+: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

# One stamp for each extra.
$(VENV)/.hf $(VENV)/.dev: $(VENV)/.%: setup.cfg setup.py tasks/hook.py | $(BIN)/python
	$(BIN)/pip install --quiet $(TORCH) --editable ".[$*]"
	touch $@

# The judge is tested on a real server.
$(CURDIR)/.tools/llama/bin/llama-server:
	sh .ci/install-from-conda-forge .tools/llama llama.cpp LLAMA_SERVER

# Verdicts must be the same on the newest Python as on the one that runs the tests.
$(CURDIR)/.tools/python/bin/python:
	sh .ci/install-from-conda-forge .tools/python python=3.15 NEWEST_PYTHON

# Harbor needs a newer Python. Its sandboxes can't write bytecode, so what they import is compiled here.
$(CURDIR)/.tools/harbor/bin/harbor: setup.cfg
	[ -x $(@D)/python ] || sh .ci/install-from-conda-forge .tools/harbor python=3.13 HARBOR
	$(@D)/python -m pip install --quiet --no-compile --editable ".[agents]"
	PYTHONDONTWRITEBYTECODE= LITELLM_LOCAL_MODEL_COST_MAP=True $(@D)/python -c \
		"import harbor.cli.main, minisweagent.models.litellm_model, pandas, sklearn.compose, sklearn.ensemble, sklearn.impute"
	touch $@
