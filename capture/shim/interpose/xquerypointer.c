// XQueryPointer. GLFW and others ask X where the pointer is, and must hear of the wall's when that is the one in use.
#include "capture/shim/interpose/interpose.h"

#include <X11/Xatom.h>
#include <X11/Xlib.h>

// What capture/services/x_events.py leaves on the program's window. The last two say where X's own pointer then was.
enum { WALL_X, WALL_Y, WALL_STATE, REAL_X, REAL_Y, FIELDS };

EXPORT Bool XQueryPointer(Display *display, Window window, Window *root, Window *child, int *root_x, int *root_y,
                          int *x, int *y, unsigned *state)
{
    Bool same_screen = XLIB(XQueryPointer)(display, window, root, child, root_x, root_y, x, y, state);
    if (!same_screen || !getenv("GLWALL_INPUT")) return same_screen;
    Atom property = XLIB(XInternAtom)(display, "_GLWALL_POINTER", False);
    Atom type;
    int format;
    unsigned long count, rest;
    long *wall = NULL;
    if (XLIB(XGetWindowProperty)(display, window, property, 0, FIELDS, False, XA_INTEGER, &type, &format, &count, &rest,
                                 (unsigned char **)&wall) != Success ||
        !wall)
        return True;
    if (format == 32 && count == FIELDS && wall[REAL_X] == *root_x && wall[REAL_Y] == *root_y) {
        *root_x += (int)wall[WALL_X] - *x;
        *root_y += (int)wall[WALL_Y] - *y;
        *x = wall[WALL_X];
        *y = wall[WALL_Y];
        *state |= wall[WALL_STATE];
    }
    XLIB(XFree)(wall);
    return True;
}

const Wrapper interpose_pointer_wrapper = {"XQueryPointer", XQueryPointer};
