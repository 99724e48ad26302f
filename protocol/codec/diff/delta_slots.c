// Gives each process and window a history of its own, so that those that take turns do not spoil each other's.
#include "protocol/codec/delta.h"

// Returns `count` if it has none.
static unsigned slot_of(const SlotOwner *owners, unsigned count, uint64_t origin)
{
    unsigned slot = 0;
    while (slot < count && !(owners[slot].used_at && owners[slot].origin == origin)) slot++;
    return slot;
}

static unsigned longest_idle(const SlotOwner *owners, unsigned count)
{
    unsigned idlest = 0;
    for (unsigned slot = 1; slot < count; slot++)
        if (owners[slot].used_at < owners[idlest].used_at) idlest = slot;
    return idlest;
}

Slots delta_choose_slots(SlotOwners *owners, uint64_t origin, bool ends_frame)
{
    unsigned process = slot_of(owners->processes, PROCESS_SLOTS, origin >> 32);
    if (process == PROCESS_SLOTS) process = longest_idle(owners->processes, PROCESS_SLOTS);
    owners->processes[process] = (SlotOwner){origin >> 32, ++owners->clock};

    const unsigned last = owners->last_window[process];
    if (!ends_frame) return (Slots){process, owners->next_window[last], 0};

    unsigned window = slot_of(owners->windows, WINDOW_SLOTS, origin);
    unsigned reference = window;
    if (window == WINDOW_SLOTS) {
        window = longest_idle(owners->windows, WINDOW_SLOTS);
        owners->next_window[window] = window;
        reference = last;
    }
    owners->windows[window] = (SlotOwner){origin, owners->clock};
    if (owners->windows[last].origin >> 32 == origin >> 32) owners->next_window[last] = window;
    owners->last_window[process] = window;
    return (Slots){process, reference, window};
}
