// Every folder's header, for what stands above them all: features.c and the generated decoder.
#pragma once

#include "renderer/replay/decompose/decompose.h"
#include "renderer/replay/offaxis/offaxis.h"
#include "renderer/replay/tile_culling/tile_culling.h"
#include "renderer/replay/upscale/upscale.h"
