# Builds the C fuzzers into $(WORK), by native.mk's rules. targets.py calls it.
CC := clang
# GL passes an offset into a buffer as a pointer, so sums on null pointers are the rule.
SANITIZERS := -fsanitize=address,undefined -fno-sanitize=pointer-overflow
CFLAGS := -O1 -gline-tables-only -w $(SANITIZERS) -fsanitize=fuzzer-no-link
include native.mk

OWN := $(WORK)/tests/fuzz
REPLAY := $(WORK)/decoder.o $(call objects,renderer) $(SHARED) $(TRACKER)

$(WORK)/records: $(addprefix $(OWN)/,records.o mutator.o stand_in.o) $(WORK)/readers.o $(REPLAY)
	$(CC) $(SANITIZERS) -fsanitize=fuzzer -Wl,--wrap=dlopen,--wrap=dlsym $^ -o $@ -lm

$(WORK)/assembly: $(addprefix $(OWN)/,assembly.o stand_in.o) $(WORK)/readers.o $(REPLAY)
	$(CC) $(SANITIZERS) -fsanitize=fuzzer -Wl,--wrap=dlopen,--wrap=dlsym $^ -o $@ -lm

$(WORK)/tracker: $(OWN)/tracker.o $(OWN)/mutator.o $(ANALYSIS) $(WORK)/protocol/recording/opcodes.o
	$(CC) $(SANITIZERS) -fsanitize=fuzzer -Wl,--wrap=calloc,--wrap=free $^ -o $@ -lm

# These include the file that they test.
$(WORK)/pieces: $(OWN)/pieces.o
	$(CC) $(SANITIZERS) -fsanitize=fuzzer $^ -o $@

$(WORK)/pixels: $(OWN)/pixels.o $(filter-out %/pixel_codec.o,$(call objects,protocol))
	$(CC) $(SANITIZERS) -fsanitize=fuzzer $^ -o $@

$(WORK)/diffs: $(OWN)/diffs.o $(filter-out %/delta.o,$(call objects,protocol))
	$(CC) $(SANITIZERS) -fsanitize=fuzzer $^ -o $@

$(WORK)/readers.c: tests/fuzz/readers.py $(wildcard glapi/*.py glapi/rules/*.py glapi/*.xml)
	@mkdir -p $(@D)
	$(PYTHON) -m tests.fuzz.readers $@

$(WORK)/readers.o: $(WORK)/readers.c
	$(COMPILE)

# The harness's own branches are not coverage, and the generated decoder compiles far faster unoptimised.
$(WORK)/readers.o $(OWN)/stand_in.o $(OWN)/mutator.o: CFLAGS := -O0 -gline-tables-only -w -fsanitize=address
$(WORK)/decoder.o: CFLAGS += -O0
$(call objects,tests/fuzz) $(WORK)/readers.o: | $(WORK)/generated $(WORK)/command_list.h
