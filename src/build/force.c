#include "build/force.h"

#include "base/arena.h"
#include "base/map.h"
#include "cli/output.h"
#include "os/file.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST_LOG = 256 << 20 };

static void prepend(const char *variable, const char *entry) {
    setenv(variable, env_get(variable) ? text_format("%s:%s", entry, env_get(variable)) : entry, 1);
}

void force_prepare(const Report *report, Shim *shim, Diagnostics *diags) {
    const Toolkit *toolkit = &report->request.toolkit;
    *shim =
        (Shim){.nvcc = toolkit->nvcc, .root = toolkit->root, .plan.targets = report->plan.targets};
    FOR_EACH (outcome, report->plan.outcomes)
        if (outcome_runs(outcome))
            targets_add(&shim->plan.gpus, (Target){CODE_CUBIN, outcome->group->cc, VARIANT_PLAIN});
    if (!shim_create(shim, diags))
        return;
    prepend("PATH", shim_path_folder(shim));
    // ccache in front of the stand-in sees the options before they are replaced.
    prepend("CCACHE_EXTRAFILES", shim_plan_file(shim));
    setenv("CUDA_HOME", shim->folder, 1);
    setenv("CUDA_PATH", shim->folder, 1);
    setenv(FORCE_FOLDER_VARIABLE, shim->folder, 1);
    const char *cudacxx = env_get("CUDACXX");
    const char *its_options = cudacxx && !path_exists(cudacxx) ? strchrnul(cudacxx, ' ') : "";
    setenv("CUDACXX", text_format("%s%s", shim_nvcc(shim), its_options), 1);
    setenv("NVCC", shim_nvcc(shim), 1);
    // This one outranks CUDA_HOME, and is how PyTorch is told to use ccache.
    const char *torch_nvcc = env_get("PYTORCH_NVCC");
    if (torch_nvcc) {
        const char *last_word = strrchr(torch_nvcc, ' ');
        setenv("PYTORCH_NVCC",
               text_format("%.*s%s", last_word ? (int)(last_word + 1 - torch_nvcc) : 0, torch_nvcc,
                           shim_nvcc(shim)),
               1);
    }
}

static volatile sig_atomic_t build;

// A terminal signals the whole process group, so the build has had those already.
static void pass_on(int number, siginfo_t *info, void *context) {
    (void)context;
    if (info->si_code != SI_KERNEL)
        kill(build, number);
}

// Returns a status as waitpid() gives it.
static int run_build(Strings command) {
    static const int passed[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    signal(SIGCHLD, SIG_DFL);
    build = fork();
    if (build == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        output_restore_signals();
        sigprocmask(SIG_SETMASK, &before, NULL);
        _exit(output_become(command));
    }
    if (build < 0) {
        output_message(text_format("error: cannot start a process: %s", strerror(errno)));
        return W_EXITCODE(STATUS_MACHINE, 0);
    }
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        sigaction(passed[i],
                  &(struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART},
                  NULL);
    sigprocmask(SIG_SETMASK, &before, NULL);
    int status = 0;
    waitpid(build, &status, 0);
    sigprocmask(SIG_BLOCK, &all, NULL); // its process id may be another's by now
    return status;
}

// Returns how many calls there were.
static size_t summarise(const char *log_path) {
    Buffer log = {0};
    Map counts = {0};
    Strings kinds = {0};
    size_t rewritten = 0;
    file_read(log_path, LARGEST_LOG, &log);
    Strings calls = text_words(buffer_text(&log), "\n");
    FOR_EACH (call, calls) {
        if (!map_get(&counts, *call)) {
            map_set(&counts, *call, arena_alloc(sizeof(size_t)));
            VEC_PUSH(kinds, *call);
        }
        ++*(size_t *)map_get(&counts, *call);
        rewritten += text_starts(*call, "from ");
    }
    if (calls.count)
        output_message(
            text_format("rewrote %zu of %s", rewritten, text_counted(calls.count, "nvcc call")));
    FOR_EACH (kind, kinds)
        output_message(text_format("  %zu %s", *(size_t *)map_get(&counts, *kind), *kind));
    return calls.count;
}

int force_run(const Options *options, const Report *report, const Shim *shim) {
    Diagnostics diags = {0};
    char *log = text_format("%s/calls-XXXXXX", shim->folder);
    int fd = mkstemp(log);
    if (fd < 0) {
        diag_error(&diags, STATUS_MACHINE, "no-cache-folder", "cannot write to %s: %s",
                   shim->folder, strerror(errno))
            ->fix = "set GPUARCH_CACHE_DIR to a folder that can be written";
        return (int)output_diagnostics(options, &diags);
    }
    close(fd);
    setenv(FORCE_LOG_VARIABLE, log, 1);
    int status = run_build(options->operands);
    size_t calls = summarise(log);
    unlink(log);
    if (!calls) {
        diag_warning(&diags, "nvcc-not-reached", "nvcc was never reached, so nothing was rewritten")
            ->fix = "if the build was up to date or cached, clean it; if it names nvcc by its full "
                    "path, give it $CUDACXX, or configure it afresh under --force; `gpuarch check` "
                    "shows what it holds";
        output_diagnostics(options, &diags);
    }
    if (WIFSIGNALED(status)) {
        sigset_t none;
        sigemptyset(&none);
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
        sigprocmask(SIG_SETMASK, &none, NULL);
    }
    return !WEXITSTATUS(status) && !calls && report->request.policy.strict ? STATUS_UNSERVED
                                                                           : WEXITSTATUS(status);
}
