// picker [X Y Z]: draws coloured cards at several depths whenever it is exposed, as seen from that point through the
// plane z = -1. Prints the input that it hears, and for a press the colour that it picks.
#include <GL/glx.h>
#include <X11/Xutil.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 240, HEIGHT = 120 };

static void draw(const double eye[3])
{
    static const float cards[][6] = {{-1.2f, 0.5f, -2, 1, 0, 0},
                                     {0.3f, -0.2f, -0.8f, 0, 1, 0},
                                     {1.8f, 0.8f, -3, 0, 0, 1},
                                     {-0.6f, -0.4f, -1.5f, 1, 1, 0}};
    double near = 0.1, scale = near / (1 + eye[2]);
    glMatrixMode(GL_PROJECTION);
    glLoadIdentity();
    glFrustum((-1 - eye[0]) * scale, (1 - eye[0]) * scale, (-0.5 - eye[1]) * scale, (0.5 - eye[1]) * scale, near, 20);
    glMatrixMode(GL_MODELVIEW);
    glLoadIdentity();
    glTranslated(-eye[0], -eye[1], -eye[2]);
    glClearColor(0.6f, 0.4f, 0.8f, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glBegin(GL_QUADS);
    for (int i = 0; i < 16; i++) {
        const float *card = cards[i / 4], half = -0.15f * card[2];
        glColor3fv(card + 3);
        glVertex3f(card[0] + (i % 4 % 3 ? half : -half), card[1] + (i % 4 / 2 ? half : -half), card[2]);
    }
    glEnd();
}

int main(int count, char **arguments)
{
    double eye[3] = {0};
    for (int i = 1; i < count && i <= 3; i++) eye[i - 1] = atof(arguments[i]);
    Display *display = XOpenDisplay(NULL);
    XVisualInfo *visual = glXChooseVisual(display, 0, (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, GLX_RED_SIZE, 8, None});
    XSetWindowAttributes attributes = {
        .colormap = XCreateColormap(display, DefaultRootWindow(display), visual->visual, AllocNone),
        .event_mask = ExposureMask | ButtonPressMask | ButtonReleaseMask | KeyPressMask | KeyReleaseMask};
    Window window = XCreateWindow(display, DefaultRootWindow(display), 0, 0, WIDTH, HEIGHT, 0, visual->depth,
                                  InputOutput, visual->visual, CWColormap | CWEventMask, &attributes);
    XMapWindow(display, window);
    glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True));
    setlinebuf(stdout);
    for (XEvent event;;) {
        XNextEvent(display, &event);
        if (event.type == Expose) {
            draw(eye);
            glXSwapBuffers(display, window);
        } else if (event.type == ButtonPress) {
            GLubyte rgb[4];
            draw(eye);
            glReadPixels(event.xbutton.x, HEIGHT - 1 - event.xbutton.y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, rgb);
            printf("down %u at %d %d on %02x%02x%02x\n", event.xbutton.button, event.xbutton.x, event.xbutton.y, rgb[0],
                   rgb[1], rgb[2]);
        } else if (event.type == ButtonRelease) {
            printf("up %u at %d %d\n", event.xbutton.button, event.xbutton.x, event.xbutton.y);
        } else if (event.type == KeyPress || event.type == KeyRelease) {
            KeySym keysym;
            XLookupString(&event.xkey, NULL, 0, &keysym, NULL);
            printf("%s %s%s\n", event.type == KeyPress ? "key" : "off", event.xkey.state & ControlMask ? "ctrl+" : "",
                   XKeysymToString(keysym));
        }
    }
}
