#include "os/child.h"

#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_AT_ONCE = 32, OUTPUT_LIMIT = 16 << 20, EXEC_FAILED = 127 };
static const char REPLY_END[] = "\nend of reply";
static const int FATAL_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

typedef struct {
    Child *child; // NULL when the slot is free
    int fd;       // -1 after the end of the output
    double deadline;
} Slot;

// Each child leads a process group, so that what it starts dies with it.
static volatile sig_atomic_t groups[MOST_AT_ONCE];

static void kill_groups_and_die(int number) {
    for (size_t i = 0; i < MOST_AT_ONCE; i++)
        if (groups[i])
            kill(-groups[i], SIGKILL);
    signal(number, SIG_DFL);
    raise(number);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

Strings command_of(const char *program, ...) {
    Strings command = {0};
    va_list words;
    va_start(words, program);
    for (const char *word = program; word; word = va_arg(words, const char *))
        VEC_PUSH(command, word);
    va_end(words);
    return command;
}

int command_exec(Strings command) {
    VEC_PUSH(command, NULL);
    execvp(command.items[0], (char *const *)command.items);
    return errno;
}

static _Noreturn void become_child(const Child *child, int output, const sigset_t *blocked) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (size_t i = 0; i < MOST_AT_ONCE; i++)
        groups[i] = 0;
    sigprocmask(SIG_SETMASK, blocked, NULL);
    int null = open("/dev/null", O_RDWR);
    dup2(null, STDIN_FILENO);
    dup2(child->function ? null : output, STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    if (!child->function) {
        const char *cause = strerror(command_exec(child->command));
        fd_write_all(output, cause, strlen(cause));
        _exit(EXEC_FAILED);
    }
    Buffer reply = {0};
    child->function(child->argument, &reply);
    buffer_add(&reply, REPLY_END);
    _exit(fd_write_all(output, reply.data, reply.size) ? 0 : 1);
}

// Signals wait until the child's group is on record, or what it starts meanwhile would outlive us.
static bool start(Slot *slot, volatile sig_atomic_t *group, Child *child, int seconds) {
    int ends[2] = {-1, -1};
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid == 0)
        become_child(child, ends[1], &before);
    child->end = pid < 0 ? CHILD_NOT_STARTED : CHILD_EXITED;
    child->code = errno;
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
    } else {
        setpgid(pid, pid);
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
        *slot = (Slot){child, ends[0], now() + seconds};
        *group = pid;
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return pid > 0;
}

static void drain(Slot *slot) {
    char block[16384];
    while (slot->fd >= 0 && slot->child->output.size <= OUTPUT_LIMIT) {
        ssize_t size = read(slot->fd, block, sizeof block);
        if (size < 0)
            return;
        buffer_add_bytes(&slot->child->output, block, (size_t)size);
        if (size == 0) {
            close(slot->fd);
            slot->fd = -1;
        }
    }
}

static void record_exit(Child *child, const siginfo_t *info) {
    Buffer *output = &child->output;
    size_t end_size = strlen(REPLY_END);
    child->code = info->si_status;
    child->end = info->si_code == CLD_EXITED ? CHILD_EXITED : CHILD_CRASHED;
    if (!child->function || child->end != CHILD_EXITED)
        return;
    if (output->size >= end_size && text_equal(output->data + output->size - end_size, REPLY_END)) {
        output->size -= end_size;
        output->data[output->size] = '\0';
    } else {
        child->end = CHILD_CRASHED;
        child->code = 0;
    }
}

// A process stuck inside a driver can outlast SIGKILL, so even this wait has an end.
static void kill_and_reap(pid_t pid) {
    kill(-pid, SIGKILL);
    for (int tries = 0; tries < 1000 && waitpid(pid, NULL, WNOHANG) == 0; tries++)
        usleep(1000);
}

static bool has_ended(Slot *slot, pid_t pid, int seconds) {
    Child *child = slot->child;
    siginfo_t info = {0};
    waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT);
    drain(slot);
    if (child->output.size > OUTPUT_LIMIT) {
        child->end = CHILD_FLOODED;
    } else if (info.si_pid) {
        record_exit(child, &info);
    } else if (now() > slot->deadline) {
        child->end = CHILD_HUNG;
        child->code = seconds;
    } else {
        return false;
    }
    kill_and_reap(pid);
    if (slot->fd >= 0)
        close(slot->fd);
    return true;
}

static void await_activity(const Slot *slots, size_t width) {
    struct pollfd watched[MOST_AT_ONCE];
    struct timespec pause = {.tv_nsec = 20000000};
    for (size_t i = 0; i < width; i++) {
        watched[i] = (struct pollfd){slots[i].child ? slots[i].fd : -1, POLLIN, 0};
        if (slots[i].child && slots[i].fd < 0)
            pause.tv_nsec = 50000; // its output has ended, so its exit is near
    }
    ppoll(watched, width, &pause, NULL);
}

// Two to a processor, so that three jobs on two take a round and a half, not two.
static size_t children_at_once(void) {
    cpu_set_t set;
    int count = 2 * (sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1);
    return count < MOST_AT_ONCE ? (size_t)count : MOST_AT_ONCE;
}

static void supervise(Child *children, size_t count, int seconds) {
    Slot slots[MOST_AT_ONCE] = {0};
    size_t width = children_at_once(), next = 0, running = 0;
    bool hung = false;
    while (next < count || running) {
        for (size_t i = 0; i < width; i++) {
            if (slots[i].child && has_ended(&slots[i], groups[i], seconds)) {
                hung |= slots[i].child->end == CHILD_HUNG;
                slots[i].child = NULL;
                groups[i] = 0;
                running--;
            }
            if (!slots[i].child && next < count && !hung)
                running += start(&slots[i], &groups[i], &children[next++], seconds);
        }
        for (; hung && next < count; next++) {
            children[next].end = CHILD_HUNG;
            children[next].code = seconds;
        }
        if (running)
            await_activity(slots, width);
    }
}

void children_run(Child *children, size_t count, int seconds) {
    int chosen;
    if (env_get("GPUARCH_TIMEOUT") && text_to_number(env_get("GPUARCH_TIMEOUT"), &chosen) && chosen)
        seconds = chosen;
    void (*before[COUNT_OF(FATAL_SIGNALS)])(int);
    for (size_t i = 0; i < COUNT_OF(FATAL_SIGNALS); i++)
        if ((before[i] = signal(FATAL_SIGNALS[i], kill_groups_and_die)) == SIG_IGN)
            signal(FATAL_SIGNALS[i], SIG_IGN);
    signal(SIGCHLD, SIG_DFL); // were it inherited as ignored, exit statuses would be lost
    supervise(children, count, seconds);
    for (size_t i = 0; i < COUNT_OF(FATAL_SIGNALS); i++)
        signal(FATAL_SIGNALS[i], before[i]);
}

bool child_succeeded(const Child *child) {
    return child->end == CHILD_EXITED && child->code == 0;
}

const char *child_failure(const Child *child) {
    switch (child->end) {
    case CHILD_CRASHED:
        return text_format("crashed (%s)",
                           child->code ? strsignal(child->code) : "it ended the process");
    case CHILD_HUNG:
        return text_format("hung: no answer in %d s", child->code);
    case CHILD_FLOODED:
        return "printed without end";
    case CHILD_NOT_STARTED:
        return text_format("could not be started (%s)", strerror(child->code));
    case CHILD_EXITED:
        break;
    }
    return text_format("exited with status %d: %s", child->code,
                       text_excerpt(buffer_text(&child->output)));
}
