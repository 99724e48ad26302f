# Builds the C libraries into $(OUT)/analysis, $(OUT)/capture, $(OUT)/protocol and $(OUT)/renderer, and the
# self-test's scenes into $(OUT)/selftest. setup.py and the Makefile call it.
PYTHON ?= python3
OUT ?= .
WORK ?= build/native
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow $(WERROR)
LANGUAGE_FLAGS = -std=gnu11 -D_GNU_SOURCE -I. -I$(WORK)
COMPILE = $(CC) $(LANGUAGE_FLAGS) -fPIC -fvisibility=hidden -fno-strict-aliasing -MMD -MP $(WARNINGS) $(CFLAGS) -c $< -o $@
LINK = mkdir -p $(@D) && $(CC) -shared -Wl,-z,defs -Wl,-Bsymbolic $(LDFLAGS) $^ -o $@.new $(1) && mv $@.new $@
sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(WORK)/%.o,$(call sources,$(1)))

SHARED := $(call objects,glapi/runtime)
TRACKER := $(call objects,glapi/tracker)
ANALYSIS := $(call objects,analysis) $(TRACKER) $(addprefix $(WORK)/,analyser.o glapi/runtime/containers.o glapi/runtime/sizes.o)
SIGNALS := $(WORK)/capture/process/signals.o

all: delta shim signals replay analysis
analysis: $(OUT)/analysis/libglwall_analysis.so
delta: $(OUT)/protocol/libglwall_delta.so
shim: $(OUT)/capture/libglwall_shim.so
signals: $(OUT)/capture/libglwall_signals.so
replay: $(OUT)/renderer/libglwall_replay.so $(OUT)/protocol/stream/stream_layout.txt

$(OUT)/protocol/libglwall_delta.so: $(call objects,protocol)
	$(call LINK,-lm)

$(OUT)/capture/libglwall_shim.so: $(WORK)/encoder.o $(call objects,capture/shim) $(SHARED)
	$(call LINK,-ldl -pthread)

$(OUT)/capture/libglwall_signals.so: $(SIGNALS)
	$(call LINK,-pthread)

$(OUT)/renderer/libglwall_replay.so: $(WORK)/decoder.o $(call objects,renderer) $(SHARED) $(TRACKER)
	$(call LINK,-ldl -lm -pthread)

$(OUT)/analysis/libglwall_analysis.so: $(ANALYSIS)
	$(call LINK,-lm)

# COMMAND(name) for each of the stream's commands.
$(WORK)/command_list.h: $(WORK)/generated
	sed -n 's/^enum { WORDS_\([A-Za-z0-9_]*\) .*/COMMAND(\1)/p' $(WORK)/commands.h > $@
$(WORK)/protocol/recording/opcodes.o: | $(WORK)/command_list.h

$(OUT)/protocol/stream/stream_layout.txt: $(WORK)/generated
	mkdir -p $(@D) && cp $(WORK)/stream_layout.txt $@

# The generator reads the C to see which commands have functions of their own, and where the hooks are declared.
$(WORK)/generated: $(shell find glapi -name '*.py' -o -name '*.xml') $(call sources,capture/shim renderer) \
		$(shell find analysis glapi capture/shim renderer -name '*.h') protocol/stream/stream.h
	$(PYTHON) -m glapi $(WORK) && touch $@

$(addprefix $(WORK)/,encoder.c decoder.c analyser.c gl_api.h commands.h tracker_feed.h window_system.h): $(WORK)/generated ;
$(call objects,analysis capture renderer) $(SHARED) $(TRACKER): | $(WORK)/generated

$(WORK)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE)

$(WORK)/encoder.o $(WORK)/decoder.o $(WORK)/analyser.o: %.o: %.c
	$(COMPILE) -g1

include glapi/bindings/bindings.mk
include selftest/scenes.mk

# For `make lint`: one statement a line. gcc has no such warning.
CHECKED ?= $(call sources,analysis capture glapi protocol renderer)
check-commas: $(WORK)/generated $(WORK)/command_list.h
	@clang -fsyntax-only $(LANGUAGE_FLAGS) -Wno-everything -Werror=comma $(CHECKED)

-include $(shell find $(WORK) -name '*.d' 2>/dev/null)
.PHONY: all delta shim signals replay analysis check-commas
