#include "commands/import/unused_lines.h"

#include "base/arena.h"
#include "commands/import/clues.h"
#include "commands/import/gpu_signs.h"
#include "commands/import/import.h"
#include "core/inventory/source.h"

enum { MOST_REPORTED_LINES = 20 };

#define ADD_A_HEADING "give the table a heading, such as host,gpu"
#define CONVERT_HTML "copy the table into a spreadsheet, and save that as CSV"

typedef enum { UNUSED_MENTION, UNUSED_FAILURE, UNUSED_VARIABLE, UNUSED_REMARK } UnusedKind;

// All the lines and cells that hold the same words.
struct UnusedWords {
    UnusedKind kind;
    Mention mention;
    const char *place; // of the first of them
    const char *text;
    const char *fix; // optional
    size_t lines;
};

// Input that people bring and that cannot say which GPUs there are.
static const struct {
    const char *marker;
    const char *cause;
} NEAR_MISSES[] = {
    {"<table", "this is HTML, which is not read"},
    {"<td", "this is HTML, which is not read"},
    {"JOBID", "this lists jobs, not nodes"},
    {"NODELIST", "this sinfo output has no GRES column"},
    {"\"compute_cap\" is not a valid field",
     "this driver is too old for that field, so leave compute_cap out of the query"},
    {"NVIDIA-SMI has failed", "nvidia-smi could not reach a driver"},
    {"kind: Pod", "this is a Pod, not a Node"},
    {"\"kind\": \"Pod\"", "this is a Pod, not a Node"},
    {"STATUS   ROLES", "this kubectl table has no labels"},
};

static bool is_html_row(const char *text) {
    return text_find_nocase(text, "<td") || text_find_nocase(text, "<table");
}

// Prose has one blank between words, and one after a comma. Settings have a sign after their key.
static bool is_table_row(const char *text) {
    if (strchr(text, '=') || strstr(text, ": ") || is_one_of(*text, "\"{[") || is_html_row(text))
        return false;
    const char *sign = strpbrk(text, ",;");
    const char *gap = strstr(text, "  ");
    return strpbrk(text, "|\t") || (sign && sign[1] != ' ') || (gap && gap[strspn(gap, " ")]);
}

static void enter_words(Survey *survey, UnusedWords words) {
    const char *key = text_format("%d %s", (int)words.kind, text_lower(words.mention.words));
    UnusedWords *earlier = map_get(&survey->unused_by_words, key);
    if (earlier) {
        earlier->lines += earlier->place != words.place;
        return;
    }
    UnusedWords *kept = arena_alloc(sizeof *kept);
    *kept = words;
    kept->lines = 1;
    if (is_html_row(words.text))
        kept->fix = "HTML is not read, so " CONVERT_HTML;
    kept->text = text_excerpt(words.text);
    map_set(&survey->unused_by_words, key, kept);
    VEC_PUSH(survey->unused, kept);
}

void unused_cell_enter(Survey *survey, const char *cell, const char *place, bool row_has_cards,
                       bool is_remark) {
    UnusedKind kind = is_remark ? UNUSED_REMARK : UNUSED_MENTION;
    Mentions mentions = mentions_in(cell);
    FOR_EACH (mention, mentions)
        if (!row_has_cards || (mention->kind != MENTION_GRES && mention->kind != MENTION_RESOURCE))
            enter_words(survey, (UnusedWords){kind, *mention, place, cell});
}

void unused_variable_enter(const Input *input, size_t index, const char *variable) {
    enter_words(input->survey, (UnusedWords){UNUSED_VARIABLE,
                                             {.words = variable},
                                             input_place(input, index),
                                             input_text(input, index),
                                             "give the file that sets it as another input"});
}

static void enter_line(const Input *input, size_t index, InputSummary *summary) {
    const char *text = input_text(input, index);
    // Where the host is known, its failure makes it an unresolved node.
    if (!input->remote && text_is_failed_query(text)) {
        enter_words(
            input->survey,
            (UnusedWords){UNUSED_FAILURE, {.words = text}, input_place(input, index), text});
        return;
    }
    Mentions mentions = mentions_in(text);
    if (!mentions.count) {
        input->survey->idle_lines++;
        return;
    }
    UnusedWords words = {.place = input_place(input, index), .text = text};
    if (is_table_row(text))
        words.fix = ADD_A_HEADING;
    FOR_EACH (mention, mentions) {
        words.mention = *mention;
        enter_words(input->survey, words);
    }
    if (!summary->gpu_line) {
        summary->gpu_line = text;
        summary->gpu_line_place = words.place;
    }
}

// A row such as "gpu02,V100,ops@site,35%" has all the marks of a prompt, but is none.
static bool is_pasted_command(const char *text) {
    return pasted_is_command(text) && strcspn(text, ",;|\t") >= strcspn(text, " ");
}

static bool has_letter_or_digit(const char *text) {
    while (*text && !is_alphanumeric(*text))
        text++;
    return *text != '\0';
}

void unused_lines_enter(const Input *input, InputSummary *summary) {
    for (size_t index = 0; index < input->count; index++) {
        const char *text = input_text(input, index);
        if (input->lines[index].used)
            summary->has_used_line = true;
        if (input->lines[index].used || !has_letter_or_digit(text) || line_is_comment(text) ||
            is_pasted_command(text))
            continue;
        summary->has_content = true;
        for (size_t i = 0; i < COUNT_OF(NEAR_MISSES) && !summary->has_used_line; i++) {
            if (!summary->cause && strstr(text, NEAR_MISSES[i].marker)) {
                summary->cause = NEAR_MISSES[i].cause;
                summary->cause_place = input_place(input, index);
            }
        }
        enter_line(input, index, summary);
    }
}

void input_report_unrecognised(const Input *input, const InputSummary *summary) {
    const char *place = text_or(summary->gpu_line_place, input->name);
    const char *cause = "it is in no format that lists GPUs";
    const char *fix = COMMANDS_TO_RUN "; or write a CSV with the columns host,gpu";
    if (summary->cause) {
        place = summary->cause_place;
        cause = summary->cause;
        fix = strstr(cause, "HTML") ? CONVERT_HTML : fix;
    } else if (summary->gpu_line && is_table_row(summary->gpu_line)) {
        cause = "this is a table without a heading, and its columns are not guessed";
        fix = ADD_A_HEADING;
    } else if (summary->gpu_line) {
        cause = text_format("%s, though it speaks of one: '%s'", cause,
                            text_excerpt(summary->gpu_line));
    }
    diag_bad_input(input->survey->diags, place, text_format("cannot read it: %s", cause), fix);
}

static bool fleet_has_capability(Fleet fleet, Capability cc) {
    FOR_EACH (group, fleet)
        if (capability_same_chip(group->cc, cc))
            return true;
    return false;
}

// "RTX 6000" and "Titan" may be many cards, but beside one of that name they mean that one.
static bool is_short_for(const GpuName *words, const char *name) {
    GpuName card = gpu_name_parse(name);
    if (words->number_count)
        return card.number_count && model_numbers_agree(words->numbers[0], card.numbers[0]);
    return (words->names & card.names) || (!words->names && (words->brands & card.brands));
}

// `models` has one group for each model of the result.
static bool is_in_result(Survey *survey, Fleet models, Mention mention) {
    if (mention.kind == MENTION_GRES || mention.kind == MENTION_RESOURCE)
        return false;
    const Resolution *named = card_name_resolve(survey, mention.words);
    if (named->outcome == NAME_FOREIGN)
        return true;
    GpuName words = gpu_name_parse(mention.words);
    FOR_EACH (group, models) {
        bool is_of_generation = mention.kind == MENTION_GENERATION;
        bool is_named_so = group->gpu && (text_equal_nocase(group->gpu, mention.words) ||
                                          is_short_for(&words, group->gpu));
        if ((is_of_generation || is_named_so) && resolution_allows(named, group->cc))
            return true;
    }
    FOR_EACH (model, named->candidates)
        if (!fleet_has_capability(models, model->cc))
            return false;
    return named->candidates.count > 0;
}

static Fleet one_group_for_each_model(Fleet fleet) {
    Fleet models = {0};
    Map seen = {0};
    FOR_EACH (group, fleet) {
        const char *key =
            text_format("%d %s", capability_number(group->cc), text_or(group->gpu, ""));
        if (!map_get(&seen, key))
            VEC_PUSH(models, *group);
        map_set(&seen, key, group);
    }
    return models;
}

static const char *report_unused(Survey *survey, const UnusedWords *words, bool is_first) {
    static const char *const findings[] = {
        [UNUSED_MENTION] = "this line speaks of a GPU, but was not imported",
        [UNUSED_FAILURE] = "a machine did not list its GPUs, so they are missing",
        [UNUSED_VARIABLE] = "no input sets this variable, which may choose a GPU",
    };
    Diagnostic *error =
        diag_add(survey->diags, "unread-line", "%s: %s", findings[words->kind], words->text);
    if (words->lines > 1)
        error->message = text_format("%s (and %zu more like it)", error->message, words->lines - 1);
    error->place = words->place;
    error->fix = words->fix;
    if (!error->fix && is_first && words->kind == UNUSED_MENTION)
        error->fix = "if the fleet has that GPU, add it as a line such as gpu01,A100; if not, "
                     "start this line with '# '";
    return text_format("%s: %s", words->place, words->text);
}

static void warn_of_remark(Survey *survey, const UnusedWords *words) {
    Diagnostic *warning =
        diag_add(survey->diags, "gpu-in-remark",
                 "a remark names another GPU, which was not imported: %s", words->text);
    warning->place = words->place;
    warning->fix = "if the fleet has that GPU, give it a row of its own";
}

Strings unused_lines_judge(Survey *survey, Fleet fleet) {
    Fleet models = survey->unused.count ? one_group_for_each_model(fleet) : (Fleet){0};
    Strings missing = {0};
    Strings known = {0};
    size_t unreported = 0;
    const char *last_place = NULL;
    FOR_EACH (each, survey->unused) {
        const UnusedWords *words = *each;
        if (words->kind == UNUSED_VARIABLE && map_get(&survey->variables, words->mention.words))
            continue;
        bool names_gpu = words->kind == UNUSED_MENTION || words->kind == UNUSED_REMARK;
        if (names_gpu && is_in_result(survey, models, words->mention)) {
            VEC_PUSH(known, text_excerpt(words->mention.words));
        } else if (words->kind == UNUSED_REMARK) {
            warn_of_remark(survey, words);
        } else if (missing.count == MOST_REPORTED_LINES) {
            unreported += words->lines;
        } else if (!text_equal(words->place, last_place)) {
            const char *line = report_unused(survey, words, !missing.count);
            VEC_PUSH(missing, line);
            last_place = words->place;
        }
    }
    if (unreported)
        VEC_PUSH(
            missing,
            diag_add(survey->diags, "unread-line", "and %zu more like these", unreported)->message);
    if (known.count)
        diag_add(survey->diags, "known-gpu-lines",
                 "passed over text that names GPUs which the result has already: %s",
                 strings_sentence(known, "and", MOST_REPORTED_LINES));
    if (survey->idle_lines)
        diag_add(survey->diags, "idle-lines", "passed over %s in which no GPU is named",
                 text_counted(survey->idle_lines, "line"));
    return missing;
}
