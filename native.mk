# Builds the C libraries into $(OUT)/capture, $(OUT)/protocol and $(OUT)/renderer. setup.py and the Makefile call it.
PYTHON ?= python3
OUT ?= .
WORK ?= build/native
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow $(WERROR)
COMPILE = $(CC) -std=gnu11 -D_GNU_SOURCE -fPIC -fvisibility=hidden -fno-strict-aliasing -I. -I$(WORK) -MMD -MP \
	$(WARNINGS) $(CFLAGS) -c $< -o $@
LINK = mkdir -p $(@D) && $(CC) -shared -Wl,-z,defs -Wl,-Bsymbolic $(LDFLAGS) $^ -o $@.new $(1) && mv $@.new $@
objects = $(patsubst %.c,$(WORK)/%.o,$(wildcard $(addsuffix /*.c,$(1))))

all: delta
delta: $(OUT)/protocol/libglwall_delta.so

$(OUT)/protocol/libglwall_delta.so: $(call objects,protocol)
	$(call LINK)

$(WORK)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE)

-include $(wildcard $(WORK)/*/*.d)
.PHONY: all delta
