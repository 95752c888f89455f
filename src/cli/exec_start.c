#include "cli/exec_start.h"

#include "cli/output.h"

static void say_why_not(Strings command, OsError error) {
    output_message(text_format("error: cannot run %s: %s", command.items[0], error.text));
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
