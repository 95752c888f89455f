// Reads the table that nvidia-smi prints by default.
#include "commands/import/gpu_signs.h"
#include "commands/import/readers.h"

enum { BUS_ID_PARTS = 3 };

static bool is_smi_rule(const char *text) {
    return is_one_of(*text, "+|") && is_one_of(text[1], "-=") && text_is_made_of(text, "+|-= ");
}

static bool is_smi_title(const char *text) {
    return *text == '|' && text_starts_nocase(text + 1 + strspn(text + 1, BLANKS), "NVIDIA-SMI ");
}

// The name in "|   0  Tesla V100-PCIE...  Off  | 00000000:3B:00.0 Off |", or NULL for another row.
static const char *name_in_row(const char *text) {
    if (*text != '|' || !is_digit(text[1 + strspn(text + 1, BLANKS)]))
        return NULL;
    Strings cells = text_fields(text, '|');
    if (cells.count < 3)
        return NULL;
    Strings words = text_words(cells.items[1], BLANKS);
    const char *bus = text_until(cells.items[2], BLANKS);
    // A Jetson's GPU is on no bus.
    bool has_bus = (text_fields(bus, ':').count == BUS_ID_PARTS && strchr(bus, '.')) ||
                   (text_starts(cells.items[2], "N/A") && text_ends(cells.items[1], "N/A"));
    if (words.count < 2 || !text_is_made_of(words.items[0], DIGITS) || !has_bus)
        return NULL;
    Strings name = {words.items + 1, words.count - 1, 0};
    if (text_is_among(text_lower(*VEC_LAST(words)), "on off n/a wddm tcc mcdm"))
        name.count--;
    return strings_join(name, " ");
}

static void read_smi_title(SurveyNode *report, const char *text, const char *place) {
    const char *driver =
        text_or(text_past(text, "Driver Version:"), text_past(text, "KMD Version:"));
    if (driver)
        node_set_driver(report, text_until(driver + strspn(driver, BLANKS), BLANKS "|"), place);
    const char *level =
        text_or(text_past(text, "CUDA Version: "), text_past(text, "CUDA UMD Version: "));
    if (level)
        version_scan(&level, &report->cuda);
}

// The list of processes is a box of its own, after the rule that closes the list of GPUs.
static bool starts_another_table(const Input *input, size_t index, const char *previous) {
    const char *text = input_text(input, index);
    const char *next = input_text(input, input_skip_blanks(input, index + 1));
    if (is_smi_title(text) || (is_smi_rule(text) && is_smi_title(next)))
        return true;
    if (is_smi_rule(text) && is_smi_rule(previous))
        return !strstr(next, "Processes") && !strstr(next, "MIG dev");
    return !is_smi_rule(text) && is_markdown_rule(next);
}

// A process may be called ./train_h100, which says nothing about the GPU.
static bool is_process_row(const char *text) {
    return strstr(text, "MiB |") || strstr(text, "N/A");
}

static void read_smi_line(Input *input, size_t index, SurveyNode *report) {
    const char *text = input_text(input, index);
    const char *name = name_in_row(text);
    if (name) {
        Card card = {.place = input_place(input, index), .count = 1, .from_driver = true};
        if (*name && !text_starts(name, "ERR!"))
            card.name = name;
        node_count_card(input->survey, report, card);
    } else if (is_smi_title(text)) {
        read_smi_title(report, text, input_place(input, index));
    }
    input->lines[index].used = name || is_process_row(text) || !text_shows_gpu(text);
}

size_t smi_table_read(Input *input, size_t first) {
    size_t start = first;
    if (is_smi_rule(input_text(input, start)))
        start = input_skip_blanks(input, start + 1);
    if (!is_smi_title(input_text(input, start)) && !name_in_row(input_text(input, start)))
        return first;
    SurveyNode report = {.place = input_place(input, start)};
    size_t last = start;
    read_smi_line(input, start, &report);
    for (;;) {
        size_t next = input_skip_blanks(input, last + 1);
        if (!is_one_of(*input_text(input, next), "|+") ||
            starts_another_table(input, next, input_text(input, last)))
            break;
        read_smi_line(input, next, &report);
        last = next;
    }
    if (!report.cards.count) {
        Card card = {.trouble = "nvidia-smi's table was cut before its first GPU",
                     .from_driver = true};
        VEC_PUSH(report.cards, card);
    }
    survey_add_report(input->survey, input_take_remote(input), &report);
    return last + 1;
}
