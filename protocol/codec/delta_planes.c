// Byte planes: the high bytes of residuals are mostly zero and the low ones mostly noise, so they compress best apart.
#pragma GCC optimize("tree-vectorize", "vect-cost-model=dynamic", "no-strict-aliasing")
#include "protocol/codec/delta.h"

void planes_split(uint8_t *restrict planes, const uint8_t *restrict items, size_t bytes, unsigned width)
{
    const size_t count = bytes / width;
    if (width == 4) {
        for (size_t i = 0; i < count; i++) {
            planes[i] = items[4 * i];
            planes[count + i] = items[4 * i + 1];
            planes[2 * count + i] = items[4 * i + 2];
            planes[3 * count + i] = items[4 * i + 3];
        }
    } else if (width == 2) {
        for (size_t i = 0; i < count; i++) {
            planes[i] = items[2 * i];
            planes[count + i] = items[2 * i + 1];
        }
    } else {
        memcpy(planes, items, bytes);
    }
}

void planes_join(uint8_t *restrict items, const uint8_t *restrict planes, size_t bytes, unsigned width)
{
    const size_t count = bytes / width;
    if (width == 4) {
        for (size_t i = 0; i < count; i++) {
            items[4 * i] = planes[i];
            items[4 * i + 1] = planes[count + i];
            items[4 * i + 2] = planes[2 * count + i];
            items[4 * i + 3] = planes[3 * count + i];
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            items[2 * i] = planes[i];
            items[2 * i + 1] = planes[count + i];
        }
    }
}
