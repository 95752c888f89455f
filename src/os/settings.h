// Where the system keeps programs' settings.
#pragma once

// This user's folder, or NULL when there is none: $XDG_CONFIG_HOME or ~/.config, and %APPDATA% on
// Windows.
const char *folder_for_user_settings(void);
// The folder for all users: /etc, and %PROGRAMDATA% on Windows.
const char *folder_for_site_settings(void);
