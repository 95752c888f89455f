// Facts about this computer.
#pragma once

const char *machine_host_name(void);
// As Linux spells it: "x86_64" or "aarch64".
const char *machine_cpu(void);
// Readies the heap for a process that allocates much and then ends, where the system allows it.
void machine_expect_heavy_allocation(void);

// Where the system keeps programs' settings.

// This user's folder, or NULL when there is none: $XDG_CONFIG_HOME or ~/.config, and %APPDATA% on
// Windows.
const char *folder_for_user_settings(void);
// The folder for all users: /etc, and %PROGRAMDATA% on Windows.
const char *folder_for_site_settings(void);
