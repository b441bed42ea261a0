BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
DEMO = $(BUILD)/demo
VENV ?= $(BUILD)/venv
CREDIT = MagNet, by Princeton University and Dartmouth College (doi 10.1109/TPEL.2023.3291084, .3309232 and .3309233)

PACKAGES = g++ cmake libcli11-dev libeigen3-dev libexpat1-dev libfast-float-dev libfmt-dev libhdf5-dev libhwy-dev libkissfft-dev \
  libmatio-dev libzip-dev nlohmann-json3-dev zlib1g-dev
TEST_PACKAGES = libboost-context-dev libdnnl-dev libgmock-dev libgtest-dev libopenmpi-dev openmpi-bin

.PHONY: all prerequisites libraries install package demo test test-programs test-twins bench builtin venv clean

all: prerequisites
	cmake -S . -B $(BUILD) $(CMAKE_FLAGS)
	cmake --build $(BUILD) --parallel $(JOBS) --target fluxgrad

prerequisites:
	@sh cmake/install_packages.sh $(PACKAGES)

libraries: all
	cmake --build $(BUILD) --parallel $(JOBS)

install: libraries
	cmake --install $(BUILD) --prefix "$(PREFIX)"

# CMake must find dpkg-dev when it configures, or it makes no .deb.
package:
	@sh cmake/install_packages.sh dpkg-dev file
	$(MAKE) libraries
	cd $(BUILD) && cpack

demo: all
	$(BUILD)/fluxgrad materials
	$(BUILD)/fluxgrad predict --material N87 --shape triangle --duty 0.25 --freq 200kHz --b-peak 50mT --temp 70
	mkdir -p $(DEMO)
	$(BUILD)/fluxgrad synth --out $(DEMO)/train.npz --rows 2000
	$(BUILD)/fluxgrad synth --out $(DEMO)/new.npz --rows 500 --seed 1
	$(BUILD)/fluxgrad train $(DEMO)/train.npz --arch ema-mamba --epochs 15 --out $(DEMO)/model.safetensors
	$(BUILD)/fluxgrad eval $(DEMO)/new.npz --model $(DEMO)/model.safetensors
	$(BUILD)/fluxgrad predict $(DEMO)/new.npz --model $(DEMO)/model.safetensors --out $(DEMO)/losses.csv
	head -n 6 $(DEMO)/losses.csv

# Each of the three folders holds the data of some materials and nothing else: without a bias, with one, and with H.
builtin: all
	@test -d "$(MAGNET)" -a -d "$(BIAS)" -a -d "$(LOOPS)" || \
	  { echo "usage: make builtin MAGNET=FOLDER BIAS=FOLDER LOOPS=FOLDER" >&2; exit 2; }
	$(BUILD)/fluxgrad train "$(MAGNET)"/* "$(BIAS)"/* --loop-data "$(LOOPS)"/* \
	  --validation 0.2 --refit --credit "$(CREDIT)" --out $(BUILD)/builtin.safetensors
	cp $(BUILD)/builtin.safetensors models/builtin.safetensors

test-programs:
	@sh cmake/install_packages.sh $(PACKAGES) $(TEST_PACKAGES)
	cmake -S . -B $(BUILD) -DFLUXGRAD_TESTS=ON $(CMAKE_FLAGS)
	cmake --build $(BUILD) --parallel $(JOBS)

test: test-programs
	ctest --test-dir $(BUILD) --parallel $(JOBS) --verbose

# The two below need Python, and fetch PyTorch.
test-twins: test-programs venv
	FLUXGRAD_BUILD=$(abspath $(BUILD)) $(VENV)/bin/pytest -q tests/twins

bench: test-programs venv
	$(VENV)/bin/python tests/scripts/side_by_side.py --build $(BUILD)
	$(VENV)/bin/python tests/scripts/sweep_sizes.py --build $(BUILD)

venv:
	@sh cmake/install_packages.sh python3-dev python3-venv
	test -x $(VENV)/bin/pip || python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --requirement tests/requirements.txt

clean:
	rm -rf $(BUILD)
