#include "os/settings.h"

#include "os/env.h"
#include "os/path.h"

const char *folder_for_user_settings(void) {
    if (!env_get("APPDATA"))
        return NULL;
    return path_absolute(env_get("APPDATA"));
}

const char *folder_for_site_settings(void) {
    return path_absolute(text_or(env_get("PROGRAMDATA"), "C:/ProgramData"));
}
