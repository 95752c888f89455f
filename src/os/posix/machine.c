#include <malloc.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "os/env.h"
#include "os/machine.h"
#include "os/path.h"

enum { HEAP_STEP = 32 << 20, HUGE_PAGE = 2 << 20 };

const char *machine_host_name(void) {
    struct utsname names;
    if (uname(&names) != 0)
        return "";
    return text_copy(names.nodename);
}

const char *machine_cpu(void) {
    struct utsname names;
    if (uname(&names) != 0)
        return "";
    return text_copy(names.machine);
}

// Page faults are a third of a small NVRTC compile. So the heap grows at once, in huge pages, and
// keeps what is freed.
void machine_expect_heavy_allocation(void) {
    void *start = NULL;
    mallopt(M_TOP_PAD, HEAP_STEP);
    mallopt(M_MMAP_THRESHOLD, HEAP_STEP);
    if (posix_memalign(&start, HUGE_PAGE, HEAP_STEP / 2) == 0)
        madvise(start, HEAP_STEP / 2, MADV_HUGEPAGE);
    free(start);
}

const char *folder_for_user_settings(void) {
    // The XDG specification has a relative path in its variables ignored.
    const char *chosen = env_get("XDG_CONFIG_HOME");
    if (chosen && path_is_absolute(chosen))
        return chosen;
    if (env_get("HOME"))
        return path_join(env_get("HOME"), ".config");
    return NULL;
}

const char *folder_for_site_settings(void) {
    return "/etc";
}
