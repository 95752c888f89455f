#include "commands/exec/evidence/generated.h"

#include "base/arena.h"
#include "base/map.h"
#include "os/child.h"
#include "os/file.h"
#include "read/compiles/build_names.h"

enum { LARGEST_RULES_FILE = 1 << 30 };

bool generated_is_folder(const char *folder) {
    Strings marks = name_patterns(NAME_GENERATED);
    FOR_EACH (mark, marks)
        if (path_exists(path_join(folder, *mark)))
            return true;
    return false;
}

static Strings lines_of(const char *path) {
    Buffer text = {0};
    file_read(path, LARGEST_RULES_FILE, &text);
    return text_words(buffer_text(&text), "\r\n");
}

// A ninja statement, or a target of CMake's makefiles.
typedef struct {
    Strings files;
    const char *needs; // the names of other rules, as ninja writes them
    bool is_reached;
} Rule;

typedef struct {
    const char *folder;
    VEC(Rule *) rules;
    Map by_name;
} Graph;

static Rule *add_rule(Graph *graph, Strings names) {
    Rule *rule = arena_alloc(sizeof *rule);
    *rule = (Rule){.needs = ""};
    VEC_PUSH(graph->rules, rule);
    FOR_EACH (name, names)
        map_set(&graph->by_name, *name, rule);
    return rule;
}

// The names up to a colon or the end, where it leaves the cursor. A $ makes the next character
// ordinary.
static Strings ninja_names(const char **cursor) {
    Strings names = {0};
    const char *c = *cursor + strspn(*cursor, " |");
    while (*c && *c != ':') {
        Buffer name = {0};
        for (; *c && !is_one_of(*c, " :"); c++) {
            if (*c == '$' && c[1])
                c++;
            buffer_add_char(&name, *c);
        }
        VEC_PUSH(names, buffer_text(&name));
        c += strspn(c, " |");
    }
    *cursor = c;
    return names;
}

// `statement` is "OUTPUT...: COMMAND INPUT...".
static void add_ninja_statement(Graph *graph, const char *statement) {
    Strings outputs = ninja_names(&statement);
    const char *command = text_after(statement, ": ");
    if (!command)
        return;
    Rule *rule = add_rule(graph, outputs);
    rule->needs = text_find_or_end(command, ' ');
    if (text_equal(text_until(command, " "), "phony"))
        return;
    FOR_EACH (output, outputs)
        VEC_PUSH(rule->files, path_from(graph->folder, *output));
}

// With several configurations, CMake keeps the statements of each in a file of its own.
static void add_ninja_rules(Graph *graph) {
    Strings files = folder_find(path_join(graph->folder, "CMakeFiles"), "impl-");
    VEC_PUSH(files, path_join(graph->folder, "build.ninja"));
    FOR_EACH (file, files) {
        Strings lines = lines_of(*file);
        FOR_EACH (line, lines)
            if (text_starts(*line, "build "))
                add_ninja_statement(graph, *line + strlen("build "));
    }
}

// "app" for sub/CMakeFiles/app.dir.
static const char *target_of(const char *target_folder) {
    const char *name = path_name(target_folder);
    if (!text_ends(name, ".dir"))
        return name;
    return text_slice(name, strlen(name) - strlen(".dir"));
}

// For make, CMake lists each target's outputs in the script that cleans them, one to a line.
static void add_makefile_rules(Graph *graph) {
    Strings targets = lines_of(path_join(graph->folder, "CMakeFiles/TargetDirectories.txt"));
    FOR_EACH (target, targets) {
        Strings lines = lines_of(path_join(*target, "cmake_clean.cmake"));
        if (!lines.count)
            continue;
        Rule *rule = add_rule(graph, command_of(target_of(*target), NULL));
        const char *start = path_parent(path_parent(*target));
        FOR_EACH (line, lines) {
            const char *quoted = text_after(text_trim(*line), "\"");
            if (quoted)
                VEC_PUSH(rule->files, path_from(start, text_until(quoted, "\"")));
        }
    }
}

// "app" for the steps of a target, such as sub/CMakeFiles/app.dir/all. A folder's sub/all stays.
static const char *rule_name(const char *goal) {
    if (text_ends(path_parent(goal), ".dir"))
        return target_of(path_parent(goal));
    return goal;
}

// Each is a line such as "CMakeFiles/app.dir/all: sub/CMakeFiles/library.dir/all".
static void add_makefile_needs(Graph *graph) {
    Strings lines = lines_of(path_join(graph->folder, "CMakeFiles/Makefile2"));
    FOR_EACH (line, lines) {
        if (!strstr(*line, "/all: ") || !text_ends(*line, "/all"))
            continue;
        const char *name = rule_name(text_until(*line, ":"));
        Rule *rule = map_get(&graph->by_name, name);
        if (!rule)
            rule = add_rule(graph, command_of(name, NULL));
        rule->needs = text_format("%s %s", rule->needs, rule_name(text_past(*line, ": ")));
    }
}

static Graph read_graph(const char *folder) {
    Graph graph = {.folder = folder};
    add_makefile_rules(&graph);
    add_makefile_needs(&graph);
    add_ninja_rules(&graph);
    return graph;
}

Strings generated_outputs(const char *folder) {
    Strings outputs = {0};
    Graph graph = read_graph(folder);
    FOR_EACH (rule, graph.rules)
        strings_add_all(&outputs, (*rule)->files);
    return outputs;
}

Strings generated_outputs_for(const char *folder, Strings goals) {
    Strings outputs = {0};
    Graph graph = read_graph(folder);
    Strings queue = {0};
    FOR_EACH (goal, goals)
        VEC_PUSH(queue, rule_name(*goal));
    for (size_t next = 0; next < queue.count; next++) {
        Rule *rule = map_get(&graph.by_name, queue.items[next]);
        if (!rule || rule->is_reached)
            continue;
        rule->is_reached = true;
        strings_add_all(&outputs, rule->files);
        const char *needs = rule->needs;
        strings_add_all(&queue, ninja_names(&needs));
    }
    return outputs;
}

const char *generated_cmake_setting(const char *folder, const char *name) {
    Strings lines = lines_of(path_join(folder, "CMakeCache.txt"));
    const char *start = text_format("%s:", name);
    FOR_EACH (line, lines)
        if (text_starts(*line, start))
            return text_past(*line, "=");
    return NULL;
}
