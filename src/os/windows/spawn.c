#include "os/windows/spawn.h"

#include <errno.h>
#include <shellapi.h>

// cmd acts on these even between quotes, and no escape works in every place.
#define UNSAFE_IN_BATCH "%\"\r\n"
// These need no quotes in the argument of a batch file.
#define PLAIN_IN_BATCH "#$*+-./:?@\\_"

static const DWORD SEVERITY_AND_FACILITY = 0xffff0000;
static const DWORD SYSTEM_EXCEPTION = 0xc0000000;

// A program splits its own command line. By the C runtime's rules, backslashes are special only
// before a quote, where each pair stands for one.
static void add_program_word(Buffer *line, const char *word) {
    if (*word && !strpbrk(word, BLANKS "\v\"")) {
        buffer_add(line, word);
        return;
    }
    buffer_add_char(line, '"');
    while (*word) {
        size_t backslashes = strspn(word, "\\");
        char next = word[backslashes];
        buffer_add_bytes(line, word, backslashes);
        if (next == '"' || next == '\0')
            buffer_add_bytes(line, word, backslashes);
        if (next == '\0')
            break;
        if (next == '"')
            buffer_add_char(line, '\\');
        buffer_add_char(line, next);
        word += backslashes + 1;
    }
    buffer_add_char(line, '"');
}

static bool needs_quotes_in_batch(const char *word) {
    for (const char *c = word; *c; c++)
        if (!is_alphanumeric(*c) && !is_one_of(*c, PLAIN_IN_BATCH))
            return true;
    return !*word;
}

static void add_batch_word(Buffer *line, const char *word) {
    if (!needs_quotes_in_batch(word)) {
        buffer_add(line, word);
        return;
    }
    // The batch file may hand the word to a program, for which a backslash would escape the quote.
    const char *last_backslashes = word + strlen(word);
    while (last_backslashes > word && last_backslashes[-1] == '\\')
        last_backslashes--;
    buffer_printf(line, "\"%s%s\"", word, last_backslashes);
}

static const char *join_words(Strings words, void (*add_word)(Buffer *line, const char *word)) {
    Buffer line = {0};
    FOR_EACH (word, words) {
        if (line.size)
            buffer_add_char(&line, ' ');
        add_word(&line, *word);
    }
    return buffer_text(&line);
}

typedef struct {
    const char *program;
    const char *line;
} Invocation;

static const char *command_interpreter(void) {
    wchar_t folder[MAX_PATH] = L"";
    GetSystemDirectoryW(folder, MAX_PATH);
    return path_join(narrow_path(folder), "cmd.exe");
}

static bool prepare_batch_file(Strings words, Invocation *invocation, OsError *error) {
    FOR_EACH (word, words) {
        if (!strpbrk(*word, UNSAFE_IN_BATCH))
            continue;
        errno = EINVAL;
        const char *text =
            text_format("a batch file cannot safely be given '%s', since cmd acts on "
                        "%%, \" and line ends; put it in the file or in a variable",
                        text_excerpt(*word));
        *error = (OsError){OS_ERROR_OTHER, text};
        return false;
    }
    invocation->program = command_interpreter();
    invocation->line =
        text_format("cmd.exe /d /v:off /s /c \"%s\"", join_words(words, add_batch_word));
    return true;
}

// The program is looked up here, since the system would try the current folder before PATH.
static bool prepare(Strings command, Invocation *invocation, OsError *error) {
    const char *program = path_find_program(command.items[0]);
    if (!program) {
        errno = ENOENT;
        if (path_has_folder(command.items[0]) && path_exists(command.items[0]))
            errno = ENOEXEC;
        *error = os_error();
        return false;
    }
    Strings words = {0};
    strings_add_all(&words, command);
    words.items[0] = with_backslashes(program);
    if (text_ends_nocase(program, ".bat") || text_ends_nocase(program, ".cmd"))
        return prepare_batch_file(words, invocation, error);
    *invocation = (Invocation){program, join_words(words, add_program_word)};
    return true;
}

void spawned_set_limits(const Spawned *spawned, DWORD limits) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION settings = {0};
    settings.BasicLimitInformation.LimitFlags = limits;
    SetInformationJobObject(spawned->job, JobObjectExtendedLimitInformation, &settings,
                            sizeof settings);
}

// Each variable ends with a NUL, and so does the block. NULL stands for this process's variables.
static void *environment_block(Strings environment) {
    if (!environment.count)
        return NULL;
    Buffer block = {0};
    VEC_PUSH(environment, "");
    FOR_EACH (variable, environment) {
        const wchar_t *wide = wide_text(*variable);
        buffer_add_bytes(&block, wide, (wcslen(wide) + 1) * sizeof *wide);
    }
    return block.data;
}

bool spawn(Strings command, Strings environment, Streams streams, DWORD limits, Spawned *spawned,
           OsError *error) {
    Invocation invocation;
    if (!prepare(command, &invocation, error))
        return false;
    STARTUPINFOW startup = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES};
    startup.hStdInput = streams.input;
    startup.hStdOutput = streams.output;
    startup.hStdError = streams.error;
    PROCESS_INFORMATION started;
    // It starts suspended, so that nothing which it starts can escape the job.
    if (!CreateProcessW(wide_path(invocation.program), wide_text(invocation.line), NULL, NULL, TRUE,
                        CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT,
                        environment_block(environment), NULL, &startup, &started)) {
        fail_with_last_error();
        *error = os_error();
        return false;
    }
    *spawned = (Spawned){started.hProcess, CreateJobObjectW(NULL, NULL)};
    spawned_set_limits(spawned, limits | JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE);
    AssignProcessToJobObject(spawned->job, spawned->process);
    ResumeThread(started.hThread);
    CloseHandle(started.hThread);
    return true;
}

void spawned_close(Spawned *spawned) {
    CloseHandle(spawned->job);
    CloseHandle(spawned->process);
    *spawned = (Spawned){0};
}

bool status_is_crash(DWORD status) {
    return (status & SEVERITY_AND_FACILITY) == SYSTEM_EXCEPTION;
}

Strings command_line_words(const wchar_t *line) {
    Strings words = {0};
    int count = 0;
    wchar_t **wide = CommandLineToArgvW(line, &count);
    for (int i = 0; wide && i < count; i++)
        VEC_PUSH(words, narrow_text(wide[i]));
    LocalFree(wide);
    return words;
}
