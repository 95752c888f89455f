#include "cli/commands.h"
#include "cli/help.h"
#include "core/probe/job_serve.h"
#include "core/probe/system.h"
#include "core/report/output.h"
#include "os/process.h"
#include "read/compiles/shim_folder.h"

static int (*const COMMANDS[COMMAND_COUNT])(Session *session) = {
    [COMMAND_FLAGS] = command_flags,   [COMMAND_EXPLAIN] = command_explain,
    [COMMAND_CHECK] = command_check,   [COMMAND_IMPORT] = command_import,
    [COMMAND_DOCTOR] = command_doctor, [COMMAND_EXEC] = command_exec_build,
    [COMMAND_SLIM] = command_slim,
};

static int print_help_or_version(const Options *options) {
    Buffer text = {0};
    if (options->help)
        help_write(options, &text);
    else
        buffer_add(&text, "gpuarch " GPUARCH_VERSION "\n");
    return (int)output_result(&(Options){0}, &text);
}

static int print_inventory_places(void) {
    Buffer text = {0};
    Strings places = inventory_places();
    FOR_EACH (place, places)
        buffer_printf(&text, "%s\n", path_with_slashes(*place));
    return (int)output_result(&(Options){0}, &text);
}

static int run_command(Strings words) {
    process_prepare();
    Session session = {0};
    Options options = options_parse(words, &session.diags);
    session.options = &options;
    session.diags.grading.command = command_name(options.command);
    if (session.diags.count)
        return (int)output_diagnostics(&options, &session.diags);
    if (options.help || options.version)
        return print_help_or_version(&options);
    return COMMANDS[options.command](&session);
}

int main(int argc, char **argv) {
    Strings words = shim_arguments(process_arguments(argc, argv));
    // The program also starts itself, as a probe and as the stand-in nvcc of `exec --force`.
    if (words.count == 1 && text_equal(words.items[0], JOB_COMMAND))
        job_serve();
    if (words.count > 1 && text_equal(words.items[0], SHIM_COMMAND))
        return command_as_nvcc((Strings){.items = words.items + 1, .count = words.count - 1});
    if (words.count == 1 && text_equal(words.items[0], INVENTORY_PLACES_COMMAND))
        return print_inventory_places();
    return run_command(words);
}
