// Lists the processes of the command's job at intervals, and reads the parameters of each from its
// memory. Nothing tells when a program starts, so the brief ones may be missed.
#include "os/windows/spawn.h"

#include "base/arena.h"
#include "base/map.h"

#include <winternl.h>

enum { LOOK_INTERVAL_MS = 25, MOST_LISTED_PROCESSES = 4096, LONGEST_PROGRAM_PATH = 32768 };
enum { LARGEST_ENVIRONMENT = 16 << 20 };
// Offsets in the parameters of a 64-bit process. winternl.h leaves these fields unnamed.
enum { FOLDER_OFFSET = 0x38, ENVIRONMENT_OFFSET = 0x80, ENVIRONMENT_SIZE_OFFSET = 0x3f0 };

typedef NTSTATUS(NTAPI *QueryProcess)(HANDLE, PROCESSINFOCLASS, void *, ULONG, ULONG *);

static bool read_remote(HANDLE process, const void *address, void *out, size_t size) {
    return ReadProcessMemory(process, address, out, size, NULL);
}

// The text ends with two NULs. It is empty when it cannot be read.
static const wchar_t *read_remote_text(HANDLE process, const void *address, size_t size) {
    wchar_t *text = arena_array(size / sizeof *text + 2, sizeof *text);
    return read_remote(process, address, text, size) ? text : L"";
}

static const wchar_t *read_remote_string(HANDLE process, const void *address) {
    UNICODE_STRING string;
    if (!read_remote(process, address, &string, sizeof string))
        return L"";
    return read_remote_text(process, string.Buffer, string.Length);
}

static const char *parameters_address(HANDLE process) {
    FARPROC symbol = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "NtQueryInformationProcess");
    QueryProcess query = (QueryProcess)(void (*)(void))symbol;
    PROCESS_BASIC_INFORMATION basics;
    PEB block;
    if (!query || query(process, ProcessBasicInformation, &basics, sizeof basics, NULL) != 0 ||
        !read_remote(process, basics.PebBaseAddress, &block, sizeof block))
        return NULL;
    return (const char *)block.ProcessParameters;
}

static Strings read_remote_environment(HANDLE process, const char *parameters) {
    Strings variables = {0};
    const void *address = NULL;
    size_t size = 0;
    read_remote(process, parameters + ENVIRONMENT_OFFSET, &address, sizeof address);
    read_remote(process, parameters + ENVIRONMENT_SIZE_OFFSET, &size, sizeof size);
    const wchar_t *next = read_remote_text(process, address, size_min(size, LARGEST_ENVIRONMENT));
    for (; *next; next += wcslen(next) + 1)
        VEC_PUSH(variables, narrow_text(next));
    return variables;
}

// Returns false for a process that is not wanted, or that cannot be read yet.
static bool describe_if_wanted(HANDLE process, const Observer *observer, Descendant *described) {
    wchar_t path[LONGEST_PROGRAM_PATH];
    DWORD size = LONGEST_PROGRAM_PATH;
    if (!QueryFullProcessImageNameW(process, 0, path, &size))
        return false;
    described->program = narrow_path(path);
    described->name = path_name(described->program);
    const char *parameters = observer->wants(described->name) ? parameters_address(process) : NULL;
    if (!parameters)
        return false;
    const wchar_t *line = read_remote_string(
        process, parameters + offsetof(RTL_USER_PROCESS_PARAMETERS, CommandLine));
    described->words = command_line_words(line);
    described->folder = narrow_path(read_remote_string(process, parameters + FOLDER_OFFSET));
    described->environment = read_remote_environment(process, parameters);
    return *line && *described->folder;
}

// Windows soon gives an id to another process, so the time of its start is part of the key.
static const char *process_key(HANDLE process, DWORD id) {
    FILETIME created = {0};
    FILETIME unused;
    GetProcessTimes(process, &created, &unused, &unused, &unused);
    return text_format("%lu %lu", id, created.dwLowDateTime);
}

// Returns false when the observer wants the command stopped.
static bool look_at_job(HANDLE job, Observer *observer, Map *handed_over) {
    Arena *outer = arena_current();
    Arena *scratch = arena_mark();
    JOBOBJECT_BASIC_PROCESS_ID_LIST *list;
    DWORD size = sizeof *list + MOST_LISTED_PROCESSES * sizeof(ULONG_PTR);
    list = arena_alloc(size);
    if (QueryInformationJobObject(job, JobObjectBasicProcessIdList, list, size, NULL))
        observer->could_observe = true;
    const ULONG_PTR *ids = list->ProcessIdList;
    bool goes_on = true;
    for (DWORD i = 0; goes_on && i < list->NumberOfProcessIdsInList; i++) {
        HANDLE process =
            OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, (DWORD)ids[i]);
        if (!process)
            continue;
        const char *key = process_key(process, (DWORD)ids[i]);
        Descendant described = {0};
        if (!map_get(handed_over, key) && describe_if_wanted(process, observer, &described)) {
            arena_use(outer);
            map_set(handed_over, text_copy(key), handed_over);
            arena_use(scratch);
            goes_on = observer->observe(observer->context, &described);
        }
        CloseHandle(process);
    }
    arena_release(scratch);
    return goes_on;
}

void descendants_observe(const Spawned *command, Observer *observer) {
    Map handed_over = {0};
    do {
        if (!look_at_job(command->job, observer, &handed_over)) {
            TerminateJobObject(command->job, EXIT_FAILURE);
            return;
        }
    } while (WaitForSingleObject(command->process, LOOK_INTERVAL_MS) == WAIT_TIMEOUT);
}
