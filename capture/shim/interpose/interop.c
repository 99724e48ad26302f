// Names CUDA, HIP and OpenCL interop, which writes GL's buffers and textures with no GL call. Runtimes and loaders look
// up every function whether it is needed or not, so it is the call that counts.
#include "capture/shim/interpose/interpose.h"

#include <dlfcn.h>
#include <link.h>

// None of these functions has more than six arguments, each an integer or a pointer.
typedef intptr_t Word;
#define PARAMETERS Word a, Word b, Word c, Word d, Word e, Word f
#define ARGUMENTS a, b, c, d, e, f
typedef Word Function(PARAMETERS);

typedef struct {
    const char *notice;
    Word failure; // what a function returns that cannot do its work
} Family;

#define UNSEEN " interop: what it writes to buffers and textures does not reach the nodes"
enum { NOT_SUPPORTED = 801 }; // in CUDA's runtime and driver, and in HIP
static const Family cuda = {"CUDA" UNSEEN, NOT_SUPPORTED};
static const Family hip = {"HIP" UNSEEN, NOT_SUPPORTED};
static const Family opencl = {"OpenCL" UNSEEN, 0};

#define EACH_FUNCTION(DO) \
    DO(cuda, cudaGraphicsGLRegisterBuffer) \
    DO(cuda, cudaGraphicsGLRegisterImage) \
    DO(cuda, cudaGraphicsEGLRegisterImage) \
    DO(cuda, cudaGLRegisterBufferObject) \
    DO(cuda, cuGraphicsGLRegisterBuffer) \
    DO(cuda, cuGraphicsGLRegisterImage) \
    DO(cuda, cuGraphicsEGLRegisterImage) \
    DO(cuda, cuGLRegisterBufferObject) \
    DO(hip, hipGraphicsGLRegisterBuffer) \
    DO(hip, hipGraphicsGLRegisterImage) \
    DO(opencl, clCreateFromGLBuffer) \
    DO(opencl, clCreateFromGLTexture) \
    DO(opencl, clCreateFromGLTexture2D) \
    DO(opencl, clCreateFromGLTexture3D) \
    DO(opencl, clCreateFromGLRenderbuffer)

// In that library or those that it needs, unless it is `ours`.
static Function *find_in(const char *library, const char *name, Function *ours)
{
    void *handle = LIBC(dlopen)(library, RTLD_LAZY | RTLD_NOLOAD);
    Function *found = handle ? LIBC(dlsym)(handle, name) : NULL;
    if (handle) dlclose(handle);
    return found == ours ? NULL : found;
}

// What the loader would have bound `caller` to without the shim. A plug-in's libraries are not in the global scope.
static Function *find_linked(const char *name, Function *ours, const void *caller)
{
    Dl_info place;
    Function *found = library_function_after_shim(name);
    if (!found && dladdr(caller, &place)) found = find_in(place.dli_fname, name, ours);
    // After a tail call, the caller is not known.
    for (const struct link_map *each = _r_debug.r_map; !found && each; each = each->l_next)
        found = find_in(each->l_name, name, ours);
    if (found) dlerror();
    return found;
}

static Word call(const Family *family, Function *real, PARAMETERS)
{
    if (!real) return family->failure;
    ring_unsupported(family->notice);
    return real(ARGUMENTS);
}

// The exported function serves code that is linked with the library, and the stand-in code that looks it up.
#define DEFINE_FUNCTIONS(family, name) \
    static Function *found_##name; \
    static Word stand_in_##name(PARAMETERS) { return call(&family, found_##name, ARGUMENTS); } \
    EXPORT Word name(PARAMETERS) \
    { \
        return call(&family, find_linked(#name, name, __builtin_return_address(0)), ARGUMENTS); \
    }
EACH_FUNCTION(DEFINE_FUNCTIONS)

// CUDA's runtime, which most programs hold statically, gets the driver's functions from cuGetProcAddress.
static Function *found_lookup, *found_lookup_v2;
static Function stand_in_lookup, stand_in_lookup_v2;

typedef struct {
    const char *name;
    Function **found, *stand_in, *exported;
} Watched;

#define ROW(family, name) {#name, &found_##name, stand_in_##name, name},
static const Watched watched[] = {{"cuGetProcAddress", &found_lookup, stand_in_lookup, NULL},
                                  {"cuGetProcAddress_v2", &found_lookup_v2, stand_in_lookup_v2, NULL},
                                  EACH_FUNCTION(ROW)};

static const Watched *find_watched(const char *name)
{
    for (size_t i = 0; name && (*name == 'c' || *name == 'h') && i < COUNT(watched); i++)
        if (!strcmp(name, watched[i].name)) return &watched[i];
    return NULL;
}

// A stand-in leads to one function. Another library's of the same name is handed out as it is.
static Function *stand_in_for(const Watched *entry, Function *real)
{
    if (!entry || !real) return real;
    Function *held = NULL;
    bool is_first = __atomic_compare_exchange_n(entry->found, &held, real, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    return is_first || held == real ? entry->stand_in : real;
}

static Word look_up_in_cuda(Function *real, PARAMETERS)
{
    enum { FIRST_VERSION_WITH_V2 = 12000 };
    const char *name = (const char *)a;
    Function **answer = (Function **)b;
    int cuda_version = c;
    int error = real(ARGUMENTS);
    if (error || !name || !answer) return error;
    if (!strcmp(name, "cuGetProcAddress") && cuda_version >= FIRST_VERSION_WITH_V2) name = "cuGetProcAddress_v2";
    *answer = stand_in_for(find_watched(name), *answer);
    return error;
}

static Word stand_in_lookup(PARAMETERS) { return look_up_in_cuda(found_lookup, ARGUMENTS); }
static Word stand_in_lookup_v2(PARAMETERS) { return look_up_in_cuda(found_lookup_v2, ARGUMENTS); }

// What RTLD_NEXT finds depends on who asks. So does RTLD_DEFAULT, which find_linked makes up for.
bool interop_takes_lookup(void *handle, const char *name)
{
    const Watched *entry = find_watched(name);
    return entry && handle != RTLD_NEXT && (handle != RTLD_DEFAULT || entry->exported);
}

void *interop_look_up(void *handle, const char *name, const void *caller)
{
    const Watched *entry = find_watched(name);
    Function *found = LIBC(dlsym)(handle, name);
    if (found && found == entry->exported) {
        found = find_linked(name, entry->exported, caller);
        if (!found) return library_function_after_shim(name); // again, for the sake of dlerror
    }
    return stand_in_for(entry, found);
}
