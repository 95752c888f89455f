// Confines a process with Landlock, which needs no privileges. Older systems lack its header, so
// its numbers are given here. They are the same on every processor.
#include "os/confinement.h"

#include "os/folder.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { CREATE_RULESET_CALL = 444, ADD_RULE_CALL = 445, RESTRICT_SELF_CALL = 446 };
enum { ASK_FOR_LANDLOCK_VERSION = 1, RULE_FOR_PATH_BENEATH = 1, FOLDERS_OPEN_WHILE_REMOVING = 16 };
enum {
    RIGHT_TO_WRITE_FILE = 1 << 1,
    RIGHTS_TO_MAKE_AND_REMOVE = 0x1ff << 4,
    RIGHT_TO_TRUNCATE = 1 << 14,
    FIRST_LANDLOCK_WITH_TRUNCATE = 3,
};

typedef struct __attribute__((packed)) {
    uint64_t rights;
    int32_t descriptor;
} LandlockRule;

// It is below 1 where the kernel lacks Landlock, or a container forbids it.
static long landlock_version(void) {
    return syscall(CREATE_RULESET_CALL, NULL, 0L, ASK_FOR_LANDLOCK_VERSION);
}

const char *confinement_create(void) {
    if (landlock_version() < 1)
        return NULL;
    return mkdtemp(text_copy(path_join(path_absolute(folder_for_temporaries()), "gpuarch-XXXXXX")));
}

static int remove_visited_entry(const char *path, const struct stat *info, int kind,
                                struct FTW *place) {
    (void)info;
    (void)kind;
    (void)place;
    path_remove(path);
    return 0;
}

void confinement_remove(const char *folder) {
    if (folder)
        nftw(folder, remove_visited_entry, FOLDERS_OPEN_WHILE_REMOVING, FTW_DEPTH | FTW_PHYS);
}

static void grant_rights_beneath(int ruleset, const char *path, uint64_t rights) {
    LandlockRule rule = {rights, open(path, O_PATH | O_CLOEXEC)};
    syscall(ADD_RULE_CALL, ruleset, RULE_FOR_PATH_BENEATH, &rule, 0);
    close(rule.descriptor);
}

bool confinement_enter(const char *folder) {
    uint64_t rights = RIGHT_TO_WRITE_FILE | RIGHTS_TO_MAKE_AND_REMOVE;
    if (landlock_version() >= FIRST_LANDLOCK_WITH_TRUNCATE)
        rights |= RIGHT_TO_TRUNCATE;
    int ruleset = (int)syscall(CREATE_RULESET_CALL, &rights, sizeof rights, 0);
    grant_rights_beneath(ruleset, folder, rights);
    // nvidia-smi opens the driver's devices for writing, even to list the GPUs.
    Strings devices = folder_find("/dev", "nvidia");
    VEC_PUSH(devices, "/dev/null");
    FOR_EACH (device, devices)
        grant_rights_beneath(ruleset, *device, RIGHT_TO_WRITE_FILE);
    bool is_confined = prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
                       syscall(RESTRICT_SELF_CALL, ruleset, 0) == 0;
    close(ruleset);
    return is_confined;
}
