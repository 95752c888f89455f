#include "commands/exec/evidence/makefile.h"

#include "base/arena.h"
#include "base/map.h"
#include "os/file.h"
#include "read/compiles/build_names.h"

// Variables may refer to each other in a circle, or double in size at each step.
enum { DEEPEST_REFERENCE = 16, MOST_EXPANDED = 16 << 20 };
// Makefiles may include each other in a circle.
enum { MOST_INCLUDED = 256 };

typedef struct {
    Strings needs;
    Strings scripts;
} Rule;

typedef struct {
    Map variables;
    Map overrides;          // from the command, which the makefile cannot change
    Map rules;              // a name -> its Rule
    VEC(Rule *) open_rules; // those to which a line with a tab belongs
    bool is_in_rule;
    const char *first_target;
    size_t expanded;
    const char *folder;
    Strings unread; // the lines that are yet to come, the next one last
    size_t included;
} Makefile;

static const char *value_of(const Makefile *makefile, const char *name) {
    return text_or(map_get(&makefile->overrides, name), map_get(&makefile->variables, name));
}

// `change` is the ".cu=.o" or "%.cu=obj/%.o" of a reference.
static const char *substitute(const char *text, const char *change) {
    Strings sides = text_fields(change, '=');
    if (sides.count != 2)
        return "";
    const char *ending = text_or(text_after(sides.items[0], "%"), sides.items[0]);
    const char *before = "";
    const char *after = sides.items[1];
    if (strchr(after, '%')) {
        before = text_until(after, "%");
        after += strlen(before) + 1;
    }
    Strings words = text_words(text, BLANKS);
    FOR_EACH (word, words) {
        if (!text_ends(*word, ending))
            continue;
        const char *stem = text_slice(*word, strlen(*word) - strlen(ending));
        *word = text_format("%s%s%s", before, stem, after);
    }
    return strings_join(words, " ");
}

// The bracket that closes the one at `open`, or the end of the text.
static const char *closing_bracket(const char *open) {
    int depth = 0;
    const char *c = open;
    for (; *c; c++) {
        if (is_one_of(*c, "({"))
            depth++;
        else if (is_one_of(*c, ")}") && --depth == 0)
            break;
    }
    return c;
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_REFERENCE deep
static const char *expand(Makefile *makefile, const char *text, int depth) {
    makefile->expanded += strlen(text) + 1;
    if (depth == DEEPEST_REFERENCE || makefile->expanded > MOST_EXPANDED)
        return "";
    Buffer result = {0};
    for (const char *c = text; *c; c++) {
        if (text_starts(c, "$@") && value_of(makefile, "@")) {
            makefile->expanded += strlen(value_of(makefile, "@"));
            if (makefile->expanded <= MOST_EXPANDED)
                buffer_add(&result, value_of(makefile, "@"));
            c++;
            continue;
        }
        if (*c != '$' || !is_one_of(c[1], "({")) {
            buffer_add_char(&result, *c);
            continue;
        }
        const char *end = closing_bracket(c + 1);
        if (!*end)
            break;
        const char *inside = expand(makefile, text_slice(c + 2, (size_t)(end - c - 2)), depth + 1);
        const char *name = text_until(inside, ":");
        const char *value = expand(makefile, text_or(value_of(makefile, name), ""), depth + 1);
        if (inside[strlen(name)])
            value = substitute(value, inside + strlen(name) + 1);
        makefile->expanded += strlen(value);
        if (makefile->expanded <= MOST_EXPANDED)
            buffer_add(&result, value);
        c = end;
    }
    return buffer_text(&result);
}

// `left` is what stands before the equals sign, with the "+", "?" or ":" of the operator.
static void read_assignment(Makefile *makefile, const char *left, const char *right) {
    Strings words = text_words(left, BLANKS "+?:");
    if (!words.count)
        return;
    makefile->is_in_rule = false;
    const char *name = *VEC_LAST(words);
    const char *earlier = map_get(&makefile->variables, name);
    char *value = text_trim(right);
    if (text_ends(left, ":"))
        value = text_copy(expand(makefile, value, 0));
    if (earlier && text_ends(left, "?"))
        return;
    if (earlier && text_ends(left, "+") && makefile->expanded <= MOST_EXPANDED) {
        value = text_format("%s %s", earlier, value);
        makefile->expanded += strlen(value);
    }
    map_set(&makefile->variables, name, value);
}

static void read_rule(Makefile *makefile, const char *left, const char *right) {
    Strings targets = text_words(expand(makefile, left, 0), BLANKS);
    const char *needs_text = text_until(expand(makefile, right, 0), ";");
    Strings needs = text_words(needs_text, BLANKS ":|");
    makefile->is_in_rule = true;
    makefile->open_rules.count = 0;
    FOR_EACH (target, targets) {
        bool is_special = (**target == '.' && !strchr(*target, '/')) || strchr(*target, '%');
        makefile->expanded += needs.count;
        if (is_special || makefile->expanded > MOST_EXPANDED)
            continue;
        if (!makefile->first_target)
            makefile->first_target = *target;
        Rule *known = map_get(&makefile->rules, *target);
        if (!known) {
            known = arena_alloc(sizeof *known);
            map_set(&makefile->rules, *target, known);
        }
        strings_add_all(&known->needs, needs);
        VEC_PUSH(makefile->open_rules, known);
    }
}

static void read_recipe_line(Makefile *makefile, const char *line) {
    if (!text_find_nocase(line, "make") && !text_find_nocase(line, "ninja"))
        return;
    makefile->expanded += makefile->open_rules.count;
    if (makefile->expanded > MOST_EXPANDED)
        return;
    FOR_EACH (rule, makefile->open_rules)
        VEC_PUSH((*rule)->scripts, line + strspn(line, BLANKS "@+-"));
}

// The first colon or equals sign outside brackets tells a rule from an assignment.
static void read_line(Makefile *makefile, const char *line) {
    for (const char *c = line; *c; c++) {
        if (is_one_of(*c, "({"))
            c = closing_bracket(c);
        if (!*c)
            return;
        if (*c == '=') {
            read_assignment(makefile, text_slice(line, (size_t)(c - line)), c + 1);
            return;
        }
        if (*c == ':' && !text_starts(c, ":=") && !text_starts(c, "::=")) {
            read_rule(makefile, text_slice(line, (size_t)(c - line)), c + 1);
            return;
        }
    }
}

static Strings joined_lines(const char *text) {
    Buffer joined = {0};
    for (const char *c = text; *c; c++) {
        const char *next_line = text_or(text_after(c, "\\\n"), text_after(c, "\\\r\n"));
        if (next_line) {
            buffer_add_char(&joined, ' ');
            c = next_line - 1;
        } else {
            buffer_add_char(&joined, *c);
        }
    }
    // The lines keep their blanks, since a leading tab marks a recipe.
    Strings lines = {0};
    char *rest = text_copy(buffer_text(&joined));
    while (rest)
        VEC_PUSH(lines, text_cut(&rest, '\n'));
    return lines;
}

static void put_next(Makefile *makefile, const char *text) {
    Strings lines = joined_lines(text);
    for (size_t i = lines.count; i > 0; i--)
        VEC_PUSH(makefile->unread, lines.items[i - 1]);
}

// The .d files of a compiler only list headers.
static void read_include(Makefile *makefile, const char *line) {
    Strings names = text_words(expand(makefile, text_past(line, "include"), 0), BLANKS);
    for (size_t i = names.count; i > 0 && makefile->included < MOST_INCLUDED; i--) {
        const char *path = path_from(makefile->folder, names.items[i - 1]);
        if (text_ends(path, ".d") || !path_is_file(path))
            continue;
        makefile->included++;
        put_next(makefile, text_or(file_text(path), ""));
    }
}

static const char *first_word(const char *line) {
    return text_until(line + strspn(line, BLANKS), BLANKS);
}

// What stands between define and endef is a variable's text, and no rule.
static void skip_definition(Makefile *makefile) {
    while (makefile->unread.count && !text_equal(first_word(*VEC_LAST(makefile->unread)), "endef"))
        makefile->unread.count--;
}

static void read_all_lines(Makefile *makefile) {
    while (makefile->unread.count) {
        const char *line = makefile->unread.items[--makefile->unread.count];
        if (*line == '\t' && makefile->is_in_rule)
            read_recipe_line(makefile, line);
        else if (text_is_among(first_word(line), "include -include sinclude"))
            read_include(makefile, text_until(line, "#"));
        else if (text_equal(first_word(line), "define"))
            skip_definition(makefile);
        else
            read_line(makefile, text_until(line, "#"));
    }
}

static MakefileWork reach(Makefile *makefile, Strings goals) {
    MakefileWork work = {0};
    Strings queue = {0};
    Map seen = {0};
    strings_add_all(&queue, goals);
    for (size_t next = 0; next < queue.count; next++) {
        const char *name = queue.items[next];
        Rule *rule = map_get(&makefile->rules, name);
        if (!rule || map_get(&seen, name))
            continue;
        map_set(&seen, name, rule);
        VEC_PUSH(work.outputs, name);
        strings_add_all(&queue, rule->needs);
        map_set(&makefile->variables, "@", text_copy(name));
        FOR_EACH (script, rule->scripts)
            if (**script != '#')
                VEC_PUSH(work.scripts, expand(makefile, *script, 0));
    }
    return work;
}

MakefileWork makefile_read(const char *text, const char *folder, Strings goals,
                           Strings assignments) {
    Makefile makefile = {.folder = folder};
    map_set(&makefile.variables, "MAKE", text_copy("make"));
    map_set(&makefile.variables, "CURDIR", text_copy("."));
    FOR_EACH (assignment, assignments) {
        const char *name = text_until(*assignment, "=");
        map_set(&makefile.overrides, name, text_copy(*assignment + strlen(name) + 1));
    }
    put_next(&makefile, text);
    read_all_lines(&makefile);
    const char *default_goal = text_or(value_of(&makefile, ".DEFAULT_GOAL"), makefile.first_target);
    Strings wanted = {0};
    strings_add_all(&wanted, goals);
    if (!goals.count && default_goal)
        VEC_PUSH(wanted, default_goal);
    return reach(&makefile, wanted);
}
