#include "os/progress.h"

#include "os/env.h"
#include "os/handle.h"
#include "os/process.h"

#define TERMINAL_ERASE_LINE "\r\033[K"

enum { PROGRESS_DELAY_MS = 300, PROGRESS_INTERVAL_MS = 100, PROGRESS_LONGEST_PATH = 50 };

static struct {
    bool has_started;
    bool is_wanted;
    bool is_on_screen;
    int64_t next_update_ms;
} progress_line;

static void replace_progress_line(const char *text) {
    const char *line = text_format(TERMINAL_ERASE_LINE "%s", text);
    file_write(file_standard_error(), line, strlen(line));
    progress_line.is_on_screen = *text != '\0';
}

// A line that wrapped could not be erased.
static const char *path_for_progress(const char *path) {
    size_t size = strlen(path);
    if (size <= PROGRESS_LONGEST_PATH)
        return text_printable(path);
    return text_format("...%s", text_printable(path + size - PROGRESS_LONGEST_PATH));
}

void progress_line_show(const char *activity, size_t file_number, const char *path) {
    if (!progress_line.has_started) {
        progress_line.has_started = true;
        progress_line.is_wanted =
            file_is_terminal(file_standard_error()) && !text_equal(env_get("TERM"), "dumb");
        progress_line.next_update_ms = clock_milliseconds() + PROGRESS_DELAY_MS;
    }
    if (!progress_line.is_wanted || clock_milliseconds() < progress_line.next_update_ms)
        return;
    replace_progress_line(
        text_format("%s file %zu: %s", activity, file_number, path_for_progress(path)));
    progress_line.next_update_ms = clock_milliseconds() + PROGRESS_INTERVAL_MS;
}

void progress_line_clear(void) {
    if (progress_line.is_on_screen)
        replace_progress_line("");
}
