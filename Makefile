PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# The version that CI tests. For another, or the latest: make TORCH=torch
TORCH ?= torch==2.13.0
NEVER_IN_A_SANDBOX = tests|transformers|litellm|openai|anthropic|google|mypy|lm_eval

DEMO_MODEL ?= ibm-granite/granite-4.0-350m
LIMIT ?= 2

export LLAMA_SERVER ?= $(or $(shell command -v llama-server),$(CURDIR)/.tools/llama/bin/llama-server)
export NEWEST_PYTHON ?= $(CURDIR)/.tools/python/bin/python
export HARBOR ?= $(CURDIR)/.tools/harbor/bin/harbor

.PHONY: demo sandbox browser setup test lint

# The paper's 512 new tokens keep it to ten minutes on a CPU.
demo: $(VENV)/.hf
	$(BIN)/lm_eval --tasks codebias --model hf --model_args pretrained=$(DEMO_MODEL),dtype=float32 \
		--device cpu --apply_chat_template --batch_size 28 --limit $(LIMIT) --metadata profile=paper \
		--log_samples --output_path runs/demo-$(shell date +%Y%m%d-%H%M%S)

sandbox:
	@command -v bwrap >/dev/null || sh .ci/install-bubblewrap

# After the sandbox, since both may use the system's package manager, which runs one at a time.
browser: sandbox $(VENV)/.dev
	@[ -n "$$CHROMIUM" ] || command -v chromium >/dev/null || sh .ci/install-chromium $(BIN)

setup: $(VENV)/.dev $(LLAMA_SERVER) $(NEWEST_PYTHON) sandbox $(HARBOR) browser

# One thread for each worker: more would spin against the other worker's.
test: export OMP_NUM_THREADS = 1
# The tests start hundreds of processes, and each would compile the source again.
test: export PYTHONDONTWRITEBYTECODE =
test: setup
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11+: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

# One stamp for each extra. pip would compile on one core, and most of it for nothing. What a sandbox imports
# must be compiled, as it can't write bytecode. Some packages hold files that don't compile.
$(VENV)/.hf $(VENV)/.dev: $(VENV)/.%: setup.cfg setup.py tasks/hook.py | $(BIN)/python
	$(BIN)/pip install --quiet --no-compile $(TORCH) --editable ".[$*]"
	$(BIN)/python -m compileall -qq -j 0 -x '/($(NEVER_IN_A_SANDBOX))/' $(VENV)/lib || true
	touch $@

# The judge is tested on a real server.
$(CURDIR)/.tools/llama/bin/llama-server:
	sh .ci/install-from-conda-forge .tools/llama llama.cpp LLAMA_SERVER

# Verdicts must be the same on the newest Python as on the one that runs the tests.
$(CURDIR)/.tools/python/bin/python:
	sh .ci/install-from-conda-forge .tools/python python=3.15 NEWEST_PYTHON

# Harbor needs a newer Python. Its sandboxes can't write bytecode, so what they import is compiled here.
# It waits for the other install, since both write this folder's egg-info.
$(CURDIR)/.tools/harbor/bin/harbor: setup.cfg | $(VENV)/.dev
	[ -x $(@D)/python ] || sh .ci/install-from-conda-forge .tools/harbor python=3.13 HARBOR
	$(@D)/python -m pip install --quiet --no-compile --editable ".[agents]"
	PYTHONDONTWRITEBYTECODE= LITELLM_LOCAL_MODEL_COST_MAP=True $(@D)/python -c \
		"import harbor.cli.main, minisweagent.models.litellm_model, pandas, sklearn.compose, sklearn.ensemble, sklearn.impute"
	touch $@
