#include "os/process.h"

#include "base/arena.h"
#include "os/windows/spawn.h"

enum { LONGEST_PATH = 32768 };

SystemKind system_kind(void) {
    return SYSTEM_WINDOWS;
}

int64_t clock_milliseconds(void) {
    return (int64_t)GetTickCount64();
}

// main() is given its arguments in a code page that may lack their characters.
Strings process_arguments(int argc, char **argv) {
    (void)argc;
    (void)argv;
    return process_own_arguments();
}

Strings process_own_arguments(void) {
    Strings all = command_line_words(GetCommandLineW());
    Strings words = {0};
    for (size_t i = 1; i < all.count; i++)
        VEC_PUSH(words, all.items[i]);
    return words;
}

// Here a write that fails is only an error, and a closed stream's handle is not reused for it.
void process_prepare(void) {}

const char *process_own_path(void) {
    wchar_t path[LONGEST_PATH] = L"";
    GetModuleFileNameW(NULL, path, LONGEST_PATH);
    return narrow_path(path);
}

Strings process_own_command(void) {
    Strings command = {0};
    VEC_PUSH(command, process_own_path());
    return command;
}

// The console sends Ctrl+C and Ctrl+Break to the command too, and the command decides what follows.
static BOOL WINAPI outlast_interruption(DWORD event) {
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

static HANDLE own_stream(DWORD which) {
    HANDLE handle = GetStdHandle(which);
    SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return handle;
}

CommandEnd command_run_observed(Strings command, Observer *observer) {
    Streams streams = {own_stream(STD_INPUT_HANDLE), own_stream(STD_OUTPUT_HANDLE),
                       own_stream(STD_ERROR_HANDLE)};
    Spawned spawned;
    CommandEnd end = {0};
    if (!spawn(command, (Strings){0}, streams, JOB_OBJECT_LIMIT_BREAKAWAY_OK, &spawned,
               &end.error)) {
        end.status = command_failure_status(end.error);
        return end;
    }
    SetConsoleCtrlHandler(outlast_interruption, TRUE);
    if (observer)
        descendants_observe(&spawned, observer);
    WaitForSingleObject(spawned.process, INFINITE);
    SetConsoleCtrlHandler(outlast_interruption, FALSE);
    DWORD status = 0;
    GetExitCodeProcess(spawned.process, &status);
    // What the command leaves running, such as the server of a compiler cache, lives on.
    spawned_set_limits(&spawned, JOB_OBJECT_LIMIT_BREAKAWAY_OK);
    spawned_close(&spawned);
    return (CommandEnd){.started = true, .status = (int)status};
}

// A process cannot be replaced here, so this one waits for the command and takes its status.
OsError command_become(Strings command) {
    CommandEnd end = command_run(command);
    if (end.started)
        exit(end.status);
    return end.error;
}

// There are no signals: the status itself tells of a crash or of Ctrl+C.
int process_end_like(CommandEnd end) {
    return end.status;
}
