#include "commands/doctor/log/reading.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "commands/import/import.h"
#include "commands/import/reports/line_pattern.h"
#include "commands/import/resolve.h"
#include "core/consumer/nvcc.h"
#include "core/consumer/typed_list.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

enum { LARGEST_LOG_MEBIBYTES = 1024, LONGEST_LOG_LINE = 64 << 10 };
enum { MOST_LOG_MESSAGES = 32, MOST_LOG_FACTS = 64, MOST_FLAG_TEXTS = 1024 };
// A report on GPUs is taken to end within this many lines after the last line that may belong to
// it.
enum { GPU_REPORT_LINES = 40, MOST_GPU_REPORT_BYTES = 1 << 20 };
enum { LOG_FACT_KIND, LOG_FACT_PATTERN, LOG_FACT_COLUMNS };

// A line is searched for all patterns in one pass, by a hash of the four characters at each place.
enum { PATTERN_START_SIZE = 4, PATTERN_HASH_BITS = 14 };

typedef struct LogPattern {
    const char *text;
    const char *fact;     // NULL for a message
    const char **message; // its row
    struct LogPattern *next;
} LogPattern;

typedef struct {
    Log *log;
    LogPattern **patterns; // by hash
    Strings prefixes;
    size_t line_number;
    bool line_gave_flags;
    Map flag_texts;           // those that have been read, since a build repeats them on every line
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
        if (text_equal(fact->value, value) || ++of_this_kind == MOST_LOG_FACTS)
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

static const char *first_word_of_capture(const LineMatch *match) {
    return text_until(capture_text(&match->captures[0]), " \t\"',;)");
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

    const char *word = first_word_of_capture(match);
    const char *rest = word;
    Version version;
    Capability cc;
    if (text_equal(fact, "capability"))
        return capability_parse(text_ends(word, ".") ? text_slice(word, strlen(word) - 1) : word,
                                &cc)
                   ? capability_text(cc)
                   : NULL;
    if (!version_scan(&rest, &version))
        return NULL;
    // Without a third number, as in "torch 2.0 or newer", it is more likely prose than a release.
    if (text_equal(fact, "torch"))
        return *rest == '.' && is_digit(rest[1]) ? text_until(word, "-/") : NULL;
    return release_find(version) ? version_text(version) : NULL;
}

// Whether these flags have yet to be read. They end with the line's last target.
static bool are_new_flags(LogReader *reader, const char *text, size_t *size) {
    const char *last = NULL;
    for (const char *c = strchr(text, '_'); c; c = strchr(c + 1, '_'))
        if (is_digit(c[1]) && (c[-1] == 'm' || c[-1] == 'e'))
            last = c;
    if (reader->line_gave_flags || !last)
        return false;
    reader->line_gave_flags = true;
    *size = (size_t)(last - text) + strcspn(last, " ");
    char key[sizeof(uint64_t) * 2 + 1];
    snprintf(key, sizeof key, "%" PRIx64, bytes_hash(text, *size));
    if (map_get(&reader->flag_texts, key))
        return false;
    if (reader->flag_texts.count < MOST_FLAG_TEXTS)
        map_set(&reader->flag_texts, text_copy(key), reader);
    return true;
}

static void take_log_fact(LogReader *reader, const char *fact, const char *text,
                          const LineMatch *match) {
    size_t size = strlen(text);
    if (text_equal(fact, "gpus")) {
        reader->report_lines_left = GPU_REPORT_LINES;
    } else if (text_equal(fact, "platform")) {
        reader->log->is_from_arm = true;
    } else if (!text_equal(fact, "flags") || are_new_flags(reader, text, &size)) {
        Arena *outer = arena_current();
        Arena *scratch = arena_mark();
        const char *value = value_of_fact(fact, text_slice(text, size), match);
        arena_use(outer);
        if (value)
            log_add_fact(reader->log, text_is_among(fact, "flags variable") ? "list" : fact, value,
                         reader->line_number);
        arena_release(scratch);
    }
}

static void take_log_message(LogReader *reader, const char **row, const char *text,
                             const LineMatch *match) {
    Log *log = reader->log;
    Arena *outer = arena_current();
    Arena *scratch = arena_mark();
    const char *target = match->count ? first_word_of_capture(match) : NULL;
    arena_use(outer);
    bool is_new = true;
    FOR_EACH (message, log->messages)
        if (message->row == row &&
            (text_equal(message->target, target) || log->messages.count >= MOST_LOG_MESSAGES))
            is_new = false;
    if (is_new)
        VEC_PUSH(log->messages, (LogMessage){row, text_excerpt(text_trim(text)),
                                             text_copy_optional(target), reader->line_number});
    arena_release(scratch);
}

static void search_log_line(LogReader *reader, const char *line, size_t size) {
    reader->line_gave_flags = false;
    for (size_t at = 0; at + PATTERN_START_SIZE <= size; at++) {
        const char *text = line + at;
        for (LogPattern *each = reader->patterns[hash_of_start(text)]; each; each = each->next) {
            LineMatch match;
            if (memcmp(each->text, text, PATTERN_START_SIZE) != 0 ||
                !line_pattern_match(each->text, text, &match))
                continue;
            // "pytorch-lightning 2.1.0" and "gpytorch 1.1.0" are no releases of torch.
            bool starts_word =
                at == 0 || !(is_alphanumeric(text[-1]) || text[-1] == '_' || text[-1] == '-');
            if (each->message)
                take_log_message(reader, each->message, text, &match);
            else if (starts_word)
                take_log_fact(reader, each->fact, text, &match);
        }
    }
}

static const char *without_log_prefixes(const LogReader *reader, const char *line) {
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

// PyTorch's own warning names a capability, which counts where no report has named its card.
static void turn_capabilities_into_gpus(Log *log) {
    size_t count = log->facts.count;
    for (size_t i = 0; i < count; i++) {
        LogFact fact = log->facts.items[i];
        if (text_equal(fact.kind, "capability"))
            add_log_gpu(log, (Group){.name = fact.value, .cc = capability_of(fact.value)},
                        fact.line);
    }
}

bool log_read(Source *source, Log *log, Diagnostics *diags) {
    *log = (Log){.name = source_name(source)};
    LogReader reader = {.log = log};
    load_log_patterns(&reader);
    source_limit(source, LARGEST_LOG_MEBIBYTES);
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
    turn_capabilities_into_gpus(log);
    return true;
}
