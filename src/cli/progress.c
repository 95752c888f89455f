#include "cli/progress.h"

#include "cli/output.h"
#include "os/handle.h"
#include "os/process.h"

#define ERASE_LINE "\r\033[K"

enum { DELAY_MS = 300, INTERVAL_MS = 100, LONGEST_PATH = 50 };

static bool has_started;
static bool is_wanted;
static bool is_on_screen;
static int64_t next_update_ms;

static void print(const char *text) {
    file_write(file_standard_error(), text, strlen(text));
}

// A line that wrapped could not be erased.
static const char *end_of_path(const char *path) {
    size_t size = strlen(path);
    if (size <= LONGEST_PATH)
        return text_printable(path);
    return text_format("...%s", text_printable(path + size - LONGEST_PATH));
}

void progress_show(const char *activity, size_t file_number, const char *path) {
    if (!has_started) {
        has_started = true;
        is_wanted = output_is_terminal(file_standard_error());
        next_update_ms = clock_milliseconds() + DELAY_MS;
    }
    if (!is_wanted || clock_milliseconds() < next_update_ms)
        return;
    print(text_format(ERASE_LINE "%s file %zu: %s", activity, file_number, end_of_path(path)));
    is_on_screen = true;
    next_update_ms = clock_milliseconds() + INTERVAL_MS;
}

void progress_clear(void) {
    if (is_on_screen)
        print(ERASE_LINE);
    is_on_screen = false;
}
