#include "core/report/project_table.h"

#include "core/consumer/entry_list.h"
#include "core/consumer/projects.h"
#include "core/report/json.h"

// Past this many, the entries that a project takes are left to the messages that concern them.
enum { MOST_ENTRIES_SHOWN = 6 };

// What a project does about PTX, where its list has no say.
static const char *const PTX_TEXTS[] = {
    [PTX_RULE_EACH] = "adds PTX",
    [PTX_RULE_HIGHEST] = "adds highest PTX",
    [PTX_RULE_NONE] = "no PTX",
    [PTX_RULE_ONLY] = "only PTX",
    [PTX_RULE_SPLIT] = "needs both cubin and PTX",
};

// The assignment for 8.0 and 9.0, or for 8.0 alone where that is all that the project takes.
static const char *example_of(const ListVariable *variable) {
    const Consumer *consumer = variable->consumer;
    if (consumer->notation->speller == &CONSUMER_NVCC)
        return text_format("%s=-gencode=...", variable->name);
    Targets targets = targets_from_text("sm_80 sm_90");
    if (consumer->takes_one)
        targets = targets_from_text("sm_80");
    if (!consumer_decides_ptx(consumer))
        targets = targets_from_text("sm_80 sm_90 compute_90");
    Assignment example = assignment_make(variable, consumer_write(consumer, targets));
    return assignment_text(&example);
}

static const char *limits_of(const Consumer *consumer) {
    Strings limits = {0};
    const char *entries = consumer->notation->entries;
    const char *highest = text_after(entries, "..");
    if (consumer->takes_one)
        VEC_PUSH(limits, "one architecture");
    if (highest)
        VEC_PUSH(limits, text_format("up to %s", highest));
    else if (*entries && text_words(entries, " ").count <= MOST_ENTRIES_SHOWN)
        VEC_PUSH(limits, text_format("only %s", entries));
    else if (*entries)
        VEC_PUSH(limits, "a closed list");
    if (!*consumer->notation->suffixes)
        VEC_PUSH(limits, "no a or f");
    if (consumer_decides_ptx(consumer))
        VEC_PUSH(limits, PTX_TEXTS[consumer->ptx]);
    if (!limits.count)
        return NULL;
    return strings_join(limits, "; ");
}

void project_table_page(Page *page) {
    Table table = {0};
    Strings unchecked = {0};
    TABLE_ROW(&table, "PROJECT", "EXAMPLE", "LIMITS");
    Projects projects = projects_all();
    FOR_EACH (project, projects) {
        const Consumer *consumer = &project->consumer;
        const ListVariable *variable = project_variable(project);
        if (text_starts(project->release, "none"))
            VEC_PUSH(unchecked, consumer->id);
        if (variable)
            TABLE_ROW(&table, consumer->id, example_of(variable), limits_of(consumer));
        else
            TABLE_ROW(&table, consumer->id, NULL, "a fixed list: use exec --force");
    }
    page_table(page, table);
    page_paragraph(page, "",
                   text_format("-f json names the release that each row was checked against. No "
                               "release has confirmed %s.",
                               strings_sentence(unchecked, "or", unchecked.count)));
    page_paragraph(page, "",
                   "--for also takes cudaarchs (CMake), torch (cpp_extension), torch-cmake "
                   "(find_package(Torch)), gencode, clang, bazel, xla and cupy.");
}

static void write_project(Json *json, const Project *project) {
    const Consumer *consumer = &project->consumer;
    const ListVariable *variable = project_variable(project);
    json_open(json, NULL, '{');
    json_string(json, "name", consumer->id);
    json_string(json, "release", project->release);
    json_string(json, "variable", variable ? variable->name : NULL);
    json_string(json, "example", variable ? example_of(variable) : NULL);
    json_string(json, "limits", variable ? limits_of(consumer) : NULL);
    json_string(json, "advice", project->advice);
    json_close(json, '}');
}

void project_table_json(Buffer *out) {
    Json json = json_begin(out);
    json_open(&json, "projects", '[');
    Projects projects = projects_all();
    FOR_EACH (project, projects)
        write_project(&json, project);
    json_close(&json, ']');
    json_end(&json, &(Diagnostics){0});
}
