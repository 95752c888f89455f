#include "commands/import/unused_lines.h"

#include "commands/import/gpu_signs.h"
#include "commands/import/import.h"
#include "core/inventory/source.h"

enum { MOST_REPORTED_LINES = 20 };

// Output that people bring and that cannot say which GPUs there are.
static const struct {
    const char *marker;
    const char *hint;
} NEAR_MISSES[] = {
    {"JOBID", "this lists jobs, not nodes"},
    {"NODELIST", "this sinfo output has no GRES column"},
    {"\"compute_cap\" is not a valid field",
     "this driver is too old for that field, so leave compute_cap out of the query"},
    {"NVIDIA-SMI has failed", "nvidia-smi could not reach a driver"},
    {"kind: Pod", "this is a Pod, not a Node"},
    {"\"kind\": \"Pod\"", "this is a Pod, not a Node"},
    {"STATUS   ROLES", "this kubectl table has no labels"},
};

static void look_for_hint(Books *books, const Input *input, size_t index) {
    for (size_t i = 0; i < COUNT_OF(NEAR_MISSES) && !books->hint; i++) {
        if (strstr(input->lines[index].text, NEAR_MISSES[i].marker)) {
            books->hint = NEAR_MISSES[i].hint;
            books->hint_place = input_place(input, index);
        }
    }
}

// A row such as "gpu02,V100,ops@site,35%" has all the marks of a prompt, but is none.
static bool is_command(const char *text) {
    return pasted_is_command(text) && strcspn(text, ",;|\t") >= strcspn(text, " ");
}

static bool has_word(const char *text) {
    while (*text && !is_alphanumeric(*text))
        text++;
    return *text != '\0';
}

void books_enter(Books *books, const Input *input) {
    for (size_t i = 0; i < input->count; i++) {
        const char *text = input_text(input, i);
        if (input->lines[i].used) {
            books->has_used_line = true;
            continue;
        }
        if (!has_word(text) || line_is_comment(text) || is_command(text))
            continue;
        books->has_content = true;
        if (!books->has_used_line)
            look_for_hint(books, input, i);
        // Where the host is known, its failure makes it an unresolved node.
        bool is_failure = !input->remote && text_is_failed_query(text);
        if (!is_failure && !text_shows_gpu(text)) {
            books->idle_count++;
            continue;
        }
        books->unread_count++;
        if (books->unread.count < MOST_REPORTED_LINES)
            VEC_PUSH(books->unread,
                     (UnreadLine){input_place(input, i), text_excerpt(text), is_failure});
    }
}

static void report_nothing_recognised(const Books *books, Survey *survey, const char *input_name) {
    const char *place = input_name;
    const char *message = "cannot read it: it is in no format that lists GPUs";
    if (books->hint) {
        place = books->hint_place;
        message = text_format("cannot read it: %s", books->hint);
    } else if (books->unread.count && !books->unread.items[0].is_failure) {
        place = books->unread.items[0].place;
        message =
            text_format("%s, though it speaks of one: '%s'", message, books->unread.items[0].text);
    }
    diag_bad_input(survey->diags, place, message,
                   COMMANDS_TO_RUN "; or write a CSV with the columns host,gpu");
}

static Diagnostic *report_line(Survey *survey, const UnreadLine *line) {
    const char *what = "this line speaks of a GPU, but was not imported";
    if (line->is_failure)
        what = "a machine did not list its GPUs, so they are missing";
    Diagnostic *error = diag_add(survey->diags, "unread-line", "%s: %s", what, line->text);
    error->place = line->place;
    return error;
}

void books_close(const Books *books, Survey *survey, const char *input_name) {
    if (books->has_content && !books->has_used_line && survey->nodes.count == books->nodes_before) {
        report_nothing_recognised(books, survey, input_name);
        return;
    }
    for (size_t i = 0; i < books->unread.count; i++) {
        if (survey->unread_lines + i >= MOST_REPORTED_LINES)
            break;
        Diagnostic *error = report_line(survey, &books->unread.items[i]);
        if (survey->unread_lines + i == 0)
            error->fix = "if the fleet has that GPU, add it as a line of its own, such as "
                         "gpu01,A100; then delete this line, or start it with '# '";
    }
    survey->unread_lines += books->unread_count;
    survey->idle_lines += books->idle_count;
}

void books_summarise(Survey *survey) {
    if (survey->unread_lines > MOST_REPORTED_LINES)
        diag_add(survey->diags, "unread-line", "and %s like these",
                 text_counted(survey->unread_lines - MOST_REPORTED_LINES, "more line"));
    if (survey->idle_lines)
        diag_add(survey->diags, "idle-lines", "passed over %s in which no GPU is named",
                 text_counted(survey->idle_lines, "line"));
}
