#include "cli/cli.h"
#include "commands/commands.h"
#include "commands/exec/force/folder.h"
#include "commands/slim/jobs.h"
#include "core/probe/job.h"
#include "core/report/output.h"
#include "os/process.h"

static int (*const COMMANDS[COMMAND_COUNT])(const Options *options, Diagnostics *diags) = {
    [COMMAND_FLAGS] = command_flags,   [COMMAND_EXPLAIN] = command_explain,
    [COMMAND_CHECK] = command_check,   [COMMAND_IMPORT] = command_import,
    [COMMAND_DOCTOR] = command_doctor, [COMMAND_EXEC] = command_exec_build,
    [COMMAND_SLIM] = command_slim,
};

static void (*const JOB_SERVERS[JOB_KIND_COUNT])(Job *job, Buffer *reply) = {
    [JOB_NVML] = nvml_serve,
    [JOB_CUDART] = cudart_serve,
    [JOB_NVRTC_VERSION] = nvrtc_serve_version,
    [JOB_NVRTC_COMPILE] = nvrtc_serve_compile,
    [JOB_DRIVER_LOADS] = driver_serve_loads,
    [JOB_LAUNCH] = launch_serve,
    [JOB_SLIM] = slim_serve,
};

static void answer_job(Buffer request, Buffer *reply) {
    Job job = {.fields = request};
    int kind = 0;
    if (text_to_number(job_next_text(&job), &kind) && kind < JOB_KIND_COUNT)
        JOB_SERVERS[kind](&job, reply);
}

static int print_help_or_version(const Options *options) {
    Buffer text = {0};
    if (options->help)
        help_write(options, &text);
    else
        buffer_add(&text, "gpuarch " GPUARCH_VERSION "\n");
    return (int)output_result(&(Options){0}, &text);
}

static int run_command(Strings words) {
    process_prepare();
    Diagnostics diags = {0};
    Options options = options_parse(words, &diags);
    diags.grading.command = command_name(options.command);
    if (diags.count)
        return (int)output_diagnostics(&options, &diags);
    if (options.help || options.version)
        return print_help_or_version(&options);
    return COMMANDS[options.command](&options, &diags);
}

int main(int argc, char **argv) {
    Strings words = stand_in_arguments(process_arguments(argc, argv));
    // The program also starts itself, as a probe and as the stand-in nvcc of `exec --force`.
    if (words.count == 1 && text_equal(words.items[0], JOB_COMMAND))
        child_serve(answer_job);
    if (words.count > 1 && text_equal(words.items[0], STAND_IN_COMMAND))
        return command_as_nvcc((Strings){.items = words.items + 1, .count = words.count - 1});
    return run_command(words);
}
