#include "cli/output.h"

#include "os/child.h"
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum { PROGRESS_DELAY_MS = 300, PROGRESS_INTERVAL_MS = 100, PROGRESS_PATH_SIZE = 50 };

static const int WRITE_SIGNALS[] = {SIGPIPE, SIGXFSZ};
static void (*inherited[COUNT_OF(WRITE_SIGNALS)])(int);

void output_prepare(void) {
    for (size_t i = 0; i < COUNT_OF(WRITE_SIGNALS); i++)
        inherited[i] = signal(WRITE_SIGNALS[i], SIG_IGN);
    // A closed standard stream would be reused for the next pipe or file that is opened.
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

void output_restore_signals(void) {
    for (size_t i = 0; i < COUNT_OF(WRITE_SIGNALS); i++)
        signal(WRITE_SIGNALS[i], inherited[i]);
}

static bool is_terminal(int fd) {
    return !text_equal(env_get("TERM"), "dumb") && isatty(fd);
}

static bool wants_colour(int fd) {
    return !env_get("NO_COLOR") && is_terminal(fd);
}

static bool goes_to_file(const Options *options) {
    return options->output && !text_equal(options->output, "-");
}

static void print_error(const char *text) {
    fd_write_all(STDERR_FILENO, text, strlen(text));
}

Page output_page(const Options *options) {
    return (Page){.colour = !goes_to_file(options) && wants_colour(STDOUT_FILENO)};
}

Status output_diagnostics(const Options *options, const Diagnostics *diags) {
    Page page = {.colour = diags->count && wants_colour(STDERR_FILENO)};
    page_diagnostics(&page, diags, "gpuarch: ", options->quiet ? SEVERITY_WARNING : SEVERITY_NOTE);
    print_error(buffer_text(&page.text));
    return diag_status(diags);
}

Status output_result(const Options *options, const Buffer *result) {
    bool to_file = goes_to_file(options);
    if (to_file ? file_replace(options->output, result, FILE_DURABLE)
                : fd_write_all(STDOUT_FILENO, result->data, result->size))
        return STATUS_OK;
    int cause = errno;
    bool is_bad_path = cause == ENOENT || cause == EISDIR || cause == ENOTDIR;
    Diagnostics diags = {0};
    diag_error(&diags, is_bad_path ? STATUS_INPUT : STATUS_MACHINE, "write-failed",
               "cannot write %s: %s", to_file ? options->output : "to standard output",
               strerror(cause))
        ->fix = is_bad_path ? "give -o a file in a folder that exists" : NULL;
    return output_diagnostics(options, &diags);
}

Status output_report(const Options *options, const Buffer *report, const Diagnostics *diags) {
    Status written = output_result(options, report);
    if (goes_to_file(options))
        output_diagnostics(options, diags);
    return written ? written : diag_status(diags);
}

void output_message(const char *text) {
    print_error(text_format("gpuarch: %s\n", text_printable(text)));
}

bool output_wants_json(const Options *options, Diagnostics *diags) {
    if (options->format && !text_is_among(options->format, "text json"))
        options_reject(diags,
                       text_format("`gpuarch %s` has no format '%s'",
                                   command_name(options->command), text_excerpt(options->format)),
                       "use text or json");
    return text_equal(options->format, "json");
}

void output_progress(size_t done, const char *current) {
    static int64_t due;
    static bool shown;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    int64_t now = (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
    if (!due)
        due = is_terminal(STDERR_FILENO) ? now + PROGRESS_DELAY_MS : INT64_MAX;
    if (!current) {
        print_error(shown ? "\r\033[K" : "");
    } else if (now >= due) {
        size_t size = strlen(current),
               skipped = size > PROGRESS_PATH_SIZE ? size - PROGRESS_PATH_SIZE : 0;
        print_error(text_format("\r\033[Kchecking file %zu: %s%s", done, skipped ? "..." : "",
                                text_printable(current + skipped)));
        due = now + PROGRESS_INTERVAL_MS;
        shown = true;
    }
}

int output_become(Strings command) {
    int cause = command_exec(command);
    output_message(text_format("error: cannot run %s: %s", command.items[0], strerror(cause)));
    return cause == ENOENT ? 127 : 126;
}
