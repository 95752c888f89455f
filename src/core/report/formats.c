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
    if (report->path_folder)
        buffer_printf(out, "export PATH=%s:\"$PATH\"\n", text_shell_quoted(report->path_folder));
}

// The text with `escape` before each of the `special` characters.
static const char *with_escapes(const char *text, const char *special, char escape) {
    Buffer escaped = {0};
    for (; *text; text++) {
        if (is_one_of(*text, special))
            buffer_add_char(&escaped, escape);
        buffer_add_char(&escaped, *text);
    }
    return buffer_text(&escaped);
}

// PowerShell also ends a string at a typographic quote, unless that is doubled.
static const char *powershell_quoted(const char *text) {
    static const char *const quotes[] = {"'", "\xe2\x80\x98", "\xe2\x80\x99", "\xe2\x80\x9a",
                                         "\xe2\x80\x9b"};
    Buffer quoted = {0};
    for (; *text; text++) {
        for (size_t i = 0; i < COUNT_OF(quotes); i++)
            if (text_starts(text, quotes[i]))
                buffer_add(&quoted, quotes[i]);
        buffer_add_char(&quoted, *text);
    }
    return text_format("'%s'", buffer_text(&quoted));
}

static const char *tcl_quoted(const char *text) {
    return text_format("\"%s\"", with_escapes(text, "\\\"$[]{}", '\\'));
}

static void write_modulefile(const Report *report, Buffer *out) {
    buffer_add(out, "#%Module\n" GENERATED);
    buffer_printf(out, "module-whatis \"CUDA builds for %s\"\n",
                  targets_text(report->plan.targets));
    FOR_EACH (assignment, report->assignments)
        buffer_printf(out, "setenv %s %s\n", assignment->name, tcl_quoted(assignment->value));
    if (report->path_folder)
        buffer_printf(out, "prepend-path PATH %s\n", tcl_quoted(report->path_folder));
}

static void write_powershell(const Report *report, Buffer *out) {
    FOR_EACH (assignment, report->assignments)
        buffer_printf(out, "$env:%s = %s\n", assignment->name,
                      powershell_quoted(assignment->value));
    if (report->path_folder)
        buffer_printf(out, "$env:PATH = %s + [IO.Path]::PathSeparator + $env:PATH\n",
                      powershell_quoted(report->path_folder));
}

// The lines are for a batch file, where a percent sign is doubled.
static void write_cmd(const Report *report, Buffer *out) {
    FOR_EACH (assignment, report->assignments)
        buffer_printf(out, "set \"%s=%s\"\n", assignment->name,
                      with_escapes(assignment->value, "%", '%'));
    if (report->path_folder)
        buffer_printf(out, "set \"PATH=%s;%%PATH%%\"\n",
                      with_escapes(report->path_folder, "%", '%'));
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
    {"env", &CONSUMER_NVCC, write_env, "exec", RELEASE_AS_INSTALLED, .is_environment = true},
    {"powershell", &CONSUMER_NVCC, write_powershell, "exec", RELEASE_AS_INSTALLED,
     .is_environment = true},
    {"cmd", &CONSUMER_NVCC, write_cmd, "exec", RELEASE_AS_INSTALLED, .is_environment = true},
    {"modulefile", &CONSUMER_NVCC, write_modulefile, "exec", RELEASE_AS_INSTALLED,
     .is_environment = true},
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
    if (format->is_environment || text_equal(format->name, "make")) {
        adapted->project = environment_variable_of(variable);
        return adapted->project != NULL;
    }
    if (text_equal(format->name, "cmake")) {
        adapted->write = write_initial_cache;
        return variable->form == FORM_CACHE || variable->form == FORM_SWITCH;
    }
    return text_is_among(format->name, "json numbers dotted");
}
