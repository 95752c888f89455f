// Searches each line of a log for the patterns of data/messages.tsv and data/log-facts.tsv.
#include "commands/doctor/log/log.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "commands/import/import.h"
#include "commands/import/reports/line_pattern.h"
#include "commands/import/resolve.h"
#include "core/consumer/nvcc.h"
#include "core/consumer/typed_list.h"

#include <limits.h>

enum { LARGEST_LOG_MEBIBYTES = 1024, LONGEST_LOG_LINE = 64 << 10 };
enum { MOST_LOG_MESSAGES = 32, MOST_LOG_FACTS = 64, REMEMBERED_LOG_TEXTS = 1024 };
// These keep the time in proportion to the log. Past them, a cause is at worst unknown.
enum { MOST_LISTS_READ = 4096, MOST_TRIES_ON_A_LINE = 8 };
// A report on GPUs is taken to end within this many lines of the last line that may be part of one.
enum { GPU_REPORT_LINES = 40, MOST_GPU_REPORT_BYTES = 1 << 20 };
enum { LOG_FACT_KIND, LOG_FACT_PATTERN, LOG_FACT_COLUMNS };

#define TARGET_CHARACTERS "abcdefghijklmnopqrstuvwxyz_" DIGITS

// A line is searched for all patterns in one pass, by a hash of the four characters at each place.
enum { PATTERN_START_SIZE = 4, PATTERN_HASH_BITS = 14 };

typedef struct LogPattern {
    const char *text;
    const char *fact;     // NULL for a message
    const char **message; // its row
    const char *head;     // the text before its first gap, which can be as long as the line
    size_t last_line;     // the number of the last line in which it was tried
    int tries;            // on that line
    struct LogPattern *next;
} LogPattern;

typedef struct {
    Log *log;
    LogPattern **patterns; // by hash
    Strings prefixes;
    Log capabilities; // from PyTorch's warning; each counts where no report names its card
    size_t line_number;
    bool line_gave_flags;
    size_t lists_read;
    uint64_t recent_texts[REMEMBERED_LOG_TEXTS]; // hashes, since a log repeats itself on every line
    size_t table_column;      // where the frame of nvidia-smi's table starts, behind any prefix
    Buffer reports;           // the lines that may be of reports on GPUs
    VEC(size_t) report_lines; // the number of each in the log
    size_t report_lines_left;
} LogReader;

static size_t hash_of_start(const char *text) {
    const uint32_t golden_ratio = 2654435769U;
    uint32_t start;
    memcpy(&start, text, PATTERN_START_SIZE);
    return (start * golden_ratio) >> (CHAR_BIT * sizeof start - PATTERN_HASH_BITS);
}

static void add_log_pattern(LogReader *reader, LogPattern pattern) {
    LogPattern **first = &reader->patterns[hash_of_start(pattern.text)];
    pattern.head = text_until(pattern.text, "{");
    pattern.next = *first;
    *first = arena_alloc(sizeof pattern);
    **first = pattern;
}

static void load_log_patterns(LogReader *reader) {
    reader->patterns = arena_array(1 << PATTERN_HASH_BITS, sizeof(LogPattern *));
    Rows messages = embedded_table("data/messages.tsv", MESSAGE_COLUMNS);
    FOR_EACH (row, messages) {
        Strings spellings = text_fields(row->items[MESSAGE_SPELLINGS], '|');
        FOR_EACH (spelling, spellings)
            add_log_pattern(reader, (LogPattern){.text = *spelling, .message = row->items});
    }
    Rows facts = embedded_table("data/log-facts.tsv", LOG_FACT_COLUMNS);
    FOR_EACH (row, facts) {
        LogPattern pattern = {row->items[LOG_FACT_PATTERN], row->items[LOG_FACT_KIND]};
        if (text_equal(pattern.fact, "prefix"))
            VEC_PUSH(reader->prefixes, pattern.text);
        else
            add_log_pattern(reader, pattern);
    }
}

void log_add_fact(Log *log, const char *kind, const char *value, size_t line) {
    size_t of_this_kind = 0;
    FOR_EACH (fact, log->facts) {
        if (!text_equal(fact->kind, kind))
            continue;
        // One report gives a release both as "2.5.1+cu124" and as "2.5.1".
        const char *rest = text_after(fact->value, value);
        if ((rest && (!*rest || *rest == '+')) || ++of_this_kind == MOST_LOG_FACTS)
            return;
    }
    VEC_PUSH(log->facts, (LogFact){kind, text_copy(value), line});
}

const char *log_only_fact(const Log *log, const char *kind) {
    const char *value = NULL;
    FOR_EACH (fact, log->facts) {
        if (!text_equal(fact->kind, kind))
            continue;
        if (value)
            return NULL;
        value = fact->value;
    }
    return value;
}

static Targets targets_of_flags(const char *text) {
    char *spaced = text_copy(text);
    for (char *c = spaced; *c; c++)
        if (*c == ';' || *c == '\'')
            *c = ' ';
    return nvcc_args_read(nvcc_words(spaced, NULL)).targets;
}

static Targets targets_of_variable(const char *text) {
    TypedList typed = typed_list_identify(text);
    Toolkit toolkit = toolkit_any();
    ArchList list = typed_list_read(&typed, typed.consumer, &toolkit);
    return list.keyword || list.faults.count || typed.rivals.count ? (Targets){0} : list.targets;
}

// The value of a fact as it is shown, or NULL where the text is none.
static const char *value_of_fact(const char *fact, const char *text, const LineMatch *match) {
    Targets targets = {0};
    if (text_equal(fact, "flags"))
        targets = targets_of_flags(text);
    else if (text_equal(fact, "variable"))
        targets = targets_of_variable(text);
    else if (text_equal(fact, "torch-list"))
        targets = targets_from_text(text_until(capture_text(&match->captures[0]), "."));
    if (targets.count)
        return targets_text(targets);
    if (!match->count)
        return NULL;

    char *word = text_until(capture_text(&match->captures[0]), " \t\"',;)");
    if (text_ends(word, "."))
        word[strlen(word) - 1] = '\0';
    const char *rest = word;
    Version version;
    Capability cc;
    if (text_equal(fact, "capability"))
        return capability_parse(word, &cc) ? capability_text(cc) : NULL;
    if (!version_scan(&rest, &version))
        return NULL;
    // A release without its build, in the midst of a line, is prose or a package's requirement.
    if (text_equal(fact, "torch")) {
        bool stands_alone =
            strchr(word, '+') || text_equal(word, capture_text(&match->captures[0]));
        return stands_alone && *rest == '.' && is_digit(rest[1]) ? text_until(word, "-/") : NULL;
    }
    return release_find(version) ? version_text(version) : NULL;
}

// The length of flags that end with the line's last target, or 0.
static size_t size_of_flags(const char *text) {
    const char *last = NULL;
    for (const char *c = strchr(text, '_'); c; c = strchr(c + 1, '_'))
        if (is_digit(c[1]) && (c[-1] == 'm' || c[-1] == 'e'))
            last = c;
    return last ? (size_t)(last - text) + strcspn(last, " ") : 0;
}

static bool was_read_lately(LogReader *reader, const LogPattern *pattern, const char *text,
                            size_t size) {
    uint64_t hash = bytes_hash(text, size) ^ (uintptr_t)pattern;
    uint64_t *slot = &reader->recent_texts[hash % REMEMBERED_LOG_TEXTS];
    bool was_read = *slot == hash;
    *slot = hash;
    return was_read;
}

static void take_log_fact(LogReader *reader, const LogPattern *pattern, const char *text,
                          const LineMatch *match) {
    const char *fact = pattern->fact;
    size_t size = strlen(text);
    if (text_equal(fact, "flags")) {
        size = reader->line_gave_flags ? 0 : size_of_flags(text);
        reader->line_gave_flags = true;
    }
    if (!size || was_read_lately(reader, pattern, text, size))
        return;
    bool is_list = text_equal(fact, "flags") || text_equal(fact, "variable");
    if (is_list && ++reader->lists_read > MOST_LISTS_READ)
        return;
    Arena *outer = arena_current();
    Arena *scratch = arena_mark();
    const char *value = value_of_fact(fact, text_slice(text, size), match);
    arena_use(outer);
    if (value)
        log_add_fact(text_equal(fact, "capability") ? &reader->capabilities : reader->log,
                     is_list ? "list" : fact, value, reader->line_number);
    arena_release(scratch);
}

static void take_log_message(LogReader *reader, const char **row, const char *text,
                             const LineMatch *match) {
    Log *log = reader->log;
    const char *target = match->count ? match->captures[0].start : "";
    target += strspn(target, " '\"");
    size_t size = strspn(target, TARGET_CHARACTERS);
    FOR_EACH (message, log->messages)
        if (message->row == row &&
            (log->messages.count >= MOST_LOG_MESSAGES ||
             (strlen(message->target) == size && memcmp(message->target, target, size) == 0)))
            return;
    VEC_PUSH(log->messages, (LogMessage){row, text_excerpt(text_trim(text)),
                                         text_slice(target, size), reader->line_number});
}

static bool log_pattern_matches(LogPattern *pattern, const char *text, size_t line_number,
                                LineMatch *match) {
    if (pattern->last_line != line_number)
        pattern->tries = 0;
    pattern->last_line = line_number;
    if (pattern->tries == MOST_TRIES_ON_A_LINE ||
        memcmp(pattern->text, text, PATTERN_START_SIZE) != 0 ||
        !line_pattern_match(pattern->head, text, match))
        return false;
    // What follows a gap and is not found from here is not found from a later place either.
    bool matches =
        !pattern->text[strlen(pattern->head)] || line_pattern_match(pattern->text, text, match);
    pattern->tries = matches ? pattern->tries + 1 : MOST_TRIES_ON_A_LINE;
    return matches;
}

static void search_log_line(LogReader *reader, const char *line, size_t size) {
    reader->line_gave_flags = false;
    for (size_t at = 0; at + PATTERN_START_SIZE <= size; at++) {
        const char *text = line + at;
        for (LogPattern *each = reader->patterns[hash_of_start(text)]; each; each = each->next) {
            LineMatch match;
            if (!log_pattern_matches(each, text, reader->line_number, &match))
                continue;
            // "pytorch-lightning 2.1.0" and "gpytorch 1.1.0" are no releases of torch.
            bool starts_word =
                at == 0 || !(is_alphanumeric(text[-1]) || text[-1] == '_' || text[-1] == '-');
            if (each->message)
                take_log_message(reader, each->message, text, &match);
            else if (text_equal(each->fact, "gpus"))
                reader->report_lines_left = GPU_REPORT_LINES;
            else if (text_equal(each->fact, "table"))
                reader->table_column = at;
            else if (text_equal(each->fact, "aarch64") || text_equal(each->fact, "windows"))
                reader->log->platform = each->fact;
            else if (starts_word)
                take_log_fact(reader, each, text, &match);
        }
    }
}

static const char *without_log_prefixes(const LogReader *reader, const char *line) {
    if (strlen(line) > reader->table_column && is_one_of(line[reader->table_column], "|+"))
        return line + reader->table_column;
    // Docker's builder numbers each line by its step, as in "#12 0.345 text".
    if (*line == '#' && is_digit(line[1]))
        line += 1 + strspn(line + 1, DIGITS);
    FOR_EACH (prefix, reader->prefixes) {
        LineMatch match;
        if (line_pattern_match(*prefix, line + strspn(line, " "), &match))
            line = match.captures[0].start;
    }
    return line + strspn(line, " \t");
}

static void keep_report_line(LogReader *reader, const char *line) {
    reader->report_lines_left--;
    if (reader->reports.size > MOST_GPU_REPORT_BYTES) {
        reader->log->has_unread_reports = true;
        return;
    }
    buffer_add(&reader->reports, without_log_prefixes(reader, line));
    buffer_add_char(&reader->reports, '\n');
    VEC_PUSH(reader->report_lines, reader->line_number);
}

// `place` is that of a line among the reports, as in "log:12".
static size_t line_in_log(const LogReader *reader, const char *place) {
    const char *number = place ? text_past(place, ":") : NULL;
    int index = 0;
    if (!number || !text_scan_number(&number, &index) || index < 1 ||
        (size_t)index > reader->report_lines.count)
        return reader->report_lines.items[0];
    return reader->report_lines.items[index - 1];
}

static void add_log_gpu(Log *log, Group gpu, size_t line) {
    FOR_EACH (known, log->gpus)
        if (capability_same_chip(known->cc, gpu.cc))
            return;
    VEC_PUSH(log->gpus, gpu);
    log_add_fact(log, "gpu", group_describe(&gpu), line);
}

static void read_gpu_reports(const LogReader *reader) {
    Log *log = reader->log;
    Survey survey = {.aliases = &(Aliases){0}, .diags = &(Diagnostics){0}};
    import_source(&survey, source_from_memory("log", reader->reports.data, reader->reports.size));
    survey_resolve(&survey);
    FOR_EACH (each, survey.nodes) {
        const SurveyNode *node = *each;
        if (node->driver.count)
            log_add_fact(log, "driver", node->driver.text, line_in_log(reader, node->driver_place));
        FOR_EACH (card, node->cards) {
            Group gpu = {.name = text_or(card->name, capability_text(card->cc)),
                         .gpu = card->name,
                         .cc = card->cc,
                         .driver = node->driver};
            if (capability_valid(card->cc))
                add_log_gpu(log, gpu, line_in_log(reader, text_or(card->place, node->place)));
        }
    }
}

bool log_read(Source *source, Log *log, Diagnostics *diags) {
    *log = (Log){.name = source_name(source), .platform = "x86_64"};
    LogReader reader = {.log = log};
    load_log_patterns(&reader);
    source_limit(source, LARGEST_LOG_MEBIBYTES);
    source_allow_nul_bytes(source);
    Buffer line = {0};
    while (*source_peek(source)) {
        reader.line_number = source_line_number(source);
        buffer_clear(&line);
        while (source_line_number(source) == reader.line_number && line.size < LONGEST_LOG_LINE &&
               pasted_take_piece(source, &line))
            continue;
        size_t size = strcspn(buffer_text(&line), "\n");
        line.data[size] = '\0';
        search_log_line(&reader, line.data, size);
        if (reader.report_lines_left)
            keep_report_line(&reader, line.data);
    }
    if (source_failed(source, diags))
        return false;
    if (reader.report_lines.count)
        read_gpu_reports(&reader);
    FOR_EACH (gpu, reader.capabilities.facts)
        add_log_gpu(log, (Group){.name = gpu->value, .cc = capability_of(gpu->value)}, gpu->line);
    return true;
}
