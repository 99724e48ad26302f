// How much tile culling has left out. No pixel shows that, so tests ask it here.
#pragma once

#include "renderer/replay/core/api.h"

// Array draws and the steps of display lists, once for each pass. Without tile culling all stay zero.
typedef struct {
    uint64_t draws, skipped_draws;
} CullCounts;

EXPORT void glwall_count_culled(const Replayer *replayer, CullCounts *counts);
