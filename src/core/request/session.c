#include "core/request/session.h"

bool session_is_sound(const Session *session) {
    return diag_status(&session->diags) <= STATUS_UNSERVED;
}

bool session_met_bad_input(const Session *session) {
    return diag_status(&session->diags) == STATUS_INPUT;
}

Steps session_steps(const Options *options) {
    if (options->command != COMMAND_EXEC)
        return (Steps){0};
    return command_line_read(options->operands, command_start_folder()).steps;
}
