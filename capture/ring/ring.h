// What the shim and the launcher say to each other. capture/ring/reader.py is the launcher's half.
//
// Each process that makes a GL context current connects to the SOCK_SEQPACKET socket named by GLWALL_SOCKET. The
// launcher answers with one packet of settings, which carries the ring's file descriptor. The ring is RING_SLOTS
// slots of MAX_CHUNK_BYTES, filled in turn. The shim announces each filled slot with a Notice; the launcher frees
// the oldest with the packet SLOT_FREED. If the launcher hangs up, the program goes on without the wall.
//
// One more page follows the slots, with the launcher's Requests. The shim answers one for a snapshot with
// NOTICE_RESTART at its next safe point; one answer serves all the requests made until then.
//
// Settings are lines of `name=value`, at most MAX_SETTINGS_BYTES in all:
//   cache=1                     repeat arrays by reference
//   resize=WIDTH HEIGHT         give the program's window this size (absent: leave it alone)
//   verify=1                    send the shadow's picture with each frame and each read of the window
//   preview=off                 leave out the shadow's draws to the window
//   stereo=1                    the wall has stereo screens: offer a stereo window to a program that asks
//   culling=off                 the screens look beyond the program's own frustum: turn known engines' culling off
//   eye_offset=325e-4           on a stereo wall: how far each eye is from the camera, in the program's units
//   titles=1                    report windows' titles (absent: the text of a frame's notice is empty)
//   gl.version=MAJOR MINOR      the highest that every node has; likewise core.version and es.version
//   gl.extensions=A B C         those that every node has; likewise core.extensions and es.extensions
//   limits=ENUM:VALUE ...       in decimal: the lowest of the nodes' upper limits
//   alignments=ENUM:VALUE ...   the largest of the nodes' alignments
#ifndef GLWALL_RING_H
#define GLWALL_RING_H

#include <stdint.h>

enum { RING_SLOTS = 3, REQUEST_PAGE_BYTES = 4096, MAX_SETTINGS_BYTES = 1 << 16, MAX_NOTICE_TEXT = 512 };

// The launcher's packets, of one byte.
enum { SLOT_FREED, SWAP_MAY_RETURN };

typedef struct {
    uint32_t snapshots;  // asked for so far
    uint32_t last_frame; // whose swap need not wait for the wall, counted from 1
} Requests;

enum {
    NOTICE_CHUNK = 1,   // the next slot is filled
    NOTICE_FRAME,       // the same, and its last record presents `window`; the text is the window's title
    NOTICE_WINDOW_GONE, // `window` was destroyed or hidden
    NOTICE_UNSUPPORTED, // the program used, `calls` more times, something that the wall lacks; the text names it
    NOTICE_WARNING,     // the text is for the user
    NOTICE_RESTART,     // the next chunk begins a keyframe: nothing from there on refers to what came before
    NOTICE_PART_BEGIN,  // the next chunks are a part of a snapshot, for nodes that came at restart `calls` or later
    NOTICE_PART_END,    // that part is complete
    NOTICE_HISTORY,     // first from a player, which is never asked: it plays client process `window` of the file named
    NOTICE_INFORMATION, // the text is for the user, and is not recorded
    NOTICE_LAYERS,      // from a player: the next slot's first `calls` bytes are a piece of a layer update
};

typedef struct {
    uint32_t kind;
    uint32_t bytes;     // filled in the slot
    uint64_t raw_bytes; // what those would be without the cache
    uint32_t calls;
    uint32_t window, width, height;
    uint16_t visible;  // the window is mapped
    uint16_t waits;    // the frame's swap returns only at SWAP_MAY_RETURN
    uint32_t x_window; // the window's X id
    // UTF-8 text fills the rest of the packet.
} Notice;

#endif
