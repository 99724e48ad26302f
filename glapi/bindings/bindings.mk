# Generates each package's c_api.py, and the c_api.pyi that mypy reads, from its public headers. native.mk includes it.
#
# A line gives the package, the library that exports its functions (from the package's folder), and the headers.
define interface
BINDINGS += $(OUT)/$(1)/c_api.py
$(OUT)/$(1)/c_api.py: LIBRARY := $(2)
$(OUT)/$(1)/c_api.py: HEADERS := $(3)
endef
$(eval $(call interface,analysis,libglwall_analysis.so,analysis/api.h))
$(eval $(call interface,capture/process,../libglwall_signals.so,capture/process/signals.h))
$(eval $(call interface,capture/ring,,capture/ring/ring.h))
$(eval $(call interface,protocol/codec,../libglwall_delta.so,protocol/codec/api.h))
$(eval $(call interface,protocol/recording,../libglwall_delta.so,protocol/recording/opcodes.h))
$(eval $(call interface,protocol/wire,../libglwall_delta.so,protocol/wire/pieces.h))
$(eval $(call interface,protocol/stream,,protocol/stream/stream.h glapi/runtime/records.h))
$(eval $(call interface,renderer/native,../libglwall_replay.so,$(addprefix renderer/replay/,\
	core/shader_questions.h core/api.h decompose/api.h tile_culling/api.h winsys/output.h winsys/x11.h)))

all: bindings
bindings: $(BINDINGS)

# pycparser reads plain C99, with no attributes.
$(OUT)/%/c_api.py: $(wildcard glapi/bindings/*.*) | $(WORK)/generated
	@mkdir -p $(@D) $(WORK)/$*
	$(CC) -std=gnu11 -E '-D__attribute__(x)=' -D__extension__= -I. -I$(WORK) $(addprefix -include ,$(HEADERS)) \
		-MMD -MP -MT $@ -MF $(WORK)/$*/c_api.d -x c /dev/null -o $(WORK)/$*/c_api.i
	$(PYTHON) -m glapi.bindings $(WORK)/$*/c_api.i $@ --library=$(LIBRARY) $(HEADERS)

.PHONY: bindings
