// Finds the real GL, and sees that the program gets our functions however it looks for them.
#include "capture/shim/interpose/interpose.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

// Function names and the libraries that hold them, the most specific first.
static const struct {
    const char *prefix, *libraries[4];
} families[] = {
    {"egl", {"libEGL.so.1"}},
    {"glX", {"libGLX.so.0", "libGL.so.1"}},
    {"gl", {"libGL.so.1", "libOpenGL.so.0", "libGLESv2.so.2", "libGLESv1_CM.so.1"}},
    {"XQueryPointer", {"libX11.so.6"}},
};
#define EACH_LIBRARY(library, family) \
    for (const char *const *library = (family)->libraries; library < (family)->libraries + 4 && *library; library++)

static __typeof__(*families) *family_of(const char *name)
{
    for (size_t i = 0; i < COUNT(families); i++)
        if (!strncmp(name, families[i].prefix, strlen(families[i].prefix))) return &families[i];
    return NULL;
}

static void *loaded_function(const char *library, const char *name)
{
    void *handle = LIBC(dlopen)(library, RTLD_LAZY | RTLD_NOLOAD);
    void *found = handle ? LIBC(dlsym)(handle, name) : NULL;
    if (handle) dlclose(handle);
    return found;
}

static int compare_wrapper(const void *name, const void *wrapper)
{
    return strcmp(name, ((const Wrapper *)wrapper)->name);
}

static void *find_wrapper(const char *name)
{
    if (!name || !family_of(name)) return NULL;
    if (!compare_wrapper(name, &interpose_pointer_wrapper)) return interpose_pointer_wrapper.function;
    const Wrapper *wrapper =
        bsearch(name, interpose_gl_wrappers, interpose_gl_wrapper_count, sizeof *wrapper, compare_wrapper);
    for (size_t i = 0; i < interpose_glx_wrapper_count && !wrapper; i++)
        if (!compare_wrapper(name, &interpose_glx_wrappers[i])) wrapper = &interpose_glx_wrappers[i];
    for (size_t i = 0; i < interpose_egl_wrapper_count && !wrapper; i++)
        if (!compare_wrapper(name, &interpose_egl_wrappers[i])) wrapper = &interpose_egl_wrappers[i];
    return wrapper ? wrapper->function : NULL;
}

void *interpose_wrapper_or(const char *name, void *real)
{
    void *wrapper = real ? find_wrapper(name) : NULL;
    return wrapper ? wrapper : real;
}

// The functions whose symbols redirect_symbols changed: our wrapper's address to the library's.
static Map displaced;
static pthread_mutex_t displacing = PTHREAD_MUTEX_INITIALIZER;

static void *exported_function(const char *name)
{
    void *found = NULL;
    EACH_LIBRARY(library, family_of(name))
        if (!found) found = library_function(*library, name);
    if (found && found == find_wrapper(name)) {
        pthread_mutex_lock(&displacing);
        found = (void *)map_get(&displaced, (uintptr_t)found);
        pthread_mutex_unlock(&displacing);
    }
    return found;
}

static void *address_from(const char *getter, const char *name)
{
    void *(*get)(const char *) = exported_function(getter);
    return get ? get(name) : NULL;
}

void *interpose_real_function(const char *name)
{
    void *found = exported_function(name);
    return found ? found : address_from(name[0] == 'e' ? "eglGetProcAddress" : "glXGetProcAddressARB", name);
}

static void *(*get_gl_address)(const char *);

static void load_once(void)
{
    // Under GLVND both give the same dispatch stubs, which serve contexts of either kind.
    bool egl_only = loaded_function("libEGL.so.1", "eglGetError") && !loaded_function("libGL.so.1", "glXWaitX");
    get_gl_address = exported_function(egl_only ? "eglGetProcAddress" : "glXGetProcAddressARB");
    if (get_gl_address) driver_load(get_gl_address);
    dlerror();
}

void interpose_load_driver(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
}

void *interpose_unsupported_command(const char *name)
{
    interpose_load_driver();
    if (shim_thread.context) ring_unsupported(name);
    return get_gl_address(name);
}

static void *find_symbol(void *handle, const char *name, void *wrapper)
{
    bool searches = handle == RTLD_DEFAULT || handle == RTLD_NEXT, is_system = false;
    void *found = LIBC(dlsym)(handle, name);
    if (handle == RTLD_DEFAULT && found != wrapper) return found; // the program's own
    EACH_LIBRARY(library, family_of(name)) {
        void *real = loaded_function(*library, name);
        is_system |= real && (searches || real == found);
    }
    // Again, for the sake of dlerror.
    if (!is_system) return handle == RTLD_DEFAULT ? library_function_after_shim(name) : LIBC(dlsym)(handle, name);
    dlerror();
    return wrapper;
}

// libc tells who is asking from the return address, so names that are not ours must leave by a tail call.
#define TAIL_CALLS __attribute__((optimize("O2", "optimize-sibling-calls", "no-stack-protector")))

EXPORT TAIL_CALLS void *dlsym(void *handle, const char *name)
{
    void *wrapper = find_wrapper(name);
    if (wrapper) return find_symbol(handle, name, wrapper);
    if (interop_takes_lookup(handle, name)) return interop_look_up(handle, name, __builtin_return_address(0));
    return LIBC(dlsym)(handle, name);
}

static size_t count_symbols(const uint32_t *gnu_hash)
{
    uint32_t buckets = gnu_hash[0], first = gnu_hash[1], last = 0;
    const uint32_t *bucket = (const uint32_t *)((const ElfW(Addr) *)(gnu_hash + 4) + gnu_hash[2]);
    const uint32_t *chain = bucket + buckets;
    for (uint32_t i = 0; i < buckets; i++) last = MAX(last, bucket[i]);
    if (last < first) return first;
    while (!(chain[last - first] & 1)) last++;
    return last + 1;
}

static void redirect_symbols(const char *library)
{
    void *handle = LIBC(dlopen)(library, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    struct link_map *map;
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &map)) return;
    ElfW(Sym) *symbols = NULL;
    const char *names = NULL;
    size_t count = 0;
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag; entry++) {
        if (entry->d_tag == DT_SYMTAB) symbols = (void *)entry->d_un.d_ptr;
        if (entry->d_tag == DT_STRTAB) names = (void *)entry->d_un.d_ptr;
        if (entry->d_tag == DT_GNU_HASH) count = count_symbols((void *)entry->d_un.d_ptr);
    }
    // Older linkers put code in the same pages as the symbols, so these stay executable.
    char *start = (char *)((uintptr_t)symbols & -sysconf(_SC_PAGESIZE));
    size_t bytes = (char *)(symbols + count) - start;
    if (!count || mprotect(start, bytes, PROT_READ | PROT_WRITE | PROT_EXEC))
        return ring_unsupported("libraries opened with RTLD_DEEPBIND, as this system forbids changing symbol tables");
    pthread_mutex_lock(&displacing);
    for (ElfW(Sym) *symbol = symbols; symbol < symbols + count; symbol++) {
        uintptr_t wrapper = symbol->st_shndx == SHN_UNDEF ? 0 : (uintptr_t)find_wrapper(names + symbol->st_name);
        if (!wrapper) continue;
        if (!map_get(&displaced, wrapper)) map_set(&displaced, wrapper, map->l_addr + symbol->st_value);
        symbol->st_value = wrapper - map->l_addr;
    }
    pthread_mutex_unlock(&displacing);
    mprotect(start, bytes, PROT_READ | PROT_EXEC);
}

// A deep-bound library looks in its own dependencies before it looks at us. Rather than change how it binds, make
// the GL libraries' own symbols point to our functions.
static __attribute__((noinline)) void prepare_for_deep_binding(void)
{
    static bool done;
    if (!getenv("GLWALL_SOCKET") || __atomic_exchange_n(&done, true, __ATOMIC_ACQ_REL)) return;
    redirect_symbols(families[0].libraries[0]);
    redirect_symbols(families[1].libraries[0]);
    EACH_LIBRARY(library, &families[2]) redirect_symbols(*library);
    dlerror();
}

EXPORT TAIL_CALLS void *dlopen(const char *file, int flags)
{
    if (flags & RTLD_DEEPBIND) prepare_for_deep_binding();
    return LIBC(dlopen)(file, flags);
}
