#include "os/confinement.h"
#include "os/native.h"
#include "os/posix/posix.h"
#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { READ_END, WRITE_END };
enum { NO_FD = -1, EXEC_FAILED = 127, PIPE_BLOCK_SIZE = 16 << 10 };
enum { USUAL_PAUSE_NS = 20000000, SHORT_PAUSE_NS = 50000, REAP_TRIES = 1000, REAP_PAUSE_US = 1000 };

static const int FATAL_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static void (*earlier_handlers[COUNT_OF(FATAL_SIGNALS)])(int);

// Each child leads a process group, so that what it starts dies with it. A free slot holds 0.
static volatile sig_atomic_t groups[MOST_CHILDREN_AT_ONCE];
// The pipe from each child, or NO_FD after the end of its output.
static int outputs[MOST_CHILDREN_AT_ONCE];

static void kill_groups_and_die(int number) {
    for (size_t slot = 0; slot < MOST_CHILDREN_AT_ONCE; slot++)
        if (groups[slot])
            kill(-groups[slot], SIGKILL);
    signal(number, SIG_DFL);
    raise(number);
}

void native_children_begin(void) {
    for (size_t i = 0; i < COUNT_OF(FATAL_SIGNALS); i++) {
        earlier_handlers[i] = signal(FATAL_SIGNALS[i], kill_groups_and_die);
        if (earlier_handlers[i] == SIG_IGN)
            signal(FATAL_SIGNALS[i], SIG_IGN);
    }
    signal(SIGCHLD, SIG_DFL); // Were it inherited as ignored, exit statuses would be lost.
}

void native_children_end(void) {
    for (size_t i = 0; i < COUNT_OF(FATAL_SIGNALS); i++)
        signal(FATAL_SIGNALS[i], earlier_handlers[i]);
}

size_t native_processor_count(void) {
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) != 0)
        return 1;
    return (size_t)CPU_COUNT(&set);
}

static _Noreturn void become_child(const Child *child, int input, int output,
                                   const sigset_t *mask) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (size_t slot = 0; slot < MOST_CHILDREN_AT_ONCE; slot++)
        groups[slot] = 0;
    signals_restore(mask);
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    if (child->request.size)
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    else
        dup2(output, STDERR_FILENO);
    if (child->confined_to && !confinement_enter(child->confined_to))
        _exit(EXEC_FAILED);
    Strings environment = child->environment;
    if (environment.count) {
        VEC_PUSH(environment, NULL);
        environ = (char **)environment.items;
    }
    const char *cause = command_become(child->command).text;
    file_write(file_standard_output(), cause, strlen(cause));
    _exit(EXEC_FAILED);
}

// Signals wait until the child's group is on record, or what it starts meanwhile would outlive us.
static pid_t fork_child(size_t slot, const Child *child, int input, int output) {
    sigset_t mask = signals_block();
    pid_t pid = fork();
    if (pid == 0)
        become_child(child, input, output, &mask);
    if (pid > 0) {
        setpgid(pid, pid);
        groups[slot] = pid;
    }
    signals_restore(&mask);
    return pid;
}

bool native_child_start(size_t slot, const Child *child) {
    int input[] = {NO_FD, NO_FD};
    int output[] = {NO_FD, NO_FD};
    bool started = pipe2(input, O_CLOEXEC) == 0 && pipe2(output, O_CLOEXEC) == 0 &&
                   fork_child(slot, child, input[READ_END], output[WRITE_END]) > 0;
    int cause = errno;
    close(input[READ_END]);
    close(output[WRITE_END]);
    if (started) {
        // The child reads its whole request before it does anything that could hang.
        file_write(&(File){input[WRITE_END]}, child->request.data, child->request.size);
        fcntl(output[READ_END], F_SETFL, O_NONBLOCK);
        outputs[slot] = output[READ_END];
    } else {
        close(output[READ_END]);
    }
    close(input[WRITE_END]);
    errno = cause;
    return started;
}

static void close_output(size_t slot) {
    if (outputs[slot] != NO_FD)
        close(outputs[slot]);
    outputs[slot] = NO_FD;
}

static void collect_output(size_t slot, Child *child) {
    Buffer *output = &child->output;
    char block[PIPE_BLOCK_SIZE];
    while (outputs[slot] != NO_FD && output->size <= child_output_limit(child)) {
        ssize_t size = read(outputs[slot], block, sizeof block);
        if (size < 0)
            return;
        buffer_add_bytes(output, block, (size_t)size);
        if (size == 0)
            close_output(slot);
    }
}

bool native_child_poll(size_t slot, Child *child) {
    // The child is left unreaped, so that its group's id stays its own until the group is killed.
    siginfo_t info = {0};
    waitid(P_PID, (id_t)groups[slot], &info, WEXITED | WNOHANG | WNOWAIT);
    collect_output(slot, child);
    if (!info.si_pid)
        return false;
    child->code = info.si_status;
    child->end = CHILD_CRASHED;
    if (info.si_code == CLD_EXITED)
        child->end = CHILD_EXITED;
    return true;
}

void native_child_finish(size_t slot) {
    pid_t pid = groups[slot];
    kill(-pid, SIGKILL);
    // A process stuck inside a driver can outlast SIGKILL, so even this wait has an end.
    for (int tries = 0; tries < REAP_TRIES && waitpid(pid, NULL, WNOHANG) == 0; tries++)
        usleep(REAP_PAUSE_US);
    groups[slot] = 0;
    close_output(slot);
}

void native_children_wait(void) {
    struct pollfd watched[MOST_CHILDREN_AT_ONCE];
    nfds_t count = 0;
    struct timespec pause = {.tv_nsec = USUAL_PAUSE_NS};
    for (size_t slot = 0; slot < MOST_CHILDREN_AT_ONCE; slot++) {
        if (!groups[slot])
            continue;
        if (outputs[slot] == NO_FD)
            pause.tv_nsec = SHORT_PAUSE_NS; // Its output has ended, so its exit is near.
        else
            watched[count++] = (struct pollfd){.fd = outputs[slot], .events = POLLIN};
    }
    ppoll(watched, count, &pause, NULL);
}

const char *native_crash_text(int code) {
    return strsignal(code);
}

File *native_take_standard_output(void) {
    int taken = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
    return file_from_descriptor(taken);
}

_Noreturn void native_exit_now(int status) {
    _exit(status);
}
