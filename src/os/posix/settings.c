#include "os/settings.h"

#include "os/env.h"
#include "os/path.h"

const char *folder_for_user_settings(void) {
    // The XDG specification has a relative path in its variables ignored.
    const char *chosen = env_get("XDG_CONFIG_HOME");
    if (chosen && path_is_absolute(chosen))
        return chosen;
    if (env_get("HOME"))
        return path_join(env_get("HOME"), ".config");
    return NULL;
}

const char *folder_for_site_settings(void) {
    return "/etc";
}
