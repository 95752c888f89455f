// Walks /proc down from the command at intervals, and at once when inotify tells that the file of a
// brief program has been opened.
#include "os/posix/posix.h"

#include "base/arena.h"
#include "base/map.h"
#include "os/file.h"

#include <poll.h>
#include <sys/inotify.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LARGEST_PROC_FILE = 16 << 20, INOTIFY_BLOCK_SIZE = 4096 };
enum { USUAL_INTERVAL_NS = 100000000, EAGER_INTERVAL_NS = 400000, SHORT_TIME_SLICE_NS = 300000 };
// A file is opened some time before its process bears its name, so several quick looks follow.
// Other users open the same files, and so the looks are few once they have cost a share of the
// time.
enum { MOST_EAGER_LOOKS = 50, FEWEST_EAGER_LOOKS = 4, FREE_CPU_MS = 300, WALL_MS_PER_CPU_MS = 200 };
enum { PATIENCE_AFTER_SIGTERM_MS = 5000, STOPPING_INTERVAL_US = 20000 };
// The fields of /proc/PID/stat, counted from the one after the name.
enum { STAT_STATE = 0, STAT_FLAGS = 6, STAT_THREADS = 17, STAT_START_TIME = 19 };
// Old C libraries lack the number of this system call, which is the same on every processor.
enum {
    PIDFD_OPEN_CALL = 434,
    FORKED_WITHOUT_EXEC = 0x40,
    DECIMAL_DIGITS = 10,
    MS_PER_SECOND = 1000
};

typedef struct {
    pid_t id;
    const char *name;
    const char *start_time; // tells it from a later process with the same id
    bool is_only_forked;    // it still has the name and the words of its parent
    bool has_threads;
} ProcEntry;

typedef VEC(ProcEntry) ProcEntries;

typedef struct {
    int watch; // of inotify
    const char *real_path;
    size_t opened;
    size_t seen;
} BriefCount;

struct ProcWalk {
    pid_t child;
    Observer *observer;
    Arena *arena; // for what outlasts one look
    Map handed_over;
    int inotify;
    VEC(BriefCount) counts; // one for each brief program
    size_t awaited;         // how many of those have been opened, and not yet seen
    size_t eager_looks;     // that are still to come
    int64_t started_ms;
};

static const char *proc_path(pid_t id, const char *name) {
    return text_format("/proc/%d/%s", (int)id, name);
}

// Returns false for a process that has ended.
static bool read_proc_entry(pid_t id, ProcEntry *entry) {
    const char *stat = text_or(file_text(proc_path(id, "stat")), "");
    const char *name = strchr(stat, '(');
    const char *name_end = strrchr(stat, ')');
    if (!name || !name_end)
        return false;
    Strings fields = text_words(name_end + 1, " ");
    if (fields.count <= STAT_START_TIME || text_equal(fields.items[STAT_STATE], "Z"))
        return false;
    unsigned long flags = strtoul(fields.items[STAT_FLAGS], NULL, DECIMAL_DIGITS);
    *entry = (ProcEntry){
        .id = id,
        .name = text_slice(name + 1, (size_t)(name_end - name - 1)),
        .start_time = fields.items[STAT_START_TIME],
        .is_only_forked = flags & FORKED_WITHOUT_EXEC,
        .has_threads = !text_equal(fields.items[STAT_THREADS], "1"),
    };
    return true;
}

// Each thread has children of its own.
static void add_proc_children(ProcEntries *entries, ProcEntry parent) {
    Strings threads = {0};
    if (parent.has_threads)
        folder_list(proc_path(parent.id, "task"), &threads);
    else
        VEC_PUSH(threads, text_format("%d", (int)parent.id));
    FOR_EACH (thread, threads) {
        const char *list = proc_path(parent.id, text_format("task/%s/children", *thread));
        Strings children = text_words(text_or(file_text(list), ""), BLANKS);
        FOR_EACH (child, children) {
            int id = 0;
            ProcEntry entry;
            if (text_to_number(*child, &id) && read_proc_entry(id, &entry))
                VEC_PUSH(*entries, entry);
        }
    }
}

// Each process comes before its children.
static ProcEntries read_proc_tree(pid_t root) {
    ProcEntries entries = {0};
    ProcEntry entry;
    if (read_proc_entry(root, &entry))
        VEC_PUSH(entries, entry);
    for (size_t next = 0; next < entries.count; next++)
        add_proc_children(&entries, entries.items[next]);
    return entries;
}

Strings read_proc_list(const char *path) {
    Buffer contents = {0};
    file_read(path, LARGEST_PROC_FILE, &contents);
    Strings items = {0};
    for (size_t at = 0; at < contents.size; at += strlen(contents.data + at) + 1)
        VEC_PUSH(items, contents.data + at);
    return items;
}

static void count_as_seen(ProcWalk *walk, const char *program) {
    FOR_EACH (count, walk->counts) {
        if (!text_equal(count->real_path, program))
            continue;
        count->seen++;
        if (walk->awaited && --walk->awaited == 0)
            walk->eager_looks = 0;
    }
}

// Returns false when the observer wants the command stopped.
static bool hand_over_once(ProcWalk *walk, const ProcEntry *entry) {
    Descendant process = {.name = entry->name};
    process.program = link_read(proc_path(entry->id, "exe"));
    if (!process.program)
        return true;
    // A process that replaces its program counts again.
    const char *key = text_format("%d %s %s", (int)entry->id, entry->start_time, process.program);
    if (map_get(&walk->handed_over, key))
        return true;
    process.words = read_proc_list(proc_path(entry->id, "cmdline"));
    process.environment = read_proc_list(proc_path(entry->id, "environ"));
    // The folder is read last, since it shows that the process lived through the other readings.
    process.folder = link_read(proc_path(entry->id, "cwd"));
    if (!process.words.count || !process.folder)
        return true;
    Arena *scratch = arena_use(walk->arena);
    map_set(&walk->handed_over, text_copy(key), walk);
    arena_use(scratch);
    count_as_seen(walk, process.program);
    return walk->observer->observe(walk->observer->context, &process);
}

static bool look_at_descendants(ProcWalk *walk) {
    Arena *scratch = arena_mark();
    bool goes_on = true;
    ProcEntries entries = read_proc_tree(walk->child);
    FOR_EACH (entry, entries)
        if (goes_on && !entry->is_only_forked && walk->observer->wants(entry->name))
            goes_on = hand_over_once(walk, entry);
    arena_release(scratch);
    return goes_on;
}

static size_t signal_survivors(ProcEntries entries, int number) {
    size_t survivors = 0;
    FOR_EACH (entry, entries) {
        ProcEntry now;
        if (read_proc_entry(entry->id, &now) && text_equal(now.start_time, entry->start_time)) {
            kill(entry->id, number);
            survivors++;
        }
    }
    return survivors;
}

// SIGTERM lets make and ninja delete half-written outputs. The tree is first halted, so that no
// process starts a child which the signal would miss.
static void stop_descendants(pid_t root) {
    signal_survivors(read_proc_tree(root), SIGSTOP);
    ProcEntries entries = read_proc_tree(root);
    signal_survivors(entries, SIGTERM);
    signal_survivors(entries, SIGCONT);
    int64_t deadline = clock_milliseconds() + PATIENCE_AFTER_SIGTERM_MS;
    while (signal_survivors(entries, 0) && clock_milliseconds() < deadline)
        usleep(STOPPING_INTERVAL_US);
    signal_survivors(entries, SIGKILL);
}

// The readings are watched only because inotify would merge two openings that nothing separates.
static void watch_brief_programs(ProcWalk *walk) {
    walk->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    FOR_EACH (program, walk->observer->brief_programs) {
        int watch = inotify_add_watch(walk->inotify, program->path, IN_OPEN | IN_ACCESS);
        VEC_PUSH(walk->counts, (BriefCount){watch, path_real(program->path)});
    }
}

static size_t eager_looks_allowed(const ProcWalk *walk) {
    int64_t cpu_ms = (int64_t)clock() / (CLOCKS_PER_SEC / MS_PER_SECOND);
    int64_t allowed_ms =
        FREE_CPU_MS + (clock_milliseconds() - walk->started_ms) / WALL_MS_PER_CPU_MS;
    return cpu_ms < allowed_ms ? MOST_EAGER_LOOKS : FEWEST_EAGER_LOOKS;
}

// Returns whether a brief program has been opened since the last call.
static bool read_openings(ProcWalk *walk) {
    // An event for a file has no name, so all are of one size.
    struct inotify_event event;
    char block[INOTIFY_BLOCK_SIZE];
    size_t awaited_before = walk->awaited;
    for (ssize_t size = 1; size > 0;) {
        size = read(walk->inotify, block, sizeof block);
        for (ssize_t at = 0; at < size; at += (ssize_t)sizeof event) {
            memcpy(&event, block + at, sizeof event);
            FOR_EACH (count, walk->counts) {
                if (count->watch == event.wd && (event.mask & IN_OPEN)) {
                    count->opened++;
                    walk->awaited++;
                }
            }
        }
    }
    return walk->awaited > awaited_before;
}

// Waits for the next look, for an opening, or for the end of the child, which `ending` tells of.
static void wait_for_next_look(ProcWalk *walk, int ending) {
    struct pollfd sources[] = {{walk->inotify, POLLIN, 0}, {ending, POLLIN, 0}};
    struct timespec interval = {.tv_nsec = USUAL_INTERVAL_NS};
    if (walk->eager_looks) {
        walk->eager_looks--;
        interval.tv_nsec = EAGER_INTERVAL_NS;
    } else {
        walk->awaited = 0;
    }
    ppoll(sources, COUNT_OF(sources), &interval, NULL);
}

// On a busy machine, Linux 6.12 and newer wakes a process sooner if its time slices are short. The
// share of the processor stays the same. The command has started by now, and does not inherit this.
static void ask_for_short_time_slices(void) {
#ifdef SYS_sched_setattr
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } settings = {0};
    if (syscall(SYS_sched_getattr, 0, &settings, sizeof settings, 0) != 0 || settings.policy != 0)
        return;
    settings.runtime_ns = SHORT_TIME_SLICE_NS;
    syscall(SYS_sched_setattr, 0, &settings, 0);
#endif
}

static bool child_has_ended(pid_t child) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

ProcWalk *descendants_prepare(Observer *observer) {
    // In another namespace of process ids, /proc describes other processes by the same numbers.
    const char *own_id = text_format("%d", (int)getpid());
    observer->could_observe = text_equal(link_read("/proc/self"), own_id) &&
                              path_exists(text_format("/proc/self/task/%s/children", own_id));
    if (!observer->could_observe)
        return NULL;
    ProcWalk *walk = arena_alloc(sizeof *walk);
    *walk = (ProcWalk){.observer = observer, .arena = arena_current()};
    watch_brief_programs(walk);
    return walk;
}

void descendants_observe(ProcWalk *walk, pid_t child) {
    walk->child = child;
    ask_for_short_time_slices();
    walk->started_ms = clock_milliseconds();
    // Without this descriptor, the end is noticed one interval late.
    int ending = (int)syscall(PIDFD_OPEN_CALL, child, 0);
    while (!child_has_ended(child)) {
        if (read_openings(walk))
            walk->eager_looks = eager_looks_allowed(walk);
        if (!look_at_descendants(walk)) {
            stop_descendants(child);
            break;
        }
        wait_for_next_look(walk, ending);
    }
    read_openings(walk);
    for (size_t i = 0; i < walk->counts.count; i++) {
        const BriefCount *count = &walk->counts.items[i];
        walk->observer->brief_programs.items[i].was_always_seen =
            count->watch >= 0 && count->seen >= count->opened;
    }
    close(ending);
    close(walk->inotify);
}
