#include "import/importers.h"

#include "inventory/pasted.h"

enum { LARGEST_TEXT_MEBIBYTES = 512, LARGEST_STREAM_MEBIBYTES = 4096, LINES_TO_TELL_BY = 2000 };

const char *input_place(const Input *input, size_t line_index) {
    return text_format("%s:%zu", input->name, line_index + 1);
}

bool input_line_is_empty(const char *line) {
    line += strspn(line, BLANKS);
    return !*line || *line == '#';
}

static bool has_line_starting(const char *text, const char *start) {
    return text_starts(text, start) || strstr(text, text_format("\n%s", start));
}

static bool is_kubernetes(const char *start) {
    const char *first = start + strspn(start, BLANKS);
    return *first == '{' || has_line_starting(start, "apiVersion:") ||
           has_line_starting(start, "items:") || has_line_starting(start, "kind:");
}

typedef void (*LineImporter)(Survey *survey, const Input *input);

static bool is_sinfo_line(const char *line) {
    Strings words = text_words(line, " \t|;");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = text_lower(words.items[i]);
        bool is_gres = (text_starts(word, "gpu:") && word[4]) || strstr(word, ",gpu:") ||
                       text_equal(word, "(null)");
        if (text_is_among(word, "nodelist gres") || (i && is_gres))
            return true;
    }
    return false;
}

static LineImporter choose_importer(const Input *input) {
    for (size_t i = 0; i < input->lines.count && i < LINES_TO_TELL_BY; i++) {
        const char *line = input->lines.items[i];
        if (input_line_is_empty(line))
            continue;
        if (text_starts(text_lower(line + strspn(line, BLANKS)), "nodename="))
            return import_slurm_records;
        if (strstr(line, "NVIDIA-SMI") || strstr(line, "PyTorch version"))
            return import_reports;
        if (is_sinfo_line(line))
            return import_sinfo;
    }
    return import_reports;
}

Strings input_lines(Source *source) {
    Buffer text = {0};
    while (pasted_take_piece(source, &text))
        continue;
    Strings lines = {0};
    while (text.data) {
        const char *line = text_cut(&text.data, '\n');
        VEC_PUSH(lines, line);
    }
    return lines;
}

void import_source(Survey *survey, Source *raw) {
    Source *source = pasted_without_commands(raw);
    const char *start = source_peek(source);
    if (has_line_starting(start, "groups:") || has_line_starting(start, "aliases:")) {
        diag_bad_input(survey->diags, source_name(source), "this is an inventory already",
                       "pass it with -i, to use its aliases");
    } else if (is_kubernetes(start)) {
        source_limit(raw, LARGEST_STREAM_MEBIBYTES);
        import_kubernetes(survey, source);
    } else {
        source_limit(raw, LARGEST_TEXT_MEBIBYTES);
        Input input = {source_name(source), input_lines(source)};
        LineImporter import_lines = choose_importer(&input);
        if (!source_failed(source, survey->diags))
            import_lines(survey, &input);
    }
    survey->input++;
}
