#include "os/process.h"

#include "os/file.h"
#include "os/posix/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SIGNAL_STATUS_BASE = 128, MILLISECONDS_PER_SECOND = 1000, NANOSECONDS_PER_MS = 1000000 };

static const int WRITE_SIGNALS[] = {SIGPIPE, SIGXFSZ};
static const int PASSED_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};

static Strings own_arguments;
static bool is_prepared;
static void (*inherited_handlers[COUNT_OF(WRITE_SIGNALS)])(int);
static volatile sig_atomic_t running_command;

sigset_t signals_block(void) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    return before;
}

void signals_restore(const sigset_t *mask) {
    sigprocmask(SIG_SETMASK, mask, NULL);
}

SystemKind system_kind(void) {
    return SYSTEM_LINUX;
}

int64_t clock_milliseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * MILLISECONDS_PER_SECOND + time.tv_nsec / NANOSECONDS_PER_MS;
}

Strings process_arguments(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        VEC_PUSH(own_arguments, argv[i]);
    return process_own_arguments();
}

Strings process_own_arguments(void) {
    Strings words = {0};
    strings_add_all(&words, own_arguments);
    return words;
}

void process_prepare(void) {
    for (size_t i = 0; i < COUNT_OF(WRITE_SIGNALS); i++)
        inherited_handlers[i] = signal(WRITE_SIGNALS[i], SIG_IGN);
    is_prepared = true;
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

const char *process_own_path(void) {
    const char *link = "/proc/self/exe";
    const char *path = link_read(link);
    if (!path) // A bare chroot has no /proc, so the path that was run has to do.
        return (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    // Only the link still leads to a file that has been deleted or replaced.
    return path_exists(path) ? path : link;
}

// Started as `ld.so --library-path FOLDER gpuarch`, the process's own file is the loader. The words
// that stand between it and our arguments are then needed again.
Strings process_own_command(void) {
    Strings command = {0};
    VEC_PUSH(command, process_own_path());
    bool kernel_started_loader = getauxval(AT_BASE) != 0;
    if (kernel_started_loader)
        return command;
    Strings words = read_proc_list("/proc/self/cmdline");
    for (size_t i = 1; i + own_arguments.count < words.count; i++)
        VEC_PUSH(command, words.items[i]);
    return command;
}

OsError command_become(Strings command) {
    Strings words = {0};
    strings_add_all(&words, command);
    VEC_PUSH(words, NULL);
    for (size_t i = 0; is_prepared && i < COUNT_OF(WRITE_SIGNALS); i++)
        signal(WRITE_SIGNALS[i], inherited_handlers[i]);
    execvp(words.items[0], (char *const *)words.items);
    return os_error();
}

// A terminal signals the whole process group, so the command has had those signals already.
static void pass_on(int number, siginfo_t *info, void *context) {
    (void)context;
    if (info->si_code != SI_KERNEL)
        kill(running_command, number);
}

// Starting the command closes the pipe unwritten. A failure to start sends its cause through it.
static _Noreturn void become_or_report(Strings command, int pipe_end, const sigset_t *mask) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signals_restore(mask);
    command_become(command);
    int cause = errno;
    file_write(&(File){pipe_end}, &cause, sizeof cause);
    _exit(EXIT_FAILURE);
}

// Returns the process id, or -1 with the cause in errno.
static pid_t start_command(Strings command, const sigset_t *mask) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    pid_t pid = fork();
    if (pid == 0)
        become_or_report(command, ends[1], mask);
    int cause = errno;
    close(ends[1]);
    if (pid > 0 && read(ends[0], &cause, sizeof cause) > 0) {
        waitpid(pid, NULL, 0);
        pid = -1;
    }
    close(ends[0]);
    errno = cause;
    return pid;
}

// The process is left unreaped, so that its id stays its own while signals are still passed on.
static siginfo_t await_end(pid_t pid) {
    siginfo_t info = {0};
    while (waitid(P_PID, (id_t)pid, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR)
        continue;
    return info;
}

CommandEnd command_run_observed(Strings command, Observer *observer) {
    ProcWalk *walk = observer ? descendants_prepare(observer) : NULL;
    sigset_t mask = signals_block();
    signal(SIGCHLD, SIG_DFL); // Were it inherited as ignored, the exit status would be lost.
    pid_t pid = start_command(command, &mask);
    if (pid < 0) {
        OsError error = os_error();
        signals_restore(&mask);
        return (CommandEnd){.error = error, .status = command_failure_status(error)};
    }

    running_command = pid;
    struct sigaction passing = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction before[COUNT_OF(PASSED_SIGNALS)];
    for (size_t i = 0; i < COUNT_OF(PASSED_SIGNALS); i++)
        sigaction(PASSED_SIGNALS[i], &passing, &before[i]);
    signals_restore(&mask);
    if (walk)
        descendants_observe(walk, pid);
    siginfo_t info = await_end(pid);
    for (size_t i = 0; i < COUNT_OF(PASSED_SIGNALS); i++)
        sigaction(PASSED_SIGNALS[i], &before[i], NULL);
    waitpid(pid, NULL, 0);

    if (info.si_code == CLD_EXITED)
        return (CommandEnd){.started = true, .status = info.si_status};
    return (CommandEnd){
        .started = true, .status = SIGNAL_STATUS_BASE + info.si_status, .signal = info.si_status};
}

int process_end_like(CommandEnd end) {
    if (end.signal) {
        sigset_t none;
        sigemptyset(&none);
        signal(end.signal, SIG_DFL);
        signals_restore(&none);
        raise(end.signal);
    }
    return end.status;
}
