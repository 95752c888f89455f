#include "os/env.h"

#include "base/arena.h"
#include "base/map.h"
#include "os/windows/win32.h"

// Callers keep a value beyond their arena, as they may with getenv(). Each value is stored once.
static const char *lasting_copy(const char *value) {
    static Map copies;
    char *copy = map_get(&copies, value);
    if (!copy) {
        Arena *before = arena_use(arena_lasting());
        copy = text_copy(value);
        map_set(&copies, copy, copy);
        arena_use(before);
    }
    return copy;
}

const char *env_get_exact(const char *name) {
    const wchar_t *wide_name = wide_text(name);
    DWORD count = GetEnvironmentVariableW(wide_name, NULL, 0);
    if (count == 0)
        return NULL;
    wchar_t *value = arena_array(count, sizeof *value);
    GetEnvironmentVariableW(wide_name, value, count);
    return lasting_copy(narrow_text(value));
}

void env_set(const char *name, const char *value) {
    SetEnvironmentVariableW(wide_text(name), wide_text(value));
}

void env_unset(const char *name) {
    SetEnvironmentVariableW(wide_text(name), NULL);
}

Strings env_all(void) {
    Strings all = {0};
    wchar_t *block = GetEnvironmentStringsW();
    if (!block)
        return all;
    // The entries that start with "=" are cmd's record of each drive's current folder.
    for (const wchar_t *entry = block; *entry; entry += wcslen(entry) + 1)
        if (*entry != L'=')
            VEC_PUSH(all, narrow_text(entry));
    FreeEnvironmentStringsW(block);
    return all;
}

const char *env_list_separator(void) {
    return ";";
}
