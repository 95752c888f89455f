#include "core/report/formats.h"

#include "core/report/cmake_variables.h"
#include "core/report/plan_report.h"

#define GENERATED "# Written by gpuarch. Change the inventory, not this file.\n"

static void write_bare_list(const Report *report, Buffer *out) {
    buffer_printf(out, "%s\n", consumer_write(report->speller, report->plan.listed));
}

static void write_cmake(const Report *report, Buffer *out) {
    buffer_add(out, GENERATED);
    FOR_EACH (assignment, report->assignments) {
        const char *cmake_list = strings_join(text_words(assignment->value, " "), ";");
        buffer_printf(out, "set(%s \"%s\")\n", assignment->name, cmake_list);
    }
}

static void write_ninja(const Report *report, Buffer *out) {
    buffer_add(out, GENERATED);
    FOR_EACH (assignment, report->assignments)
        buffer_printf(out, "%s = %s\n", assignment->name, assignment->value);
}

static void write_make(const Report *report, Buffer *out) {
    buffer_add(out, GENERATED);
    FOR_EACH (assignment, report->assignments)
        buffer_printf(out, "%s := %s\n", assignment->name, assignment->value);
}

static void write_env(const Report *report, Buffer *out) {
    FOR_EACH (assignment, report->assignments)
        buffer_printf(out, "export %s=%s\n", assignment->name,
                      text_shell_quoted(assignment->value));
}

// No list holds a quote, a percent sign or anything else that these two would interpret.
static void write_powershell(const Report *report, Buffer *out) {
    FOR_EACH (assignment, report->assignments)
        buffer_printf(out, "$env:%s = '%s'\n", assignment->name, assignment->value);
}

static void write_cmd(const Report *report, Buffer *out) {
    FOR_EACH (assignment, report->assignments)
        buffer_printf(out, "set \"%s=%s\"\n", assignment->name, assignment->value);
}

// $(gpuarch --for ...) keeps quotes as they are, so only a list that it would split gets them.
static void write_assignment(const Report *report, Buffer *out) {
    Assignment assignment = report->project_assignment;
    if (assignment.form == FORM_ENVIRONMENT && strchr(assignment.value, ' '))
        assignment.value = text_shell_quoted(assignment.value);
    buffer_printf(out, "%s\n", assignment_text(&assignment));
}

// A script for `cmake -C`.
static void write_initial_cache(const Report *report, Buffer *out) {
    const Assignment *assignment = &report->project_assignment;
    buffer_add(out, GENERATED);
    if (assignment->form == FORM_SWITCH)
        buffer_printf(out, "set(%s%s ON CACHE BOOL \"\" FORCE)\n", assignment->name,
                      assignment->value);
    else
        buffer_printf(out, "set(%s \"%s\" CACHE STRING \"\" FORCE)\n", assignment->name,
                      assignment->value);
}

const Format FORMAT_EXEC = {"exec", &CONSUMER_NVCC, NULL, "exec", RELEASE_AS_INSTALLED};

static const Format FORMATS[] = {
    {"gencode", &CONSUMER_NVCC, write_bare_list},
    {"cudaarchs", &CONSUMER_CMAKE, write_bare_list},
    {"torch", &CONSUMER_TORCH_EXTENSION, write_bare_list, NULL, RELEASE_AS_INSTALLED},
    {"cmake", &CONSUMER_CMAKE, write_cmake, "cmake", RELEASE_AS_STATED},
    {"ninja", &CONSUMER_NVCC, write_ninja, "ninja"},
    {"make", &CONSUMER_NVCC, write_make, "make"},
    {"env", &CONSUMER_NVCC, write_env, "env", RELEASE_AS_INSTALLED},
    {"powershell", &CONSUMER_NVCC, write_powershell, "env", RELEASE_AS_INSTALLED},
    {"cmd", &CONSUMER_NVCC, write_cmd, "env", RELEASE_AS_INSTALLED},
    {"json", &CONSUMER_NVCC, plan_json_write},
    {"cmake-json", &CONSUMER_CMAKE, plan_json_write_for_cmake, "cmake", RELEASE_AS_STATED},
    {CMAKE_VARIABLES_FORMAT, &CONSUMER_CMAKE, cmake_variables_write_plan, "cmake",
     RELEASE_AS_STATED},
    {"clang", &CONSUMER_CLANG, write_bare_list},
    {"bazel", &CONSUMER_BAZEL, write_bare_list},
    {"xla", &CONSUMER_XLA, write_bare_list},
    {"numbers", &CONSUMER_NUMBERS, write_bare_list},
    {"dotted", &CONSUMER_DOTTED, write_bare_list},
};

const Format *format_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (text_equal(FORMATS[i].name, name))
            return &FORMATS[i];
    return NULL;
}

Strings format_names(void) {
    Strings names = {0};
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (!text_equal(FORMATS[i].name, CMAKE_VARIABLES_FORMAT))
            VEC_PUSH(names, FORMATS[i].name);
    return names;
}

// A project that is given an option may read the same list from the environment too.
static const ListVariable *environment_variable_of(const ListVariable *given) {
    ListVariables variables = list_variables_all();
    FOR_EACH (variable, variables)
        if (variable->consumer == given->consumer && variable->form == FORM_ENVIRONMENT)
            return variable;
    return NULL;
}

bool format_for_project(const Format *format, const ListVariable *variable, Format *adapted) {
    *adapted = (Format){"assignment", variable->consumer, write_assignment, .project = variable};
    if (!format)
        return true;
    adapted->reader = format->reader;
    adapted->write = format->write;
    if (text_is_among(format->name, "env powershell cmd make")) {
        adapted->project = environment_variable_of(variable);
        return adapted->project != NULL;
    }
    if (text_equal(format->name, "cmake")) {
        adapted->write = write_initial_cache;
        return variable->form == FORM_CACHE || variable->form == FORM_SWITCH;
    }
    return text_is_among(format->name, "json numbers dotted");
}
