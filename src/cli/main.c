#include "build/shim_folder.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/output.h"

int main(int argc, char **argv) {
    static int (*const commands[COMMAND_COUNT])(Session * session) = {
        [COMMAND_FLAGS] = command_flags,   [COMMAND_EXPLAIN] = command_explain,
        [COMMAND_CHECK] = command_check,   [COMMAND_IMPORT] = command_import,
        [COMMAND_DOCTOR] = command_doctor, [COMMAND_EXEC] = command_exec_build,
    };
    bool as_nvcc = argc > 2 && text_equal(argv[1], SHIM_COMMAND);
    Strings words = {0};
    for (int i = 1 + as_nvcc; i < argc; i++)
        VEC_PUSH(words, argv[i]);
    if (as_nvcc)
        return command_as_nvcc(words);

    output_prepare();
    Session session = {0};
    Options options = options_parse(words, &session.diags);
    session.options = &options;
    if (session.diags.count)
        return (int)output_diagnostics(&options, &session.diags);
    if (!options.help && !options.version)
        return commands[options.command](&session);
    Buffer text = {0};
    if (options.help)
        help_write(&options, &text);
    else
        buffer_add(&text, "gpuarch " GPUARCH_VERSION "\n");
    return (int)output_result(&(Options){0}, &text);
}
