#include "cli/exec_start.h"

#include "cli/output.h"
#include "os/path.h"

static void say_why_not(Strings command, OsError error) {
    const char *program = command.items[0];
    const char *fix = "";
    if (strpbrk(program, "= ") && !path_exists(program))
        fix = "; no shell reads it, so write `env NAME=VALUE COMMAND` or `sh -c 'SCRIPT'`";
    output_message(text_format("error: cannot run %s: %s%s", program, error.text, fix));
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
