#include "core/consumer/projects.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "core/consumer/entry_list.h"

enum {
    PROJECT_COLUMN_ID,
    PROJECT_COLUMN_NAME,
    PROJECT_COLUMN_RELEASE,
    PROJECT_COLUMN_ALIASES,
    PROJECT_COLUMN_MARKERS,
    PROJECT_COLUMN_NVCC,
    PROJECT_COLUMN_SPELLING,
    PROJECT_COLUMN_SEPARATORS,
    PROJECT_COLUMN_PTX,
    PROJECT_COLUMN_SUFFIXES,
    PROJECT_COLUMN_ENTRIES,
    PROJECT_COLUMN_HABITS,
    PROJECT_COLUMN_ADVICE,
    PROJECT_COLUMN_COUNT
};

static const char *const SEARCH_NAMES[] = {
    [SEARCH_AS_CMAKE] = "cmake",
    [SEARCH_AS_TORCH] = "torch",
    [SEARCH_ON_PATH] = "path",
};

static const char *const PTX_RULE_NAMES[] = {
    [PTX_RULE_FREE] = "free",   [PTX_RULE_WITH_CUBIN] = "with-cubin",
    [PTX_RULE_EACH] = "each",   [PTX_RULE_HIGHEST] = "highest",
    [PTX_RULE_NONE] = "none",   [PTX_RULE_ONLY] = "only",
    [PTX_RULE_SPLIT] = "split",
};

// The consumers whose id may stand in the column of spellings.
static const Consumer *const PROJECT_SPELLERS[] = {
    &CONSUMER_CMAKE,
    &CONSUMER_NVCC,
    &CONSUMER_TORCH_CMAKE,
    &CONSUMER_TORCH_EXTENSION,
};

static Projects known_projects;

// An empty cell gives the first name's index.
static size_t index_of_cell(const char *cell, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (text_equal(names[i], cell))
            return i;
    return 0;
}

static Markers read_markers(const char *cell) {
    Markers markers = {0};
    Strings alternatives = text_words(cell, "|");
    FOR_EACH (alternative, alternatives) {
        const char *where = text_trim(text_until(*alternative, ":"));
        Marker marker = {.words = text_trim(text_past(*alternative, ":"))};
        if (text_equal(where, "cmake"))
            marker.place = MARKER_IN_CMAKE_COMMAND;
        else if (text_equal(where, "pip"))
            marker.place = MARKER_IN_PIP_COMMAND;
        else
            marker.file = where;
        VEC_PUSH(markers, marker);
    }
    return markers;
}

static const Notation *read_notation(const char *const *cell) {
    // The table cannot show a space at the edge of a cell, so it has an underscore there.
    char *separators = text_copy(cell[PROJECT_COLUMN_SEPARATORS]);
    char *space = strchr(separators, '_');
    if (space)
        *space = ' ';

    Notation *notation = arena_alloc(sizeof *notation);
    notation->patterns = cell[PROJECT_COLUMN_SPELLING];
    notation->separator = text_slice(separators, size_min(strlen(separators), 1));
    notation->other_separators = separators;
    notation->suffixes = cell[PROJECT_COLUMN_SUFFIXES];
    notation->entries = cell[PROJECT_COLUMN_ENTRIES];
    notation->repeats_lone_entry = text_is_among("two-or-more", cell[PROJECT_COLUMN_HABITS]);
    for (size_t i = 0; i < COUNT_OF(PROJECT_SPELLERS); i++)
        if (text_equal(notation->patterns, PROJECT_SPELLERS[i]->id))
            notation->speller = PROJECT_SPELLERS[i];
    return notation;
}

// Reads 100>100f.
static void add_promotion(const char *habit, Consumer *consumer) {
    Promotion promotion;
    const char *to = text_past(habit, ">");
    if (to && target_scan(&habit, &promotion.from) && target_scan(&to, &promotion.to))
        VEC_PUSH(consumer->promotions, promotion);
}

static void read_habits(const char *cell, Consumer *consumer) {
    Strings habits = text_words(cell, " ");
    FOR_EACH (habit, habits) {
        const char *toolkit = text_after(*habit, "all-from-");
        if (toolkit)
            consumer->builds_all_from = version_of(toolkit);
        else if (text_starts(*habit, "alone-"))
            consumer->lone_targets = targets_from_text(text_past(*habit, "-"));
        else if (text_equal(*habit, "one"))
            consumer->takes_one = true;
        else if (text_equal(*habit, "no-jit"))
            consumer->needs_own_cubin = true;
        else if (text_equal(*habit, "alternatives"))
            consumer->builds_alternatives = true;
        else if (text_equal(*habit, "prefers-a"))
            consumer->preferred = VARIANT_SPECIFIC;
        else
            add_promotion(*habit, consumer);
    }
}

static Project read_project(const char *const *cell) {
    Consumer consumer = {
        .id = cell[PROJECT_COLUMN_ID],
        .name = cell[PROJECT_COLUMN_NAME],
        .nvcc = (NvccSearch)index_of_cell(cell[PROJECT_COLUMN_NVCC], SEARCH_NAMES,
                                          COUNT_OF(SEARCH_NAMES)),
        .ptx = (PtxRule)index_of_cell(cell[PROJECT_COLUMN_PTX], PTX_RULE_NAMES,
                                      COUNT_OF(PTX_RULE_NAMES)),
        .notation = read_notation(cell),
        .read = entry_list_read,
        .write = entry_list_write,
        .accepts = entry_list_accepts,
        .remedy = entry_list_remedy,
    };
    read_habits(cell[PROJECT_COLUMN_HABITS], &consumer);
    Project project = {
        .consumer = consumer,
        .release = cell[PROJECT_COLUMN_RELEASE],
        .aliases = cell[PROJECT_COLUMN_ALIASES],
        .markers = read_markers(cell[PROJECT_COLUMN_MARKERS]),
    };
    if (*cell[PROJECT_COLUMN_ADVICE])
        project.advice = cell[PROJECT_COLUMN_ADVICE];
    return project;
}

static void load_projects(void) {
    Rows rows = embedded_table("data/projects.tsv", PROJECT_COLUMN_COUNT);
    FOR_EACH (row, rows)
        VEC_PUSH(known_projects, read_project(row->items));
}

Projects projects_all(void) {
    static bool is_loaded;
    arena_load_once(&is_loaded, load_projects);
    return known_projects;
}

const Project *project_find(const char *name) {
    Projects projects = projects_all();
    FOR_EACH (project, projects)
        if (text_equal_nocase(project->consumer.id, name) ||
            text_equal_nocase(project->consumer.name, name) ||
            text_is_among(text_lower(name), project->aliases))
            return project;
    return NULL;
}

const ListVariable *project_variable(const Project *project) {
    ListVariables variables = list_variables_for("for");
    FOR_EACH (variable, variables)
        if (variable->consumer == &project->consumer)
            return variable;
    return NULL;
}

// The words in lower case, each with one space on either side. A bracket is a word of its own, and
// a line that starts with # is a comment in every kind of file that a marker names.
static const char *spaced_words(const char *text) {
    Buffer spaced = {0};
    buffer_add_char(&spaced, ' ');
    Strings lines = text_words(text_lower(text), "\r\n");
    FOR_EACH (line, lines) {
        if ((*line)[strspn(*line, BLANKS)] == '#')
            continue;
        Strings pieces = text_fields(*line, '(');
        FOR_EACH (piece, pieces) {
            if (piece != pieces.items)
                buffer_add(&spaced, "( ");
            Strings words = text_words(*piece, BLANKS "\"'),:=<>[]~?");
            FOR_EACH (word, words)
                buffer_printf(&spaced, "%s ", *word);
        }
    }
    return buffer_text(&spaced);
}

bool marker_is_in(const Marker *marker, const char *text) {
    // Most files lack even the marker's last word, and need not be taken apart.
    Strings words = text_words(marker->words, " (=");
    if (!text_find_nocase(text, *VEC_LAST(words)))
        return false;
    return strstr(spaced_words(text), spaced_words(marker->words)) != NULL;
}
