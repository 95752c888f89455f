#include "commands/import/import.h"

#include "base/arena.h"
#include "commands/import/readers.h"
#include "commands/import/unused_lines.h"

enum {
    LARGEST_TEXT_MEBIBYTES = 512,
    LARGEST_STREAM_MEBIBYTES = 4096,
    LONGEST_LINE_MEBIBYTES = 16,
    BYTES_IN_A_MEBIBYTE = 1024 * 1024,
    MOST_INPUT_LINES = 5000000,
    FIRST_LINE_CAPACITY = 256,
};

// A job's GRES is what it asked for, and its user may look like a host. So the rows of squeue and
// sacct are kept from the other readers, and stay unused.
static size_t jobs_pass_over(Input *input, size_t first) {
    const char *heading = input_text(input, first);
    if (!text_starts_nocase(heading, "JOBID") || strpbrk(heading, DIGITS ",=:"))
        return first;
    size_t end = first + 1;
    while (is_digit(*input_text(input, end)) || text_is_made_of(input_text(input, end), "- "))
        end++;
    return end;
}

// A cell of HTML may look like a row of another format, so its tables stay unused as a whole.
static size_t html_pass_over(Input *input, size_t first) {
    if (!text_starts_nocase(input_text(input, first), "<table"))
        return first;
    size_t last = first;
    while (last + 1 < input->count && !text_find_nocase(input_text(input, last), "</table"))
        last++;
    return last + 1;
}

// What follows a command is no longer the output of the host in a heading above it.
static size_t command_pass_over(Input *input, size_t first) {
    if (!pasted_is_command(input->lines[first].text))
        return first;
    input_take_remote(input);
    return first + 1;
}

// The more distinctive formats come first.
static const BlockReader BLOCK_READERS[] = {
    remote_heading_read, smi_table_read,    jobs_pass_over,
    html_pass_over,      scontrol_read,     kubernetes_description_read,
    markup_table_read,   key_values_read,   cloud_setting_read,
    slurm_conf_read,     headed_table_read, bare_sinfo_read,
    condor_rows_read,    bare_rows_read,    command_pass_over,
};

// Returns the index of the next line to read.
static size_t read_block_at(Input *input, size_t first) {
    input->survey->view++;
    for (size_t i = 0; i < COUNT_OF(BLOCK_READERS); i++) {
        size_t end = BLOCK_READERS[i](input, first);
        if (end == first)
            continue;
        if (BLOCK_READERS[i] != key_values_read)
            key_values_end_report(input);
        return end;
    }
    return first + 1;
}

static void walk_lines(Input *input) {
    size_t index = 0;
    while (index < input->count && !survey_abandoned(input->survey)) {
        const char *text = input_text(input, index);
        index = !*text || *text == '#' ? index + 1 : read_block_at(input, index);
    }
    key_values_end_report(input);
    slurm_conf_finish(input);
    cloud_documents_finish(input);
}

// Gives each block of the lines to the reader that recognises it, and enters the rest as unused.
static void blocks_read(Input input, InputSummary *summary) {
    Remotes remotes = {0};
    input.remotes = &remotes;
    Inputs outputs = remote_outputs_take(&input);
    walk_lines(&input);
    input.remote = NULL;
    unused_lines_enter(&input, summary);
    FOR_EACH (output, outputs) {
        walk_lines(output);
        unused_lines_enter(output, summary);
    }
    remotes_add_silent_hosts(input.survey, remotes);
    if (remotes.count)
        summary->has_used_line = true;
}

// The JSON and YAML of kubectl and Slurm are read as they stream by, since a dump can be far larger
// than what it says about GPUs. The text between them is gathered, and read by blocks.
typedef struct {
    Source *source;
    Input text;
    size_t capacity; // of text.lines, which is on the heap
    size_t total_lines;
    size_t total_bytes;
    Buffer line;
    InputSummary summary;
} SourceReader;

static bool refuse_input(const SourceReader *reader, const char *message) {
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

static void add_gathered_line(SourceReader *reader, const char *text, size_t number) {
    Input *input = &reader->text;
    if (input->count == reader->capacity) {
        reader->capacity = size_max(reader->capacity * 2, FIRST_LINE_CAPACITY);
        input->lines = heap_resize(input->lines, reader->capacity * sizeof *input->lines);
    }
    input->lines[input->count++] = (Line){.text = text, .number = (uint32_t)number};
}

// Returns false after reporting that a limit is passed.
static bool gather_line(SourceReader *reader) {
    Buffer *line = &reader->line;
    size_t number = source_line_number(reader->source);
    buffer_clear(line);
    while (source_line_number(reader->source) == number && pasted_take_piece(reader->source, line))
        if (line->size > LONGEST_LINE_MEBIBYTES * BYTES_IN_A_MEBIBYTE)
            return refuse_input(reader,
                                text_format("line %zu is longer than %d MiB, which is the limit",
                                            number, LONGEST_LINE_MEBIBYTES));
    reader->total_bytes += line->size;
    reader->total_lines++;
    if (reader->total_bytes > (size_t)LARGEST_TEXT_MEBIBYTES * BYTES_IN_A_MEBIBYTE)
        return refuse_input(reader, text_format("it is larger than %d MiB, which is the limit",
                                                LARGEST_TEXT_MEBIBYTES));
    if (reader->total_lines > MOST_INPUT_LINES)
        return refuse_input(
            reader, text_format("it has more than %d lines, which is the limit", MOST_INPUT_LINES));
    add_gathered_line(reader, without_quote_marks(text_until(buffer_text(line), "\n")), number);
    return true;
}

static void read_gathered_text(SourceReader *reader) {
    blocks_read(reader->text, &reader->summary);
    reader->text.count = 0;
}

static bool has_line_starting(const char *text, const char *start) {
    return text_starts(text, start) || strstr(text, text_format("\n%s", start));
}

static bool read_whole_source(SourceReader *reader) {
    Survey *survey = reader->text.survey;
    while (*source_peek(reader->source) && !survey_abandoned(survey)) {
        bool is_of_slurm = slurm_json_starts(source_peek(reader->source));
        if (is_of_slurm || kubernetes_document_starts(source_peek(reader->source))) {
            read_gathered_text(reader);
            reader->summary.has_used_line = true;
            if (!(is_of_slurm ? slurm_json_read : kubernetes_document_read)(survey, reader->source))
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

// Of the files of one Terraform folder, most choose no machine.
static bool may_be_idle(const Survey *survey, const char *name) {
    const char *ending = text_or(strrchr(name, '.'), "");
    return survey->inputs.count > 1 && text_is_among(ending, ".tf .tfvars .yaml .yml");
}

void import_source(Survey *survey, Source *source) {
    const char *start = source_peek(source);
    if (has_line_starting(start, "groups:") || has_line_starting(start, "aliases:")) {
        diag_bad_input(survey->diags, source_name(source), "this is an inventory already",
                       "pass it with -i, to use its aliases");
        return;
    }
    bool is_from_kubectl = strstr(start, "apiVersion") || strstr(start, "\"items\"");
    source_limit(source, is_from_kubectl ? LARGEST_STREAM_MEBIBYTES : LARGEST_TEXT_MEBIBYTES);
    SourceReader reader = {.source = source,
                           .text = {.survey = survey, .name = source_name(source)}};
    size_t nodes_before = survey->nodes.count;
    size_t reported = survey->diags->count;
    bool is_read = read_whole_source(&reader) && !survey_abandoned(survey);
    // A reader that refused a block has said why already.
    bool is_recognised = reader.summary.has_used_line || survey->nodes.count > nodes_before ||
                         survey->diags->count > reported;
    if (is_read && !is_recognised && reader.summary.has_content &&
        !may_be_idle(survey, source_name(source)))
        input_report_unrecognised(&reader.text, &reader.summary);
    free(reader.text.lines);
}
