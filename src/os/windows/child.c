#include "os/native.h"
#include "os/windows/spawn.h"

#include <fcntl.h>
#include <io.h>

enum { PIPE_SIZE = 1 << 20, PIPE_BLOCK_SIZE = 16 << 10, PAUSE_MS = 5, LONGEST_KILL_MS = 1000 };
enum { OUTPUT_DESCRIPTOR = 1 };

typedef struct {
    Spawned spawned; // zeroed when the slot is free
    HANDLE output;
} Slot;

typedef struct {
    HANDLE read_end;
    HANDLE write_end;
} Pipe;

static Slot slots[MOST_CHILDREN_AT_ONCE];
static UINT earlier_error_mode;

// Children inherit this mode, so one that crashes or lacks a DLL opens no dialogue and just ends.
// Their job objects end them when this process ends.
void native_children_begin(void) {
    earlier_error_mode = SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
}

void native_children_end(void) {
    SetErrorMode(earlier_error_mode);
}

size_t native_processor_count(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors;
}

static bool open_pipe(Pipe *ends) {
    return CreatePipe(&ends->read_end, &ends->write_end, NULL, PIPE_SIZE) || fail_with_last_error();
}

static HANDLE inheritable(HANDLE handle) {
    SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return handle;
}

static void close_if_open(HANDLE handle) {
    if (handle)
        CloseHandle(handle);
}

static bool spawn_with_pipes(const Child *child, Pipe input, Pipe output, Spawned *spawned) {
    File *null = file_open_with("NUL", GENERIC_WRITE, OPEN_EXISTING, 0);
    if (!null)
        return false;
    Streams streams = {inheritable(input.read_end), inheritable(output.write_end),
                       output.write_end};
    if (child->request.size)
        streams.error = inheritable(null->handle);
    OsError ignored;
    bool started = spawn(child->command, child->environment, streams,
                         JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION, spawned, &ignored);
    file_close(null);
    return started;
}

bool native_child_start(size_t slot, const Child *child) {
    Pipe input = {0};
    Pipe output = {0};
    bool started = open_pipe(&input) && open_pipe(&output) &&
                   spawn_with_pipes(child, input, output, &slots[slot].spawned);
    close_if_open(input.read_end);
    close_if_open(output.write_end);
    if (started) {
        // The child reads its whole request before it does anything that could hang.
        file_write(&(File){.handle = input.write_end}, child->request.data, child->request.size);
        slots[slot].output = output.read_end;
    } else {
        close_if_open(output.read_end);
    }
    close_if_open(input.write_end);
    return started;
}

// A read from a pipe would wait, so only what is known to be there is asked for.
static void collect_output(HANDLE pipe, Child *child) {
    Buffer *output = &child->output;
    char block[PIPE_BLOCK_SIZE];
    while (output->size <= child_output_limit(child)) {
        DWORD size = 0;
        if (!PeekNamedPipe(pipe, NULL, 0, NULL, &size, NULL) || size == 0)
            return;
        if (!ReadFile(pipe, block, (DWORD)size_min(size, sizeof block), &size, NULL))
            return;
        buffer_add_bytes(output, block, size);
    }
}

bool native_child_poll(size_t slot, Child *child) {
    HANDLE process = slots[slot].spawned.process;
    bool has_ended = WaitForSingleObject(process, 0) == WAIT_OBJECT_0;
    collect_output(slots[slot].output, child);
    if (!has_ended)
        return false;
    DWORD status = 0;
    GetExitCodeProcess(process, &status);
    child->code = (int)status;
    child->end = CHILD_EXITED;
    if (status_is_crash(status))
        child->end = CHILD_CRASHED;
    return true;
}

void native_child_finish(size_t slot) {
    Spawned *spawned = &slots[slot].spawned;
    TerminateJobObject(spawned->job, EXIT_FAILURE);
    // A process stuck inside a driver can outlast its termination, so even this wait has an end.
    WaitForSingleObject(spawned->process, LONGEST_KILL_MS);
    spawned_close(spawned);
    CloseHandle(slots[slot].output);
}

// A pipe cannot be waited for, so the pause is short.
void native_children_wait(void) {
    HANDLE processes[MOST_CHILDREN_AT_ONCE];
    DWORD count = 0;
    for (size_t slot = 0; slot < MOST_CHILDREN_AT_ONCE; slot++)
        if (slots[slot].spawned.process)
            processes[count++] = slots[slot].spawned.process;
    WaitForMultipleObjects(count, processes, FALSE, PAUSE_MS);
}

const char *native_crash_text(int code) {
    switch ((DWORD)code) {
    case STATUS_ACCESS_VIOLATION:
        return "access violation";
    case STATUS_STACK_OVERFLOW:
        return "stack overflow";
    case STATUS_DLL_NOT_FOUND:
        return "a DLL that it needs is missing";
    default:
        return text_format("exception 0x%08x", (unsigned)code);
    }
}

// A library prints through the C runtime that it shares with us, or through one of its own.
File *native_take_standard_output(void) {
    HANDLE self = GetCurrentProcess();
    HANDLE taken = INVALID_HANDLE_VALUE;
    if (!DuplicateHandle(self, GetStdHandle(STD_OUTPUT_HANDLE), self, &taken, 0, FALSE,
                         DUPLICATE_SAME_ACCESS))
        return NULL;
    _dup2(_open("NUL", _O_WRONLY), OUTPUT_DESCRIPTOR);
    SetStdHandle(STD_OUTPUT_HANDLE, GetStdHandle(STD_ERROR_HANDLE));
    return file_from_handle(taken);
}

_Noreturn void native_exit_now(int status) {
    TerminateProcess(GetCurrentProcess(), (UINT)status);
    _Exit(status);
}
