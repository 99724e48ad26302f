// Finds functions of libraries that the shim does not link, without passing through its own dlsym and dlopen.
#include "capture/shim/core/core.h"

#include <dlfcn.h>

void *library_libc_function(const char *name)
{
    static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.17", "GLIBC_2.2.5"};
    void *found = NULL;
    for (size_t i = 0; i < COUNT(versions) && !found; i++) found = dlvsym(RTLD_NEXT, name, versions[i]);
    return found;
}

// This must not be a tail call, or libc would search from the program on, and find the shim's own function.
void *library_function_after_shim(const char *name)
{
    void *volatile found = LIBC(dlsym)(RTLD_NEXT, name);
    return found;
}

void *library_function(const char *library, const char *name)
{
    void *handle = LIBC(dlopen)(library, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    void *found = handle ? LIBC(dlsym)(handle, name) : NULL;
    dlerror();
    return found;
}
