// A slow cable: makes two tap devices, and passes frames between them after a fixed time.
// usage: delay TAP TAP MILLISECONDS     prints a line once the devices exist
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

// The queue holds 0.2 s of a gigabit link; past that, frames wait in the kernel.
enum { QUEUE = 1 << 14, LONGEST_FRAME = 1536, SECOND = 1000000000 };

// The delay is the same both ways, so one queue is in order of time.
static struct Frame {
    int64_t due;
    int to, size;
    char bytes[LONGEST_FRAME];
} queue[QUEUE];

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * SECOND + time.tv_nsec;
}

static int open_tap(const char *name)
{
    struct ifreq request = {.ifr_flags = IFF_TAP | IFF_NO_PI};
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", name);
    int fd = open("/dev/net/tun", O_RDWR | O_NONBLOCK);
    if (fd < 0 || ioctl(fd, TUNSETIFF, &request)) err(1, "cannot make the tap device %s", name);
    return fd;
}

int main(int argc, char **argv)
{
    if (argc != 4) errx(2, "usage: delay TAP TAP MILLISECONDS");
    struct pollfd taps[] = {{.fd = open_tap(argv[1]), .events = POLLIN}, {.fd = open_tap(argv[2]), .events = POLLIN}};
    int64_t delay = atof(argv[3]) * 1e6;
    prctl(PR_SET_TIMERSLACK, 1UL);
    puts("ready");
    fflush(stdout);

    for (uint64_t first = 0, next = 0;;) {
        for (int side = 0; side < 2; side++) {
            for (; taps[side].revents && next - first < QUEUE; next++) {
                struct Frame *frame = &queue[next % QUEUE];
                if ((frame->size = read(taps[side].fd, frame->bytes, LONGEST_FRAME)) <= 0) break;
                frame->due = now() + delay;
                frame->to = taps[!side].fd;
            }
        }
        int64_t wait = 0;
        for (; first < next && (wait = queue[first % QUEUE].due - now()) <= 0; first++) {
            const struct Frame *frame = &queue[first % QUEUE];
            if (write(frame->to, frame->bytes, frame->size) < 0) continue; // the far end is not up yet
        }
        struct timespec timeout = {wait / SECOND, wait % SECOND};
        ppoll(taps, next - first < QUEUE ? 2 : 0, first < next ? &timeout : NULL, NULL);
    }
}
