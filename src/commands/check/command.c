// `gpuarch check`: judges a typed list, a compilation database or built files.
#include "commands/check/check_files.h"
#include "commands/check/files/report.h"
#include "commands/check/lists/compile_check.h"
#include "commands/check/lists/report.h"
#include "commands/commands.h"
#include "core/consumer/typed_list.h"
#include "core/report/cmake_variables.h"
#include "core/report/json.h"
#include "core/report/output.h"
#include "core/report/page.h"
#include "core/request/consumer_choice.h"
#include "os/path.h"
#include "read/compiles/compile_database.h"

enum { MOST_OPERANDS_NAMED = 4 };

static bool has_format(const Options *options, const char *format) {
    return text_equal(options->format, format);
}

static Page page_in_format(const Options *options) {
    Page page = output_page(options);
    page.is_markdown = has_format(options, "markdown");
    page.colour &= !page.is_markdown;
    return page;
}

// The CMake module shows the findings itself.
static Status report_to_cmake(const Options *options, CmakeSpellings spellings,
                              const Request *request, const Diagnostics *diags) {
    Buffer script = {0};
    cmake_variables_write_check(spellings, request, diags, &script);
    return output_report(options, &script, diags);
}

// A program that asked for JSON gets the diagnostics that way too, and can go by their codes. The
// file of -o keeps what it holds, since the fault may be that it is also an input.
static Status stop_early(const Options *options, const Request *request, const Diagnostics *diags) {
    if (has_format(options, CMAKE_VARIABLES_FORMAT))
        return report_to_cmake(options, (CmakeSpellings){0}, request, diags);
    Page page = page_in_format(options);
    if (has_format(options, "json")) {
        Json json = json_begin(&page.text);
        json_end(&json, diags);
    } else if (page.is_markdown) {
        page_diagnostics(&page, diags);
    }
    if (page.text.size && !options->output)
        output_result(options, &page.text);
    return output_diagnostics(options, diags);
}

// `gpuarch check --archs`: judges a typed list.

static void reject_if_no_list(const char *text, const ArchList *list, Diagnostics *diags) {
    if (list->targets.count)
        return;
    if (!list->faults.count)
        options_reject(diags, "--archs names no architecture",
                       "write it like --archs \"80-real;90\", and quote it");
    else if (!list->keyword && !strpbrk(text, DIGITS))
        options_reject(
            diags, text_format("--archs: '%s' is not a list of architectures", text_excerpt(text)),
            "write it like \"80-real;90\" or \"8.0;9.0+PTX\", or give nvcc's -gencode flags");
}

static void reject_if_unclear(const TypedList *typed, Diagnostics *diags) {
    if (typed->rivals.count)
        options_reject(diags,
                       text_format("--archs sets more than one list: %s",
                                   text_excerpt(strings_join(typed->rivals, " and "))),
                       "give one of them at a time");
    else if (strchr(typed->list, '$') && !pasted_has_flags(typed->list))
        options_reject(diags,
                       text_format("--archs: '%s' holds a variable", text_excerpt(typed->list)),
                       "write the list that it stands for");
}

static void note_unknown_variable(const TypedList *typed, Diagnostics *diags) {
    Diagnostic *note = diag_add(
        diags, "reader-assumed",
        "%s is not a known variable; assumed that it gives just the targets that are shown",
        typed->unknown_name);
    note->fix = "name its reader with --for";
}

// A stated PyTorch says that a list of capabilities is for it, whatever stands between them.
static TypedList identify_list(const Options *options, Diagnostics *diags) {
    if (options->project)
        return typed_list_for(consumer_named(options->project, diags), options->archs);
    TypedList typed = typed_list_identify(options->archs);
    if (typed.unknown_name)
        note_unknown_variable(&typed, diags);
    if (typed.consumer != &CONSUMER_DOTTED || typed.variable.name || typed.unknown_name)
        return typed;
    const Consumer *of_package = consumer_of_stated_package(options);
    if (of_package)
        return typed_list_for(of_package, options->archs);
    Diagnostic *note = diag_add(diags, "reader-assumed",
                                "assumed that the list is for a build that takes commas, and "
                                "makes a cubin for each entry");
    note->fix = "name its reader with --for; TORCH_CUDA_ARCH_LIST, for one, takes no commas";
    return typed;
}

static Status check_list(const Options *options, const TypedList *typed, const Request *request,
                         Diagnostics *diags) {
    ArchList list = typed_list_read(typed, &request->consumer, &request->toolkit);
    reject_if_no_list(typed->list, &list, diags);
    if (!can_go_on(diags))
        return stop_early(options, request, diags);
    if (!version_known(request->toolkit.version))
        diag_add(diags, "toolkit-assumed",
                 "no toolkit is known; assumed one that accepts the list, and whose PTX the "
                 "drivers read")
            ->fix = "name it with --cuda X.Y or --nvcc";

    ListCheck check = list_check(list, request, NULL, diags);
    check.corrected = list_check_respell(&check, typed, &request->toolkit);
    diag_apply_strict(diags);
    if (has_format(options, CMAKE_VARIABLES_FORMAT)) {
        CmakeSpellings spellings = {list_as_flags(&check.list),
                                    list_check_for_torch_cmake(&check, request)};
        return report_to_cmake(options, spellings, request, diags);
    }
    Page page = page_in_format(options);
    if (has_format(options, "json"))
        list_report_json(&check, request, diags, &page.text);
    else
        list_report_page(&check, &request->toolkit, diags, &page);
    return output_report(options, &page.text, diags);
}

// `gpuarch check compile_commands.json`: judges the compiles before they run.

// Whether the paths to check are compilation databases: files whose names all end in .json.
static bool check_compiles_wanted(const Options *options) {
    FOR_EACH (path, options->operands)
        if (!text_ends_nocase(*path, ".json") || path_is_folder(*path))
            return false;
    return options->operands.count > 0;
}

// Each compile is judged with its own compiler, unless the command line names one for all.
static Compilers compilers_for(const Options *options, const Request *request) {
    Compilers compilers = {.fallback = &request->toolkit};
    if (!options->nvcc && !options_set_policy(options, "cuda"))
        compilers.ask = trusted_compiler_of_command;
    return compilers;
}

static void report_nothing_judged(const Options *options, const CompileCheck *check,
                                  Diagnostics *diags) {
    const char *paths = strings_sentence(options->operands, "or", MOST_OPERANDS_NAMED);
    const char *lack = "CUDA compile";
    if (check->count)
        lack = "CUDA compile whose architectures can be told";
    Diagnostic *error =
        diag_add(diags, "no-gpu-code", "found no %s in %s, so nothing was checked", lack, paths);
    error->fix = "check the built files; CMake leaves custom commands, such as those of "
                 "find_package(CUDA), out of this file";
}

// The toolkit decides nvcc's default, the targets that are refused, and the driver that is needed.
static void note_assumed_toolkit(const Request *request, Compiles compiles, Diagnostics *diags) {
    Strings absent = {0};
    FOR_EACH (compile, compiles)
        if (compile->is_toolkit_assumed && !compile->unread)
            strings_add_unique(&absent, compile->words.items[0]);
    if (!absent.count)
        return;
    Diagnostic *note = diag_add(
        diags, "toolkit-assumed",
        "did not run %s, which gpuarch's own search does not find; assumed %s",
        strings_sentence(absent, "or", MOST_OPERANDS_NAMED), toolkit_name(&request->toolkit));
    note->fix = "name that compiler with --nvcc, or its release with --cuda X.Y";
}

static Status check_compiles(const Options *options, const Request *request, Diagnostics *diags) {
    Compilers compilers = compilers_for(options, request);
    Compiles compiles = {0};
    FOR_EACH (path, options->operands)
        if (!compiles_read(*path, &compilers, &compiles, diags))
            return stop_early(options, request, diags);
    note_assumed_toolkit(request, compiles, diags);
    FleetKind kind = request->origin.stated.count ? FLEET_IS_NAMED : FLEET_IS_THIS_MACHINE;
    CompileCheck check = compile_check(compiles, request, kind, diags);
    if (!check.sets.count)
        report_nothing_judged(options, &check, diags);
    diag_apply_strict(diags);
    if (has_format(options, CMAKE_VARIABLES_FORMAT))
        return report_to_cmake(options, (CmakeSpellings){0}, request, diags);
    Page page = page_in_format(options);
    if (has_format(options, "json"))
        compile_report_json(&check, diags, &page.text);
    else
        compile_report_page(&check, diags, &page);
    return output_report(options, &page.text, diags);
}

// `gpuarch check PATH`: judges files, environments and images.

typedef struct {
    const Options *options;
    Buffer whole; // for -o, which replaces its file in one step
    Status status;
} JsonOutput;

static bool write_json_piece(void *context, const Buffer *piece) {
    JsonOutput *output = context;
    if (output->options->output)
        buffer_add_bytes(&output->whole, piece->data, piece->size);
    else
        output->status = output_result(output->options, piece);
    return output->status == STATUS_OK;
}

static Status check_operands(const Options *options, const Request *request, Diagnostics *diags) {
    CheckOrder order = {
        .paths = options->operands,
        .platform = options->platform,
        .skips_libraries = options->no_libraries,
        .lists_every_kernel = options->kernels,
        .needs_gpu_code = true,
    };
    Inspection inspection = check_paths(&order, request, diags);
    diag_apply_strict(diags);
    if (has_format(options, CMAKE_VARIABLES_FORMAT))
        return report_to_cmake(options, (CmakeSpellings){0}, request, diags);
    FilesReport report = {&inspection, options->operands, diags};
    if (!has_format(options, "json")) {
        Page page = page_in_format(options);
        files_report_page(&report, &page);
        return output_report(options, &page.text, diags);
    }
    JsonOutput output = {.options = options};
    if (!files_report_json(&report, write_json_piece, &output))
        return output.status;
    return output_report(options, &output.whole, diags);
}

static void expect_paths_or_list(const Options *options, Diagnostics *diags) {
    bool has_list = options->archs != NULL;
    bool has_paths = options->operands.count > 0;
    if (has_list == has_paths)
        options_reject(diags, "check takes either paths or --archs LIST",
                       "for example: gpuarch check build/app; quote a list that has spaces");
}

int command_check(const Options *options, Diagnostics *diags) {
    if (!has_format(options, CMAKE_VARIABLES_FORMAT))
        output_wants_json(options, diags);
    expect_paths_or_list(options, diags);
    TypedList typed = {0};
    if (options->archs) {
        typed = identify_list(options, diags);
        reject_if_unclear(&typed, diags);
    }
    Request request = request_resolve(options, &(RequestHints){.reader = typed.consumer}, diags);
    if (!can_go_on(diags))
        return (int)stop_early(options, &request, diags);
    if (options->archs)
        return (int)check_list(options, &typed, &request, diags);
    if (check_compiles_wanted(options))
        return (int)check_compiles(options, &request, diags);
    return (int)check_operands(options, &request, diags);
}
