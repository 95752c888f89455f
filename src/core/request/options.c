#include "core/request/options.h"

static const char *const COMMAND_NAMES[COMMAND_COUNT] = {"flags",  "explain", "check", "import",
                                                         "doctor", "exec",    "slim"};

const char *command_name(Command command) {
    return COMMAND_NAMES[command];
}

void options_reject(Diagnostics *diags, const char *message, const char *fix) {
    diag_add(diags, "usage", "%s", message)->fix = fix;
}

bool options_set_policy(const Options *options, const char *key) {
    FOR_EACH (setting, options->policy)
        if (text_equal(setting->key, key))
            return true;
    return false;
}

Strings options_split_at_commas(Strings values) {
    return text_words(strings_join(values, ","), ",");
}

bool can_go_on(const Diagnostics *diags) {
    return diag_status(diags) <= STATUS_UNSERVED;
}

bool has_bad_input(const Diagnostics *diags) {
    return diag_status(diags) == STATUS_INPUT;
}
