#include "import/import.h"

#include "base/arena.h"
#include "import/blocks.h"
#include "import/kubernetes.h"
#include "inventory/pasted.h"

enum {
    LARGEST_TEXT_MEBIBYTES = 512,
    LARGEST_STREAM_MEBIBYTES = 4096,
    LONGEST_LINE_MEBIBYTES = 16,
    MEBIBYTE = 1024 * 1024,
    MOST_LINES = 5000000,
    FIRST_CAPACITY = 256,
};

// kubectl's JSON and YAML are read as they stream by, since a dump can be far larger than what it
// says about GPUs. The text between them is gathered, and read by blocks.
typedef struct {
    Source *source;
    Input text;
    size_t capacity; // of text.lines, which is on the heap
    size_t total_lines;
    size_t total_bytes;
    Buffer line;
    Books books;
} Reader;

static bool refuse(const Reader *reader, const char *message) {
    diag_bad_input(reader->text.survey->diags, reader->text.name, message,
                   "check that this is the right input; " COMMANDS_TO_RUN);
    return false;
}

// A mail or a forum quotes with "> ".
static const char *without_quote_marks(const char *line) {
    while (*line == '>' && (line[1] == ' ' || line[1] == '>' || !line[1]))
        line += 1 + (line[1] == ' ');
    return line;
}

static void add_line(Reader *reader, const char *text, size_t number) {
    Input *input = &reader->text;
    if (input->count == reader->capacity) {
        reader->capacity = size_max(reader->capacity * 2, FIRST_CAPACITY);
        input->lines = heap_resize(input->lines, reader->capacity * sizeof *input->lines);
    }
    input->lines[input->count++] = (Line){.text = text, .number = (uint32_t)number};
}

// Returns false after reporting that a limit is passed.
static bool gather_line(Reader *reader) {
    Buffer *line = &reader->line;
    size_t number = source_line_number(reader->source);
    buffer_clear(line);
    while (source_line_number(reader->source) == number && pasted_take_piece(reader->source, line))
        if (line->size > LONGEST_LINE_MEBIBYTES * MEBIBYTE)
            return refuse(reader, text_format("line %zu is longer than %d MiB, which is the limit",
                                              number, LONGEST_LINE_MEBIBYTES));
    reader->total_bytes += line->size;
    reader->total_lines++;
    if (reader->total_bytes > (size_t)LARGEST_TEXT_MEBIBYTES * MEBIBYTE)
        return refuse(reader, text_format("it is larger than %d MiB, which is the limit",
                                          LARGEST_TEXT_MEBIBYTES));
    if (reader->total_lines > MOST_LINES)
        return refuse(reader,
                      text_format("it has more than %d lines, which is the limit", MOST_LINES));
    add_line(reader, without_quote_marks(text_until(buffer_text(line), "\n")), number);
    return true;
}

static void read_gathered_text(Reader *reader) {
    blocks_read(&reader->text, &reader->books);
    reader->text.count = 0;
}

static bool has_line_starting(const char *text, const char *start) {
    return text_starts(text, start) || strstr(text, text_format("\n%s", start));
}

static bool read_all(Reader *reader) {
    Survey *survey = reader->text.survey;
    while (*source_peek(reader->source) && !survey_abandoned(survey)) {
        if (kubernetes_document_starts(source_peek(reader->source))) {
            read_gathered_text(reader);
            reader->books.has_used_line = true;
            if (!kubernetes_document_read(survey, reader->source))
                return false;
        } else if (!gather_line(reader)) {
            return false;
        }
    }
    if (source_failed(reader->source, survey->diags))
        return false;
    read_gathered_text(reader);
    return true;
}

void import_source(Survey *survey, Source *source) {
    const char *start = source_peek(source);
    if (has_line_starting(start, "groups:") || has_line_starting(start, "aliases:")) {
        diag_bad_input(survey->diags, source_name(source), "this is an inventory already",
                       "pass it with -i, to use its aliases");
        return;
    }
    if (strstr(start, "apiVersion") || strstr(start, "\"items\""))
        source_limit(source, LARGEST_STREAM_MEBIBYTES);
    else
        source_limit(source, LARGEST_TEXT_MEBIBYTES);
    Reader reader = {.source = source, .text = {.survey = survey, .name = source_name(source)}};
    reader.books.nodes_before = survey->nodes.count;
    size_t reported = survey->diags->count;
    if (read_all(&reader) && !survey_abandoned(survey)) {
        // A reader that refused a block has said more than the books could.
        if (survey->diags->count > reported)
            reader.books.has_used_line = true;
        books_close(&reader.books, survey, source_name(source));
    }
    free(reader.text.lines);
}

void import_finish(Survey *survey) {
    books_summarise(survey);
}
