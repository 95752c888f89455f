#include "core/request/build_environment.h"

#include "base/embedded.h"
#include "os/file.h"

enum {
    TOOLKIT_VARIABLE_NAME,
    TOOLKIT_VARIABLE_HOLDS,
    TOOLKIT_VARIABLE_CHOSEN,
    TOOLKIT_VARIABLE_FORCED,
    TOOLKIT_VARIABLE_READERS,
    TOOLKIT_VARIABLE_COLUMNS
};

static Rows toolkit_variable_rows(void) {
    return embedded_table("data/toolkit-variables.tsv", TOOLKIT_VARIABLE_COLUMNS);
}

// A launcher such as ccache may stand before the program, and options after it. Both stay, and so
// does a choice of clang, which takes its toolkit from CUDA_PATH.
static const char *command_with_nvcc(const char *inherited, const char *nvcc) {
    if (!inherited)
        return nvcc;
    Strings words = text_words(inherited, " ");
    if (path_exists(inherited) || !words.count) {
        words.count = 0;
        VEC_PUSH(words, inherited);
    }
    if (strstr(path_name(words.items[0]), "clang"))
        return inherited;
    size_t program = 0;
    while (program < words.count && !strstr(path_name(words.items[program]), "nvcc"))
        program++;
    if (program == words.count)
        program = 0;
    words.items[program] = nvcc;
    return strings_join(words, " ");
}

Assignments toolkit_variables(ToolkitOccasion occasion, const char *folder, const char *nvcc) {
    size_t rule_column =
        occasion == TOOLKIT_IS_CHOSEN ? TOOLKIT_VARIABLE_CHOSEN : TOOLKIT_VARIABLE_FORCED;
    Assignments assignments = {0};
    Rows rows = toolkit_variable_rows();
    FOR_EACH (row, rows) {
        Assignment assignment = {.name = row->items[TOOLKIT_VARIABLE_NAME], .value = folder};
        const char *inherited = env_get(assignment.name);
        if (text_equal(row->items[TOOLKIT_VARIABLE_HOLDS], "program"))
            assignment.value = command_with_nvcc(inherited, nvcc);
        const char *rule = row->items[rule_column];
        if (text_equal(rule, "always") || (text_equal(rule, "if-set") && inherited))
            VEC_PUSH(assignments, assignment);
    }
    return assignments;
}

Assignments variables_of_chosen_toolkit(const Toolkit *toolkit) {
    Assignments assignments =
        toolkit_variables(TOOLKIT_IS_CHOSEN, toolkit->root, path_absolute(toolkit->nvcc));
    if (!toolkit->clang)
        return assignments;
    FOR_EACH (assignment, assignments)
        if (text_equal(assignment->name, "CUDACXX") &&
            !strstr(assignment->value, path_name(toolkit->clang)))
            assignment->value = toolkit->clang;
    return assignments;
}

const char *toolkit_folder_for_path(const Toolkit *toolkit) {
    const char *nvcc = path_absolute(toolkit->nvcc);
    // A wrapper of another name would not answer to "nvcc".
    if (!text_equal(path_name(nvcc), program_file_name("nvcc")))
        return path_join(toolkit->root, "bin");
    return path_parent(nvcc);
}

Strings toolkit_variable_names(const char *holding) {
    Strings names = {0};
    Rows rows = toolkit_variable_rows();
    FOR_EACH (row, rows) {
        // Those that --force leaves alone lead to the libraries, and not to the compiler.
        bool leads_to_nvcc = !text_equal(row->items[TOOLKIT_VARIABLE_FORCED], "-");
        if (leads_to_nvcc && text_equal(row->items[TOOLKIT_VARIABLE_HOLDS], holding))
            VEC_PUSH(names, row->items[TOOLKIT_VARIABLE_NAME]);
    }
    return names;
}

Assignment force_cuda_assignment(void) {
    return (Assignment){.name = "FORCE_CUDA", .value = text_or(env_get("FORCE_CUDA"), "1")};
}
