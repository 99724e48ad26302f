// Reaches for the functions of $LIBRARY in the way that $WAY names. As a shared object, it is a plug-in linked with it.
#include "scene.h"

#include <dlfcn.h>

#ifdef PLUG_IN

long clCreateFromGLTexture(long, long, long, long, long, long);
long share_texture(void) { return clCreateFromGLTexture(1, 2, 3, 4, 5, 6); }

#else

typedef int Lookup(const char *name, void *function, int version, unsigned long flags, int *status);

int main(int argc, char **argv)
{
    const char *way = getenv("WAY");
    CHECK(!dlsym(RTLD_DEFAULT, "eglGetError"), "there is EGL without its library");
    scene_open(argc, argv);
    CHECK(!dlsym(RTLD_DEFAULT, "clCreateFromGLTexture"), "there is a function without its library");
    void *library = dlopen(getenv("LIBRARY"), RTLD_NOW | RTLD_LOCAL);
    CHECK(library, "%s", dlerror());
    long (*create)(long, long, long, long, long, long) = dlsym(library, "clCreateFromGLTexture");
    long (*share_texture)(void) = dlsym(library, "share_texture");
    Lookup *lookup = dlsym(library, "cuGetProcAddress_v2");
    int (*register_buffer)(long, unsigned, unsigned), status;
    lookup("cuGetProcAddress", &lookup, 12040, 0, &status); // as CUDA's runtime does
    lookup("cuGraphicsGLRegisterBuffer", &register_buffer, 12040, 0, &status);
    void (*start_vdpau)(const void *, const void *) = (void *)glXGetProcAddress((const GLubyte *)"glVDPAUInitNV");

    if (!strcmp(way, "linked")) CHECK(share_texture() == 21, "the arguments are lost");
    if (!strcmp(way, "dlsym")) CHECK(create(1, 2, 3, 4, 5, 6) == 21, "the arguments are lost");
    if (!strcmp(way, "runtime")) CHECK(register_buffer(1, 2, 3) == 6, "the arguments are lost");
    if (!strcmp(way, "vdpau")) start_vdpau(NULL, NULL);
    glGetError();
    for (int frame = 0; frame < frames; frame++) scene_swap(frame);
    return scene_close();
}

#endif
