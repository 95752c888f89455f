#include "commands/exec/evidence/answers.h"

#include "base/arena.h"
#include "base/map.h"
#include "os/path.h"
#include "read/compiles/build_names.h"

// A prerequisite with blanks in its name is printed as several words.
enum { MOST_WORDS_IN_A_NAME = 8 };

static const char BUILD_STARTERS[] = "make gmake cmake ninja meson sh bash";
static const char MAKE_RULES_HEADING[] = "\n# Implicit Rules\n";
static const char MAKE_RULES_END[] = "# files hash-table stats:";
static const char ORIGIN_IN_MAKEFILE[] = "\n# makefile (from ";
static const char DEFAULT_GOAL_LINE[] = "\n.DEFAULT_GOAL ";

typedef struct {
    const char *name;
    Strings needs; // as words
    Strings recipe;
    bool is_target; // otherwise it is only named as a prerequisite
    bool has_own_variables;
    bool is_reached;
} MakeRule;

typedef struct {
    const char *folder;
    Map by_name;
    VEC(MakeRule *) patterns;
} MakeRules;

static MakeRule *make_rule_named(MakeRules *rules, const char *name) {
    MakeRule *rule = map_get(&rules->by_name, name);
    if (!rule) {
        rule = arena_alloc(sizeof *rule);
        rule->name = name;
        map_set(&rules->by_name, name, rule);
    }
    return rule;
}

// The colon of a drive letter is followed by a slash, unlike the one that ends the targets.
static const char *colon_of_rule(const char *line) {
    const char *colon = strchr(line, ':');
    while (colon && colon[1] && !is_one_of(colon[1], ": "))
        colon = strchr(colon + 1, ':');
    return colon;
}

// The old suffix rule .cu.o stands for %.o: %.cu, and .cu for %: %.cu.
static void add_pattern_of_suffixes(MakeRules *rules, const char *name) {
    Strings suffixes = text_words(name, ".");
    if (name[0] != '.' || path_has_folder(name) || suffixes.count < 1 || suffixes.count > 2)
        return;
    MakeRule *rule = arena_alloc(sizeof *rule);
    rule->name = suffixes.count == 1 ? "%" : text_format("%%.%s", suffixes.items[1]);
    VEC_PUSH(rule->needs, text_format("%%.%s", suffixes.items[0]));
    VEC_PUSH(rules->patterns, rule);
}

static MakeRule *add_rule_line(MakeRules *rules, const char *line, const char *colon) {
    const char *name = text_slice(line, (size_t)(colon - line));
    const char *rest = colon + strspn(colon, ":");
    bool is_pattern = strchr(name, '%') != NULL;
    MakeRule *rule = is_pattern ? arena_alloc(sizeof *rule) : make_rule_named(rules, name);
    if (strstr(rest, "= ") || text_ends(rest, "=")) {
        rule->has_own_variables = true;
        return NULL;
    }
    rule->name = name;
    strings_add_all(&rule->needs, text_words(rest, " |"));
    if (is_pattern)
        VEC_PUSH(rules->patterns, rule);
    else if (!rule->needs.count)
        add_pattern_of_suffixes(rules, name);
    return rule;
}

// Each entry is a line "TARGET: PREREQUISITES", comments, and recipe lines that start with a tab.
static MakeRules read_make_rules(const char *text, const char *folder) {
    MakeRules rules = {.folder = folder};
    MakeRule *rule = NULL;
    bool is_target = true;
    bool continues_recipe = false;
    char *rest = text_copy(text);
    while (rest && !text_starts(rest, MAKE_RULES_END)) {
        char *line = text_cut(&rest, '\n');
        line[strcspn(line, "\r")] = '\0';
        if (rule && (continues_recipe || line[0] == '\t')) {
            if (continues_recipe)
                *VEC_LAST(rule->recipe) = text_format("%s\n%s", *VEC_LAST(rule->recipe), line);
            else
                VEC_PUSH(rule->recipe, line + strspn(line, "\t @+-"));
            continues_recipe = text_ends(line, "\\");
        } else if (text_equal(line, "# Not a target:")) {
            is_target = false;
        } else if (line[0] != '#' && colon_of_rule(line)) {
            rule = add_rule_line(&rules, line, colon_of_rule(line));
            if (!rule)
                continue;
            rule->is_target = is_target;
            is_target = true;
        }
    }
    return rules;
}

// Every prerequisite has an entry of its own, which tells where a name with blanks ends.
static Strings names_among_words(const MakeRules *rules, Strings words) {
    Strings names = {0};
    for (size_t first = 0; first < words.count; first++) {
        const char *name = words.items[first];
        size_t end = size_min(words.count, first + MOST_WORDS_IN_A_NAME);
        size_t last = first;
        while (!map_get(&rules->by_name, name) && last + 1 < end)
            name = text_format("%s %s", name, words.items[++last]);
        if (map_get(&rules->by_name, name))
            first = last;
        else
            name = words.items[first];
        VEC_PUSH(names, name);
    }
    return names;
}

// The prerequisites that the pattern rule gives to the name. Returns false where it does not fit.
// As in make, a pattern without a folder is held against the last part of the name.
static bool fit_pattern_rule(const MakeRule *pattern, const char *name, Strings *needs) {
    const char *part = path_has_folder(pattern->name) ? name : path_name(name);
    const char *ending = text_past(pattern->name, "%");
    const char *stem = text_after(part, text_until(pattern->name, "%"));
    if (!stem || !text_ends(stem, ending))
        return false;
    stem = text_slice(stem, strlen(stem) - strlen(ending));
    const char *folder = text_slice(name, (size_t)(part - name));
    FOR_EACH (need, pattern->needs) {
        if (strchr(*need, '%'))
            VEC_PUSH(*needs, text_format("%s%s%s%s", folder, text_until(*need, "%"), stem,
                                         text_past(*need, "%")));
        else
            VEC_PUSH(*needs, *need);
    }
    return true;
}

typedef enum { PATTERN_NONE, PATTERN_MAY_FIT, PATTERN_FITS } PatternFit;

// make was stopped before it chose among its pattern rules. A rule fits if its first prerequisite
// is there. One for a particular ending may fit anyway: that prerequisite may lie on a search path.
static PatternFit apply_pattern_rules(const MakeRules *rules, const char *name, Strings *queue) {
    PatternFit fit = PATTERN_NONE;
    FOR_EACH (pattern, rules->patterns) {
        Strings needs = {0};
        if (!fit_pattern_rule(*pattern, name, &needs) || !needs.count)
            continue;
        if (path_exists(path_from(rules->folder, needs.items[0]))) {
            strings_add_all(queue, needs);
            return PATTERN_FITS;
        }
        if (!text_equal((*pattern)->name, "%"))
            fit = PATTERN_MAY_FIT;
    }
    return fit;
}

static bool recipe_line_starts_make(const char *line) {
    return strstr(line, "$(MAKE)") || strstr(line, "${MAKE}");
}

static bool recipe_line_may_start_build(const char *line) {
    Strings words = text_words(line, BLANKS ";&|()`\"'");
    FOR_EACH (word, words)
        if (text_is_among(path_name(*word), BUILD_STARTERS) || text_ends(*word, ".sh"))
            return true;
    return recipe_line_starts_make(line);
}

// Outside its recipe, make would give another value to these.
static bool uses_automatic_variable(const char *line) {
    for (const char *c = strchr(line, '$'); c; c = strchr(c + 1, '$'))
        if (is_one_of(c[1], "<^*?+") || (is_one_of(c[1], "({") && is_one_of(c[2], "@<^*?+")))
            return true;
    return false;
}

static const char *with_target_for_its_variable(const char *line, const char *target) {
    Buffer text = {0};
    for (const char *at = strstr(line, "$@"); at; at = strstr(line, "$@")) {
        buffer_printf(&text, "%s%s", text_slice(line, (size_t)(at - line)), target);
        line = at + strlen("$@");
    }
    return text_format("%s%s", buffer_text(&text), line);
}

// The recipe of a file that is up to date was not run.
static void add_recursions(ToolAnswer *answer, const MakeRule *rule, const char *path) {
    FOR_EACH (line, rule->recipe) {
        bool can_be_expanded = recipe_line_starts_make(*line) && !uses_automatic_variable(*line);
        if (can_be_expanded && !path_is_file(path))
            VEC_PUSH(answer->recursions, with_target_for_its_variable(*line, rule->name));
        else if (recipe_line_may_start_build(*line))
            answer->hides_builds = true;
    }
}

static void follow_make_goals(MakeRules *rules, Strings goals, ToolAnswer *answer) {
    bool meets_own_variables = false;
    Strings queue = {0};
    strings_add_all(&queue, goals);
    for (size_t next = 0; next < queue.count; next++) {
        const char *name = queue.items[next];
        MakeRule *rule = make_rule_named(rules, text_or(text_after(name, "./"), name));
        if (rule->is_reached)
            continue;
        rule->is_reached = true;
        if (strchr(name, '$') && map_get(&rules->by_name, ".SECONDEXPANSION"))
            answer->is_partial = true;
        const char *path = path_from(rules->folder, rule->name);
        PatternFit fit = PATTERN_NONE;
        if (!rule->recipe.count && !name_is(NAME_TEXT, rule->name) && path_is_file(path))
            fit = apply_pattern_rules(rules, rule->name, &queue);
        if (rule->is_target || fit != PATTERN_NONE)
            VEC_PUSH(answer->outputs, path);
        if (fit == PATTERN_FITS || (rule->recipe.count && *rule->recipe.items[0]))
            VEC_PUSH(answer->remakable, path);
        if (rule->has_own_variables)
            meets_own_variables = true;
        add_recursions(answer, rule, path);
        strings_add_all(&queue, names_among_words(rules, rule->needs));
    }
    // A target's own variables reach the recipes of its prerequisites, and may be in these lines.
    if (meets_own_variables && answer->recursions.count) {
        answer->recursions = (Strings){0};
        answer->hides_builds = true;
    }
}

// Each variable is a line "NAME = VALUE" or "NAME := VALUE", after a comment with its origin.
static Strings read_nvcc_settings(const char *variables) {
    Strings settings = {0};
    for (const char *at = strstr(variables, ORIGIN_IN_MAKEFILE); at;
         at = strstr(at + 1, ORIGIN_IN_MAKEFILE)) {
        const char *line = text_find_or_end(at + 1, '\n');
        Strings words = text_words(text_until(line + strspn(line, "\n"), "\r\n"), " ");
        if (words.count < 3 || !text_ends(words.items[2], "/nvcc"))
            continue;
        Strings value = {.items = words.items + 2, .count = words.count - 2};
        value.items[0] = "nvcc";
        VEC_PUSH(settings, text_format("%s=%s", words.items[0], strings_join(value, " ")));
    }
    return settings;
}

bool answer_of_make(const char *text, const char *folder, Strings goals, ToolAnswer *answer) {
    // The variables come first, and the value of one may hold any line.
    const char *heading = NULL;
    for (const char *at = strstr(text, MAKE_RULES_HEADING); at;
         at = strstr(at + 1, MAKE_RULES_HEADING))
        heading = at;
    if (!heading)
        return false;
    const char *variables = text_slice(text, (size_t)(heading - text));
    const char *default_goal = strstr(variables, DEFAULT_GOAL_LINE);
    if (!goals.count && default_goal) {
        const char *value = text_past(text_until(default_goal + 1, "\r\n"), "=");
        goals = (Strings){0};
        VEC_PUSH(goals, text_trim(text_or(value, "")));
    }
    MakeRules rules = read_make_rules(heading, folder);
    answer->has_clean_goal = make_rule_named(&rules, "clean")->is_target;
    follow_make_goals(&rules, goals, answer);
    answer->nvcc_settings = read_nvcc_settings(variables);
    return true;
}

// The graph has a line `"ID" [label="PATH"]` for each file. A rule with one input and one output is
// `"IN" -> "OUT" [label=" RULE"]`. Any other is `"ID" [label="RULE", shape=ellipse]`, followed by a
// bare `"ID" -> "OUT"` for each output.
ToolAnswer answer_of_ninja(const char *text, const char *folder) {
    Map paths = {0};
    Strings made = {0};
    bool is_phony = false;
    Strings lines = text_words(text, "\r\n");
    FOR_EACH (line, lines) {
        const char *label = text_past(*line, "\" [label=\"");
        const char *head = text_past(*line, "\" -> \"");
        if (**line != '"' || text_ends(*line, "[arrowhead=none]") ||
            text_ends(*line, "[arrowhead=none style=dotted]"))
            continue;
        if (head && !(label ? text_starts(label, " phony\"") : is_phony))
            VEC_PUSH(made, text_until(head, "\""));
        else if (label && text_ends(label, "shape=ellipse]"))
            is_phony = text_starts(label, "phony\"");
        else if (label && !head && text_ends(label, "\"]"))
            map_set(&paths, text_until(*line + 1, "\""), text_slice(label, strlen(label) - 2));
    }
    ToolAnswer answer = {0};
    FOR_EACH (id, made)
        if (map_get(&paths, *id))
            VEC_PUSH(answer.outputs, path_from(folder, map_get(&paths, *id)));
    answer.remakable = answer.outputs;
    return answer;
}
