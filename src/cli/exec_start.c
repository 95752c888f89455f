#include "cli/exec_start.h"

#include "cli/output.h"
#include "os/path.h"

static const char *advice_on(const char *program) {
    if (text_ends_nocase(program, ".ps1"))
        return text_format("; write `powershell -File %s`", program);
    if (!path_has_folder(program) && path_is_file(program))
        return text_format("; the current folder is not searched, so write ./%s", program);
    if (strpbrk(program, "= ") && !path_exists(program))
        return "; no shell reads it, so write `env NAME=VALUE COMMAND` or `sh -c 'SCRIPT'`";
    return "";
}

static void say_why_not(Strings command, OsError error) {
    const char *program = command.items[0];
    output_message(
        text_format("error: cannot run %s: %s%s", program, error.text, advice_on(program)));
}

int exec_become(Strings command) {
    OsError error = command_become(command);
    say_why_not(command, error);
    return command_failure_status(error);
}

CommandEnd exec_run(Strings command) {
    CommandEnd end = command_run(command);
    if (!end.started)
        say_why_not(command, end.error);
    return end;
}
