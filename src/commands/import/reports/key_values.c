// Finds where each report of keys and values starts and ends, by data/report-lines.tsv.
#include "base/arena.h"
#include "base/embedded.h"
#include "commands/import/gpu_signs.h"
#include "commands/import/readers.h"
#include "commands/import/reports/report.h"

enum { REPORT_LINES_FORMAT, REPORT_LINES_ROLE, REPORT_LINES_PATTERN, REPORT_LINES_WIDTH };

// The order is that of RULE_ROLE_NAMES. Those up to ROLE_LOOSE may start a report.
typedef enum { ROLE_BEGINS, ROLE_OPENS, ROLE_LOOSE, ROLE_INSIDE, ROLE_TITLE, ROLE_SORTED } RuleRole;

static const char *const RULE_ROLE_NAMES[] = {"begins", "opens", "loose",
                                              "inside", "title", "sorted"};

typedef struct {
    RuleRole role;
    const char *pattern;
} ReportRule;

typedef struct {
    const char *name;
    VEC(ReportRule) rules;
    bool has_titles;
    bool is_sorted;
} ReportFormat;

struct KeyValues {
    Input *input;
    const ReportFormat *format; // of the report being read; NULL between reports
    MachineReport report;
    const ReportRule *began_with;
    const char *last_key;
    size_t last_line;
    int last_index;           // of the devices that it has listed
    bool is_closed_by_driver; // its driver came after its cards, as in a form
    size_t title;             // the nearest unindented line, counted from 1, or 0
    size_t title_sought_to;   // the lines before this one have been looked at for it
    size_t report_title;
    const ReportFormat *last_format;
    bool last_lacked_driver;
    unsigned view; // that the hosts of one scheduler's listing share
};

typedef struct {
    const ReportFormat *format;
    const ReportRule *rule;
    LineMatch match;
} MatchedRule;

static VEC(ReportFormat) formats;

static void load_formats(void) {
    Rows rows = embedded_table("data/report-lines.tsv", REPORT_LINES_WIDTH);
    FOR_EACH (row, rows) {
        if (!formats.count || !text_equal(VEC_LAST(formats)->name, row->items[REPORT_LINES_FORMAT]))
            VEC_PUSH(formats, (ReportFormat){.name = row->items[REPORT_LINES_FORMAT]});
        ReportFormat *format = VEC_LAST(formats);
        ReportRule rule = {ROLE_BEGINS, row->items[REPORT_LINES_PATTERN]};
        while (rule.role < ROLE_SORTED &&
               !text_equal(RULE_ROLE_NAMES[rule.role], row->items[REPORT_LINES_ROLE]))
            rule.role++;
        format->has_titles |= rule.role == ROLE_TITLE;
        format->is_sorted |= rule.role == ROLE_SORTED;
        VEC_PUSH(format->rules, rule);
    }
}

static bool find_in_format(const ReportFormat *format, RuleRole last_role,
                           const MachineReport *report, const char *line, MatchedRule *found) {
    FOR_EACH (rule, format->rules) {
        if (rule->role <= last_role && line_pattern_match(rule->pattern, line, &found->match) &&
            report_accepts(report, &found->match)) {
            found->format = format;
            found->rule = rule;
            return true;
        }
    }
    return false;
}

static bool find_opening(RuleRole last_role, const char *line, MatchedRule *found) {
    static bool loaded;
    arena_load_once(&loaded, load_formats);
    const MachineReport empty = {0};
    FOR_EACH (format, formats)
        if (find_in_format(format, last_role, &empty, line, found))
            return true;
    return false;
}

bool key_values_is_from_a_gpu_tool(const char *line) {
    MatchedRule found;
    // A row that starts with "..." also matches the lines of a log, whose first word is no host.
    return find_opening(ROLE_OPENS, line, &found) &&
           (!text_starts(found.rule->pattern, "...") || text_starts(line, "ggml_"));
}

bool key_values_would_open(const char *line) {
    MatchedRule found;
    return find_opening(ROLE_LOOSE, line, &found);
}

void key_values_end_report(Input *input) {
    KeyValues *reader = input->key_values;
    if (!reader || !reader->format)
        return;
    Survey *survey = input->survey;
    unsigned current_view = survey->view;
    if (reader->format != reader->last_format)
        reader->view = ++current_view;
    if (reader->report.node.host)
        survey->view = reader->view;
    report_add_to_survey(&reader->report);
    survey->view = (unsigned)size_max(survey->view, current_view) + 1;
    reader->last_format = reader->format;
    reader->last_lacked_driver =
        reader->report.node.cards.count && !reader->report.node.driver.count;
    reader->format = NULL;
}

static size_t title_above(KeyValues *reader, size_t index) {
    for (; reader->title_sought_to < index; reader->title_sought_to++) {
        const char *text = reader->input->lines[reader->title_sought_to].text;
        if (*text && !is_one_of(*text, BLANKS))
            reader->title = reader->title_sought_to + 1;
    }
    return reader->title;
}

static void read_report_title(KeyValues *reader) {
    Line *line = &reader->input->lines[reader->report_title - 1];
    FOR_EACH (rule, reader->format->rules) {
        LineMatch match;
        if (rule->role == ROLE_TITLE && !line->used &&
            line_pattern_match(rule->pattern, line->text, &match) &&
            report_accepts(&reader->report, &match)) {
            report_take(&reader->report, &match);
            line->used = true;
        }
    }
}

static bool has_capture(const LineMatch *match, const char *name) {
    for (size_t i = 0; i < match->count; i++)
        if (capture_is(&match->captures[i], name))
            return true;
    return false;
}

static bool lists_a_device(const LineMatch *match) {
    return has_capture(match, "device") || has_capture(match, "card");
}

static bool names_a_model(const LineMatch *match) {
    return has_capture(match, "model") || has_capture(match, "gpu");
}

static const char *report_key_of(const KeyValues *reader, size_t index) {
    return text_until(input_text(reader->input, index), " =");
}

// Reports follow each other with nothing to part them but that a line comes a second time.
static bool starts_new_report(KeyValues *reader, const MatchedRule *found, size_t index) {
    const SurveyNode *node = &reader->report.node;
    const LineMatch *match = &found->match;
    if (found->format != reader->format)
        return true;
    if (found->format->has_titles)
        return title_above(reader, index) != reader->report_title;
    if (found->format->is_sorted)
        return text_compare_nocase(report_key_of(reader, index), reader->last_key) <= 0;
    if (found->rule->role == ROLE_BEGINS)
        return node->cards.count || found->rule == reader->began_with;
    if (lists_a_device(match) && match->index != NO_LINE_INDEX)
        return match->index <= reader->last_index;
    if (has_capture(match, "driver"))
        return node->driver.count;
    if (names_a_model(match))
        return reader->is_closed_by_driver;
    return has_capture(match, "total") && node->cards.count;
}

// A driver on a line of its own belongs to the cards on the line below, unless it may as well
// be that of the cards above.
static Driver driver_just_above(const KeyValues *reader, const MatchedRule *found, size_t index) {
    if (!reader->format || reader->report.node.cards.count || reader->last_line + 1 != index ||
        !names_a_model(&found->match) || reader->last_lacked_driver)
        return (Driver){0};
    return reader->report.node.driver;
}

static void start_report(KeyValues *reader, const MatchedRule *found, size_t index) {
    Driver driver = driver_just_above(reader, found, index);
    const char *driver_place = reader->report.node.driver_place;
    key_values_end_report(reader->input);
    reader->format = found->format;
    reader->report =
        (MachineReport){.input = reader->input, .node.place = input_place(reader->input, index)};
    reader->report.node.driver = driver;
    reader->report.node.driver_place = driver.count ? driver_place : NULL;
    reader->is_closed_by_driver = false;
    reader->began_with = found->rule;
    reader->last_index = NO_LINE_INDEX;
    reader->report_title = title_above(reader, index);
    if (found->format->has_titles && reader->report_title)
        read_report_title(reader);
}

// A line with no value, such as lspci's of an audio device, does not cut another report short.
static bool leaves_report_open(const KeyValues *reader, const MatchedRule *found) {
    return reader->format && found->format != reader->format && found->rule->role == ROLE_LOOSE &&
           !found->match.count && !found->format->has_titles;
}

static void take_line(KeyValues *reader, const MatchedRule *found, size_t index) {
    if (starts_new_report(reader, found, index))
        start_report(reader, found, index);
    if (lists_a_device(&found->match))
        reader->last_index = found->match.index;
    bool has_own_driver = names_a_model(&found->match) &&
                          text_find_nocase(input_text(reader->input, index), "driver");
    if (has_own_driver || (has_capture(&found->match, "driver") && reader->report.node.cards.count))
        reader->is_closed_by_driver = true;
    reader->last_line = index;
    if (found->format->is_sorted)
        reader->last_key = report_key_of(reader, index);
    reader->report.place = input_place(reader->input, index);
    report_take(&reader->report, &found->match);
}

// Whether a model stands in the part of the line that the pattern passes over.
static bool names_further_model(const char *text, const LineMatch *match) {
    char *rest = text_copy(text);
    for (size_t i = 0; i < match->count; i++) {
        if (!report_reads_whole(&match->captures[i]))
            continue;
        // A line may give one name several times.
        const char *value = capture_text(&match->captures[i]);
        for (char *found = strstr(rest, value); found && *value; found = strstr(found, value)) {
            memset(found, '\n', strlen(value));
            found += strlen(value);
        }
    }
    return match->count && text_names_gpu_model(rest);
}

typedef enum { TEXT_UNKNOWN, TEXT_PARTLY_READ, TEXT_READ } TextOutcome;

static TextOutcome read_report_text(KeyValues *reader, size_t index, const char *text) {
    MatchedRule found;
    bool goes_on = reader->format &&
                   find_in_format(reader->format, ROLE_INSIDE, &reader->report, text, &found);
    if (!goes_on && !find_opening(ROLE_LOOSE, text, &found))
        return TEXT_UNKNOWN;
    if (!leaves_report_open(reader, &found))
        take_line(reader, &found, index);
    return names_further_model(text, &found.match) ? TEXT_PARTLY_READ : TEXT_READ;
}

// collect_env puts a lone GPU on the line of its key, and any paste may have lost its line ends.
static bool holds_several_lines(const char *text) {
    return strstr(text + 1, " GPU 1: ") || strstr(text + 1, " Device 1: ") ||
           text_find_nocase(text, "GPU models and configuration");
}

static bool starts_lost_line(const char *text) {
    static const char *const starts[] = {
        "GPU models and configuration", "GPU #:",       "Device #:~", "MIG % Device #:",
        "Nvidia driver version",        "cuDNN version"};
    LineMatch match;
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (line_pattern_match(starts[i], text, &match))
            return true;
    return false;
}

static TextOutcome read_joined_lines(KeyValues *reader, size_t index, const char *text) {
    bool has_read = false;
    bool has_missed = false;
    while (*text) {
        size_t size = 1;
        while (text[size] && !starts_lost_line(text + size))
            size++;
        const char *piece = text_slice(text, size);
        TextOutcome outcome = read_report_text(reader, index, piece);
        has_read |= outcome != TEXT_UNKNOWN;
        has_missed |= outcome != TEXT_READ && text_names_gpu_model(piece);
        text += size;
    }
    if (!has_read)
        return TEXT_UNKNOWN;
    return has_missed ? TEXT_PARTLY_READ : TEXT_READ;
}

// Takes off what Markdown puts around a key: "- **GPU**: A100".
static const char *without_markup(const char *text) {
    if (is_one_of(*text, "-*") && text[1] == ' ')
        text += strspn(text, "-* ");
    if (strstr(text, "**"))
        text = strings_join(text_words(text, "*"), " ");
    // The slashes of a link's address would part a name into cards.
    return strstr(text, "](") || strstr(text, "<http") ? text_without_markup(text) : text;
}

// In "    Process ID : 2080", within a program's report, the number is no model.
static bool is_figure_of_report(const KeyValues *reader, size_t index, const char *text) {
    const char *sign = strpbrk(text, ":=");
    return reader->format && sign && sign > text && sign[-1] == ' ' &&
           (reader->format->is_sorted || is_one_of(*reader->input->lines[index].text, BLANKS)) &&
           text_is_made_of(sign + 1, DIGITS " ") && !text_names_gpu_model(text);
}

size_t key_values_read(Input *input, size_t first) {
    if (!input->key_values) {
        input->key_values = arena_alloc(sizeof *input->key_values);
        input->key_values->input = input;
    }
    KeyValues *reader = input->key_values;
    const char *text = without_markup(input_text(input, first));
    TextOutcome outcome = *text && holds_several_lines(text)
                              ? read_joined_lines(reader, first, text)
                              : read_report_text(reader, first, text);
    if (outcome == TEXT_READ || is_figure_of_report(reader, first, text))
        input->lines[first].used = true;
    return outcome == TEXT_UNKNOWN ? first : first + 1;
}
