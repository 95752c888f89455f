#include "commands/import/input.h"

#include "commands/import/gpu_signs.h"

const char *input_text(const Input *input, size_t index) {
    if (index >= input->count)
        return "";
    const char *text = input->lines[index].text;
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

size_t input_skip_blanks(const Input *input, size_t index) {
    while (index < input->count && !*input_text(input, index))
        index++;
    return index;
}

bool line_is_comment(const char *text) {
    const char *past_signs = text + strspn(text, "#");
    bool is_markdown_heading = past_signs - text > 1 && *past_signs == ' ';
    return *text == '#' && !is_markdown_heading;
}

size_t input_skip_comments(const Input *input, size_t index) {
    index = input_skip_blanks(input, index);
    while (line_is_comment(input_text(input, index)))
        index = input_skip_blanks(input, index + 1);
    return index;
}

const char *input_place(const Input *input, size_t index) {
    return text_format("%s:%u", input->name, (unsigned)input->lines[index].number);
}

void input_mark_used(Input *input, size_t first, size_t end) {
    for (size_t i = first; i < end; i++)
        input->lines[i].used = true;
}

Remote *input_take_remote(Input *input) {
    Remote *remote = input->remote;
    if (remote && remote->has_one_report)
        input->remote = NULL;
    return remote;
}

void survey_add_report(Survey *survey, Remote *remote, const SurveyNode *report) {
    if (!report->cards.count)
        return;
    if (remote)
        remote->has_reported = true;
    survey->view++;
    survey_add(survey, remote ? remote->hosts : NULL, report);
}

// The length of the one host pattern at the start of the text, or 0 when it looks like none.
static size_t host_pattern_size(const char *text) {
    bool has_digit_or_dot = false;
    bool in_bracket = false;
    size_t size = 0;
    for (; text[size] && (in_bracket || !is_one_of(text[size], ", ")); size++) {
        char c = text[size];
        if (!is_alphanumeric(c) && !is_one_of(c, "._-[],"))
            return 0;
        if (is_digit(c) || (c == '.' && is_alphanumeric(text[size + 1])))
            has_digit_or_dot = true;
        if (is_one_of(c, "[]"))
            in_bracket = c == '[';
    }
    if (!is_letter(*text) || !has_digit_or_dot)
        return 0;
    return size;
}

// "a100" and "rtx3090" are models, while "a100-01" may be a host.
static bool is_model_alone(const char *text) {
    return !strpbrk(text, "-.[") && text_is_gpu_name(text);
}

bool text_looks_like_hosts(const char *text) {
    const char *cursor = text;
    do {
        size_t size = host_pattern_size(cursor);
        if (!size)
            return false;
        cursor += size;
        cursor += strspn(cursor, ", ");
    } while (*cursor);
    return !is_model_alone(text);
}
