// The shim's half of ring.h.
#include "capture/ring/ring.h"

#include "capture/shim/core/core.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { RING_BYTES = RING_SLOTS * MAX_CHUNK_BYTES };

static struct {
    bool tried;
    int socket; // -1 once the launcher has gone: records are then written and never sent
    char *ring;
    unsigned slot, slots_taken, requests_served, frames;
    Notice filling;
    Map unsupported; // text: one more than the uses not yet reported
    bool unreported;
} launcher = {.socket = -1};

static char settings[MAX_SETTINGS_BYTES + 2];

static void hang_up(void)
{
    if (launcher.socket >= 0) close(launcher.socket);
    launcher.socket = -1;
}

void out_of_memory(void)
{
    if (launcher.socket >= 0) fputs("glwall: out of memory; the program goes on without the wall\n", stderr);
    hang_up();
}

static int receive_settings(void)
{
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof(int))];
    } control = {0};
    struct iovec text = {settings, MAX_SETTINGS_BYTES};
    struct msghdr message = {
        .msg_iov = &text, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    ssize_t bytes = TEMP_FAILURE_RETRY(recvmsg(launcher.socket, &message, MSG_CMSG_CLOEXEC));
    int ring = -1;
    if (bytes < 0 || control.header.cmsg_type != SCM_RIGHTS) return -1;
    for (ssize_t i = 0; i < bytes; i++)
        if (settings[i] == '\n') settings[i] = 0;
    settings[bytes] = settings[bytes + 1] = 0;
    memcpy(&ring, CMSG_DATA(&control.header), sizeof ring);
    return ring;
}

bool ring_open(void)
{
    const char *path = getenv("GLWALL_SOCKET");
    if (launcher.tried || !path) return launcher.ring;
    launcher.tried = true;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    launcher.socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    int ring = TEMP_FAILURE_RETRY(connect(launcher.socket, &address, sizeof address)) ? -1 : receive_settings();
    char *memory = mmap(NULL, RING_BYTES + REQUEST_PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, ring, 0);
    if (ring >= 0) close(ring);
    if (memory == MAP_FAILED) {
        fprintf(stderr, "glwall: %s cannot reach the launcher at %s, so it is not on the wall\n",
                program_invocation_short_name, path);
        hang_up();
        return false;
    }
    launcher.ring = memory;
    if (ring_setting("cache")) cache_open();
    return true;
}

void ring_after_fork(void)
{
    hang_up();
    if (launcher.ring) munmap(launcher.ring, RING_BYTES + REQUEST_PAGE_BYTES);
    launcher = (__typeof__(launcher)){.socket = -1};
}

const char *ring_setting(const char *name)
{
    size_t length = strlen(name);
    for (const char *line = settings; *line; line += strlen(line) + 1)
        if (!strncmp(line, name, length) && line[length] == '=') return line + length + 1;
    return NULL;
}

const char *ring_api_setting(Api api, const char *name)
{
    char key[32];
    snprintf(key, sizeof key, "%s.%s", api == API_ES ? "es" : api == API_CORE ? "core" : "gl", name);
    return ring_setting(key);
}

int ring_wall_version(Api api)
{
    const char *text = ring_api_setting(api, "version");
    int major = 0, minor = 0;
    if (text) sscanf(text, "%d %d", &major, &minor);
    return 10 * major + minor;
}

static void send_notice(Notice notice, const char *text)
{
    struct iovec parts[] = {{&notice, sizeof notice}, {(void *)text, strnlen(text, MAX_NOTICE_TEXT)}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = COUNT(parts)};
    if (launcher.socket >= 0 && TEMP_FAILURE_RETRY(sendmsg(launcher.socket, &message, MSG_NOSIGNAL)) < 0) hang_up();
}

static void send_slot(uint32_t kind, const char *text)
{
    launcher.filling.kind = kind;
    launcher.filling.raw_bytes += launcher.filling.bytes;
    send_notice(launcher.filling, text);
    launcher.filling = (Notice){0};
    launcher.slot = (launcher.slot + 1) % RING_SLOTS;
    launcher.slots_taken++;
}

// Without the launcher, it frees a slot.
static char await_packet(void)
{
    char packet = SLOT_FREED;
    if (launcher.socket >= 0 && TEMP_FAILURE_RETRY(recv(launcher.socket, &packet, 1, 0)) != 1) hang_up();
    if (packet == SLOT_FREED && launcher.slots_taken) launcher.slots_taken--;
    return packet;
}

void *ring_reserve(size_t bytes)
{
    if (launcher.filling.bytes + bytes > MAX_CHUNK_BYTES) send_slot(NOTICE_CHUNK, "");
    while (launcher.slots_taken == RING_SLOTS) await_packet();
    launcher.filling.bytes += bytes;
    return launcher.ring + launcher.slot * MAX_CHUNK_BYTES + launcher.filling.bytes - bytes;
}

void ring_count(uint64_t calls, uint64_t bytes_saved)
{
    launcher.filling.calls += calls;
    launcher.filling.raw_bytes += bytes_saved;
}

static void report_unsupported(void)
{
    MAP_EACH(entry, &launcher.unsupported) {
        if (entry->value > 1)
            send_notice((Notice){.kind = NOTICE_UNSUPPORTED, .calls = entry->value - 1}, (char *)entry->key);
        entry->value = 1;
    }
    launcher.unreported = false;
}

void ring_unsupported(const char *what)
{
    stream_lock();
    uintptr_t uses = map_get(&launcher.unsupported, (uintptr_t)what);
    map_set(&launcher.unsupported, (uintptr_t)what, MAX(uses, 1) + 1);
    launcher.unreported = true;
    if (!uses) report_unsupported(); // at once, in case the program never finishes the frame
    stream_unlock();
}

void ring_warn(const char *text)
{
    stream_lock();
    send_notice((Notice){.kind = NOTICE_WARNING}, text);
    stream_unlock();
}

void ring_inform(const char *text)
{
    stream_lock();
    send_notice((Notice){.kind = NOTICE_INFORMATION}, text);
    stream_unlock();
}

void ring_end_chunk(void)
{
    if (launcher.filling.bytes) send_slot(NOTICE_CHUNK, "");
}

static const volatile Requests *requests(void) { return (Requests *)(launcher.ring + RING_BYTES); }

bool ring_is_connected(void) { return launcher.socket >= 0; }

bool ring_wants_restart(void) { return launcher.socket >= 0 && requests()->snapshots != launcher.requests_served; }

void ring_restart(void)
{
    launcher.requests_served = requests()->snapshots;
    ring_end_chunk();
    send_notice((Notice){.kind = NOTICE_RESTART}, "");
}

void ring_begin_part(unsigned lacking_since)
{
    ring_end_chunk();
    send_notice((Notice){.kind = NOTICE_PART_BEGIN, .calls = lacking_since}, "");
}

void ring_end_part(void)
{
    ring_end_chunk();
    send_notice((Notice){.kind = NOTICE_PART_END}, "");
}

void ring_end_frame(const ShimDrawable *drawable)
{
    if (launcher.unreported) report_unsupported();
    launcher.filling.window = drawable->id;
    launcher.filling.width = drawable->format.width;
    launcher.filling.height = drawable->format.height;
    launcher.filling.visible = drawable->visible;
    launcher.filling.x_window = drawable->x_window;
    const bool waits = ring_is_connected() && (int32_t)(++launcher.frames - requests()->last_frame) > 0;
    launcher.filling.waits = waits;
    send_slot(NOTICE_FRAME, drawable->title);
    while (waits && ring_is_connected() && await_packet() != SWAP_MAY_RETURN) continue;
}

void ring_window_gone(const ShimDrawable *drawable)
{
    send_notice((Notice){.kind = NOTICE_WINDOW_GONE, .window = drawable->id}, "");
}
