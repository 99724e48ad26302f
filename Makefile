# make            installs what development needs, and builds
# make demo       shows glxgears on a local wall; with no display, saves a picture of it
# make wheel      builds a manylinux wheel in dist/, with a compiler that micromamba takes from conda-forge
# make lint       checks style, types, and which folders import or include which
# make test       the checks, and the tests that CI runs; the tests make network namespaces, so they need root
# make test-full  also every real program, piglit case and scaled scene, the wheel, and the build for aarch64
# make fuzz       fuzzes every decoder for a minute; FUZZ="--seconds 600 records" picks the time and the targets
# make coverage   updates docs/coverage.md
# make bench      measures speed, bytes and memory, as root, and updates the results pages; BENCH="targets" picks suites
PYTHON ?= python3
BIN := .venv/bin
DEMO_PICTURE := build/demo.png
PYTEST_FLAGS ?= -n 3
BENCH ?= all

# Debian 12 packages.
BUILD_PACKAGES := gcc libc6-dev make libx11-dev libxcb1-dev libxrandr-dev libxss-dev python3-dev python3-venv
RUN_PACKAGES := libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri libgles2 libglx-mesa0 libglx0 libopengl0 \
	libxrandr2 libxss1 libxxhash0
DEMO_PACKAGES := mesa-utils $(if $(DISPLAY),,xauth xvfb)
LZO_PACKAGES := liblzo2-dev
TEST_PACKAGES := clang ethtool fonts-dejavu-core git glslang-tools iproute2 libclang-rt-14-dev libegl-dev libgl-dev \
	libgles-dev libglu1-mesa libglvnd-core-dev libglx-dev libopengl-dev llvm mesa-utils nftables openmpi-bin \
	openssh-client openssh-server procps systemd x11-utils x11-xserver-utils xauth xdotool xvfb
# PyOpenGL finds GLUT only by the name that libglut-dev gives it.
PROGRAM_PACKAGES := cloudcompare gir1.2-gtk-3.0 gir1.2-gtk-4.0 glmark2-x11 godot3 gource libglut-dev neverball openbox \
	piglit python3-gi python3-opengl python3-pyglfw python3-pyqt5 python3-pyqt6 python3-sdl2 qt6-qpa-plugins
CROSS_PACKAGES := $(if $(filter aarch64,$(shell uname -m)),,gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user)
FULL_PACKAGES := apitrace debootstrap extremetuxracer glmark2-es2-x11 mesa-vulkan-drivers mpv openarena openscenegraph \
	pymol python3-vtk9 stellarium supertuxkart valgrind vulkan-tools x11-apps xscreensaver-gl \
	xserver-xorg-core xserver-xorg-video-dummy $(CROSS_PACKAGES)
# With the libraries that ParaView and PyPI's Qt need.
LAB_PACKAGES := blender chromium default-jdk firefox-esr libjogl2-java \
	libavformat59 libdouble-conversion3 libgdal32 libgl2ps1.4 libglew2.2 \
	libhdf5-openmpi-103-1 libnetcdf19 libpython3.11 libqt5help5 libqt5opengl5 libqt5svg5 libswscale6 libtheora0 \
	libxcb-cursor0 python3-numpy
SLURM_PACKAGES := libpmi2-0 libpmix-dev slurm-client slurm-wlm-basic-plugins slurmctld slurmd
BENCH_PACKAGES := ethtool git iproute2 libgl-dev nftables openarena openmpi-bin python3-vtk9 valgrind xvfb

SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
SOURCE_FOLDERS := analysis capture cli glsl operations particles parts protocol renderer selftest wall
NATIVE = $(MAKE) --no-print-directory -f native.mk -j$(shell nproc) PYTHON=$(BIN)/python
BUILD_REQUIREMENTS := import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"])

# Installs those of the packages $(1) that are missing.
define install_packages
@missing=$$(for name in $(1); do \
	dpkg-query -W -f='$${Status}\n' $$name 2>/dev/null | grep -q 'ok installed' || echo $$name; done); \
if [ -n "$$missing" ]; then \
	echo Installing $$missing && $(SUDO) apt-get update -qq && \
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $$missing; \
fi
endef

# Unpacks the packages $(1) into the target's folder.
define unpack_packages
rm -rf $@.part && mkdir -p $@.part && cd $@.part && apt-get download -qq $(1) && \
	for package in *.deb; do dpkg -x $$package . && rm $$package || exit; done
mv $@.part $@
endef

# The tests start thousands of processes, and PYTHONDONTWRITEBYTECODE would have each compile the source again.
all: .venv/.development
	$(NATIVE) WERROR=-Werror
	$(BIN)/python -m compileall -q $(SOURCE_FOLDERS)

demo: .venv/.product | demo-packages
	$(NATIVE)
ifdef DISPLAY
	$(BIN)/glwall run --wall wall_configs/demo.toml --local -- glxgears
else
	xvfb-run -a $(BIN)/glwall run --wall wall_configs/demo.toml --local --headless --frames 30 \
		--screenshot $(DEMO_PICTURE) -- glxgears
	@echo "There is no display, so the wall's picture is in $(DEMO_PICTURE)"
endif

# mypy and import-linter cannot follow the package's mapping of folders, so they read links named as the folders install.
lint: .venv/.development
	$(NATIVE) -s bindings
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/clang-format --dry-run -Werror $(shell find glapi $(SOURCE_FOLDERS) -name '*.[ch]')
	@mkdir -p build/typed/glwall && ln -sfn $(addprefix ../../../,$(SOURCE_FOLDERS)) build/typed/glwall
	MYPYPATH=build/typed $(BIN)/mypy --follow-imports=silent -p glwall -p glapi -p bench -p tools -m setup
	PYTHONPATH=build/typed $(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/python -m tools.check_layout glapi $(SOURCE_FOLDERS)
	$(NATIVE) check-commas

test: all lint | program-packages
	$(BIN)/pytest $(PYTEST_FLAGS)

test-full: all lint | program-packages full-packages lab-packages mpi-packages
	$(BIN)/pytest -m '' $(PYTEST_FLAGS)

fuzz: all
	$(BIN)/python -m tests.fuzz $(FUZZ)

coverage: all
	cp build/native/coverage.md docs/coverage.md

bench: all | bench-packages
	$(BIN)/python -m bench $(BENCH) report

clean:
	rm -rf build dist $(addsuffix /*.so,$(SOURCE_FOLDERS)) $(shell find $(SOURCE_FOLDERS) -name 'c_api.py*')

product-packages:
	$(call install_packages,$(BUILD_PACKAGES) $(RUN_PACKAGES))

demo-packages:
	$(call install_packages,$(DEMO_PACKAGES))

program-packages:
	$(call install_packages,$(PROGRAM_PACKAGES))

full-packages:
	$(call install_packages,$(FULL_PACKAGES))

lab-packages: | build/lab/paraview build/lab/python/.installed
	$(call install_packages,$(LAB_PACKAGES))

# Debian's python3-paraview conflicts with python3-vtk9, so it is only unpacked.
build/lab/paraview:
	$(call unpack_packages,paraview python3-paraview)

build/lab/python/.installed:
	$(PYTHON) -m venv $(@D) && $(@D)/bin/pip install -q napari PyQt6 pyvista
	@touch $@

# Other MPI launchers, each in a folder of its own, so that the system's mpirun stays. The first two need micromamba.
mpi-packages: | build/mpi/openmpi5/.installed build/mpi/mpich/.installed build/mpi/slurm

build/mpi/openmpi5/.installed: CONDA_PACKAGE := openmpi=5
build/mpi/mpich/.installed: CONDA_PACKAGE := mpich
build/mpi/%/.installed:
	rm -rf $(@D) && micromamba create -q -y -p $(CURDIR)/$(@D) --override-channels -c conda-forge $(CONDA_PACKAGE)
	@touch $@

# Only unpacked, since installing it would start its daemons.
build/mpi/slurm:
	$(call unpack_packages,$(SLURM_PACKAGES))

bench-packages: lab-packages
	$(call install_packages,$(BENCH_PACKAGES))

development-packages:
	$(call install_packages,$(BUILD_PACKAGES) $(RUN_PACKAGES) $(LZO_PACKAGES) $(TEST_PACKAGES))

# pip builds the libraries as it installs; the build's requirements stay in .venv for the builds after that.
.venv/.product: pyproject.toml | product-packages
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e . $$($(BIN)/python -c '$(BUILD_REQUIREMENTS)')
	@touch $@

.venv/.development: pyproject.toml | development-packages
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	WERROR=-Werror $(BIN)/pip install -q -e '.[bench,dev,lzo,mpi]'
	@touch $@ .venv/.product

include wheel.mk

.PHONY: all demo lint test test-full fuzz coverage bench clean
.PHONY: mpi-packages
.PHONY: product-packages demo-packages program-packages full-packages lab-packages bench-packages development-packages
.NOTPARALLEL:
