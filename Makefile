PYTHON ?= python3
DB ?= coartic.duckdb
DATA ?= ../shared/data
BIN := .venv/bin
COARTIC := $(BIN)/coartic
PIP := $(BIN)/python -m pip install --quiet
ON_DB = $(if $(filter-out coartic.duckdb,$(DB)), --db "$(DB)")
OLD_DUCKDB := .cache/duckdb-1.5
# The tests need only PyTorch's CPU build; where pip is not offered one, add its index's address here.
TORCH ?= torch==2.13.0
# Compiling every module of the development packages takes longer than installing them, and most are never imported.
# So Python compiles each on first use, and must be free to keep the result.
PIP_DEV := $(PIP) --no-compile
unexport PYTHONDONTWRITEBYTECODE

.PHONY: build test test-packages pytest idle-lint lint lint-python lint-sql format docs bench long-tests kills context-sizes-study digits-study scarcity-study variants-study festvox-ru clean

build: .venv/installed ## Build, check and report on CORPUS, or on the synthetic demo
	$(COARTIC) build $(if $(CORPUS),"$(CORPUS)") --db "$(DB)" $(OPTIONS)
	$(COARTIC) check --db "$(DB)" --brief
	$(COARTIC) report levels --db "$(DB)"
	@printf '%s\n' '' 'To try next, after `. .venv/bin/activate`:' \
		'  coartic report --html study.html$(ON_DB)  # the findings, as one page' \
		'  coartic build --heldout --features mfcc,f0,formants$(ON_DB)  # adds held-out errors, pitch and formants' \
		'  coartic browse$(ON_DB)  # to see, hear and correct tokens' \
		'docs/tutorial.md starts from your own recordings and transcripts.'

# Numba's cache misses edits to two files that many kernels use, so the tests keep one for each version of them.
pytest: export NUMBA_CACHE_DIR = $(CURDIR)/.cache/numba-$(firstword $(shell cat ingest/simd.py warehouse/models/fastmath.py | cksum))
# The workers own the cores, and idle BLAS threads would spin on them.
pytest: export OPENBLAS_NUM_THREADS = 1
pytest: export OMP_NUM_THREADS = 1
test: test-packages ## Lint, type-check and test
	$(MAKE) --no-print-directory --jobs 2 idle-lint pytest

# The linters take the moments in which the tests leave a core idle.
idle-lint:
	nice $(MAKE) --no-print-directory lint-python lint-sql

pytest: test-packages
	$(BIN)/pytest -q -rs -n auto --dist loadfile --no-loadscope-reorder $(PYTEST_OPTIONS)

test-packages: .venv/installed-dev $(OLD_DUCKDB)

lint: .venv/installed-dev
	$(MAKE) --no-print-directory --jobs 2 lint-python lint-sql

lint-python: .venv/installed-dev
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy

lint-sql: .venv/installed-dev
	$(BIN)/sqlfluff lint sql

format: .venv/installed-dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

docs: .venv/installed-dev ## Rewrite the generated references and the list of view checksums
	$(BIN)/python -m tests.references

bench: .venv/installed-dev ## Time everything beside its peers; ONLY="build study" picks some
	$(BIN)/python -m tests.benchmarks $(ONLY)

long-tests: .venv/installed-dev ## Live in a corpus through many random edits, and align more messy takes
	$(BIN)/pytest -q -m long

kills: .venv/installed-dev ## Kill 50 builds at random moments
	COARTIC_KILLS=50 $(BIN)/pytest -q tests/warehouse/building/test_faults.py -k killed

# Each study runs the commands that end its page, in .cache/, with the corpora in DATA.
context-sizes-study digits-study scarcity-study variants-study: %-study: .venv/installed-dev
	mkdir -p .cache/$@
	sed -n '/^```bash$$/,/^```$$/{/^```/!p}' docs/results/$*.md > .cache/$@/commands.sh
	cd .cache/$@ && PATH="$(CURDIR)/$(BIN):$$PATH" data="$(abspath $(DATA))" ru=../festvox-ru bash -e commands.sh

context-sizes-study scarcity-study variants-study: festvox-ru

festvox-ru: ## Unpack Debian's festvox-ru into .cache/festvox-ru
	bash tests/benchmarks/get-festvox-ru .cache/festvox-ru

clean:
	rm -rf .venv .cache

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/installed-dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(PIP_DEV) $(TORCH)
	$(PIP_DEV) --editable ".[dev,cluster,hybrid,neural]"
	touch .venv/installed $@

$(OLD_DUCKDB): | .venv/installed-dev
	$(PIP_DEV) --target $@ "duckdb~=1.5.0"
