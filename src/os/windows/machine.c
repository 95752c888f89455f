#include "os/machine.h"
#include "os/env.h"
#include "os/path.h"
#include "os/windows/win32.h"

enum { LONGEST_HOST_NAME = 256 };

const char *machine_host_name(void) {
    wchar_t name[LONGEST_HOST_NAME];
    DWORD size = LONGEST_HOST_NAME;
    if (!GetComputerNameExW(ComputerNameDnsHostname, name, &size))
        return "";
    return narrow_text(name);
}

// A program that runs under emulation is told x86_64, and those are the DLLs that it can load.
const char *machine_cpu(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    if (system.wProcessorArchitecture == PROCESSOR_ARCHITECTURE_ARM64)
        return "aarch64";
    return "x86_64";
}

// A DLL allocates through its own runtime, which cannot be tuned from here.
void machine_expect_heavy_allocation(void) {}

const char *folder_for_user_settings(void) {
    return env_get("APPDATA") ? path_absolute(env_get("APPDATA")) : NULL;
}

const char *folder_for_site_settings(void) {
    return path_absolute(text_or(env_get("PROGRAMDATA"), "C:/ProgramData"));
}
