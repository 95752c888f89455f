// `gpuarch flags` and `gpuarch explain`: one plan, for a program or for a person.
#include "commands/commands.h"
#include "commands/flags/installer.h"
#include "core/consumer/entry_list.h"
#include "core/report/output.h"
#include "core/report/plan_report.h"
#include "core/report/project_table.h"
#include "core/request/build_environment.h"
#include "core/request/consumer_choice.h"
#include "core/request/planning.h"

// A report is planned for nvcc, unless --torch or --python says that the list is for PyTorch.
static Format format_for_report(const Options *options) {
    Format format = *format_find("json");
    const Consumer *of_package = consumer_of_stated_package(options);
    if (of_package)
        format.reader = of_package;
    return format;
}

static void reject_format_for(const char *name, const char *format, Diagnostics *diags) {
    options_reject(diags, text_format("-f %s cannot hold the list of --for %s", format, name),
                   "leave -f out, or use -f json");
}

// Makes the format one for the consumer or project that --for names. `named` is that of -f, or
// NULL.
static void apply_for(const Options *options, const Format *named, Format *format,
                      Diagnostics *diags) {
    const Consumer *consumer = consumer_named(options->project, diags);
    if (!consumer)
        return;
    const ListVariable *variable = variable_of_project(consumer);
    if (variable) {
        bool can_hold_it = format_for_project(named, variable, format);
        if (named && !can_hold_it)
            reject_format_for(consumer->id, named->name, diags);
        return;
    }
    if (named && !text_equal(named->name, "json") && named->reader != consumer)
        reject_format_for(consumer->id, named->name, diags);
    format->reader = consumer;
}

static void apply_separator(const char *separator, Format *format, Diagnostics *diags) {
    if (format->reader != &CONSUMER_NUMBERS && format->reader != &CONSUMER_DOTTED)
        options_reject(diags, "--separator is for -f numbers and -f dotted",
                       "every other list has the separator that its reader takes");
    else if (!*separator || strpbrk(separator, DIGITS "."))
        options_reject(
            diags,
            text_format("--separator '%s' would run the entries together", text_excerpt(separator)),
            "give one such as ',' or ' ', and quote it");
    else
        format->reader = entry_list_with_separator(format->reader, separator);
}

static Format choose_format(const Options *options, Diagnostics *diags) {
    Format format = *format_find("gencode");
    const Format *named = NULL;
    if (options->format) {
        named = format_find(options->format);
        if (!named) {
            options_reject(diags, text_format("unknown format '%s'", text_excerpt(options->format)),
                           diag_suggest(options->format, format_names()));
            return format;
        }
        format = *named;
    }
    if (text_equal(format.name, "json"))
        format = format_for_report(options);
    if (options->project)
        apply_for(options, named, &format, diags);
    return format;
}

static int show_projects(const Options *options, Diagnostics *diags) {
    bool as_json = output_wants_json(options, diags);
    if (!can_go_on(diags))
        return (int)output_diagnostics(options, diags);
    Page page = output_page(options);
    if (as_json)
        project_table_json(&page.text);
    else
        project_table_page(&page);
    return (int)output_result(options, &page.text);
}

static void note_other_compiler(const Toolkit *toolkit, const Format *format, Diagnostics *diags) {
    if (diag_status(diags))
        return;
    if (toolkit->clang && text_equal(format->name, "gencode") && format->reader == &CONSUMER_NVCC)
        diag_add(diags, "clang-limit", "the compiler is clang, but these are nvcc's flags")->fix =
            "use -f clang";
    if (!toolkit->clang && format->reader == &CONSUMER_CLANG)
        diag_add(diags, "clang-limit",
                 "no clang was asked; assumed one that knows these targets and works with %s",
                 toolkit_name(toolkit))
            ->fix = "name it with --nvcc clang++";
}

// Lmod turns a modulefile into Lua, and copies these characters into its strings as they are.
static void reject_what_lmod_misreads(const Report *report, Diagnostics *diags) {
    Strings values = {0};
    VEC_PUSH(values, report->path_folder);
    FOR_EACH (assignment, report->assignments)
        VEC_PUSH(values, assignment->value);
    FOR_EACH (value, values) {
        if (!strpbrk(*value, "\"\\\n") && !strstr(*value, "]="))
            continue;
        options_reject(
            diags, text_format("a modulefile cannot hold '%s'", text_excerpt(*value)),
            "install the toolkit under a path without double quotes, backslashes or brackets");
        return;
    }
}

// What `exec` exports beside the lists. The toolkit is among that only where the user has named it.
static void complete_environment(const Options *options, Report *report, Diagnostics *diags) {
    VEC_PUSH(report->assignments, force_cuda_assignment());
    if (!options->nvcc)
        return;
    Assignments of_toolkit = variables_of_chosen_toolkit(&report->request.toolkit);
    FOR_EACH (assignment, of_toolkit)
        VEC_PUSH(report->assignments, *assignment);
    report->path_folder = toolkit_folder_for_path(&report->request.toolkit);
    if (text_equal(options->format, "modulefile"))
        reject_what_lmod_misreads(report, diags);
}

int command_flags(const Options *options, Diagnostics *diags) {
    if (installer_is_named(options->project))
        return command_installer(options, diags);
    if (text_equal(options->project, "list"))
        return show_projects(options, diags);
    Format format = choose_format(options, diags);
    if (options->separator && can_go_on(diags))
        apply_separator(options->separator, &format, diags);
    if (!can_go_on(diags))
        return (int)output_diagnostics(options, diags);

    Report report = report_make(options, &(BuildHints){0}, &format, diags);
    advise_on_project(report.project_assignment.consumer_id, diags);
    note_other_compiler(&report.request.toolkit, &format, diags);
    if (format.is_environment && !diag_status(diags))
        complete_environment(options, &report, diags);
    diag_apply_strict(diags);
    Status status = output_diagnostics(options, diags);
    if (status)
        return (int)status;
    Buffer result = {0};
    format.write(&report, &result);
    return (int)output_result(options, &result);
}

int command_explain(const Options *options, Diagnostics *diags) {
    if (installer_is_named(options->project))
        return command_installer(options, diags);
    if (text_equal(options->project, "list"))
        return show_projects(options, diags);
    bool as_json = output_wants_json(options, diags);
    Format format = format_for_report(options);
    if (options->project)
        apply_for(options, format_find("json"), &format, diags);
    if (!can_go_on(diags))
        return (int)output_diagnostics(options, diags);

    Report report = report_make(options, &(BuildHints){0}, &format, diags);
    advise_on_project(report.project_assignment.consumer_id, diags);
    diag_apply_strict(diags);
    if (!can_go_on(diags))
        return (int)output_diagnostics(options, diags);
    Page page = output_page(options);
    if (as_json)
        plan_json_write(&report, &page.text);
    else
        plan_page_write(&report, &page);
    return (int)output_report(options, &page.text, diags);
}
