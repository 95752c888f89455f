#include <malloc.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "os/machine.h"

enum { HEAP_STEP = 32 << 20, HUGE_PAGE = 2 << 20 };

const char *machine_host_name(void) {
    struct utsname names;
    return uname(&names) != 0 ? "" : text_copy(names.nodename);
}

const char *machine_cpu(void) {
    struct utsname names;
    return uname(&names) != 0 ? "" : text_copy(names.machine);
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
