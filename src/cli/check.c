// `gpuarch check`: judges built files, or a typed list.
#include "archive/scan.h"
#include "check/file_findings.h"
#include "cli/check_list.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "emit/check_report.h"
#include "emit/json.h"

enum { MOST_PATHS_NAMED = 4 };

static void show_progress(const Scan *scan, const char *path) {
    progress_show("checking", scan->files_read, path);
}

static FilesReport check_files(Session *session) {
    Strings paths = session->options->operands;
    Scan scan = {.diags = &session->diags, .progress = show_progress};
    FOR_EACH (path, paths)
        scan_path(&scan, *path);
    progress_clear();

    FilesReport report = {
        .fleet = session->request.fleet,
        .files_read = scan.files_read,
        .diags = &session->diags,
    };
    FOR_EACH (file, scan.files)
        VEC_PUSH(report.checks, file_check(file, report.fleet));
    file_findings_report(report.checks, &session->request, &session->diags);
    if (!scan.files.count && session_is_sound(session))
        diag_error(&session->diags, STATUS_UNSERVED, "no-gpu-code",
                   "found no GPU code in %s, so nothing was checked",
                   strings_sentence(paths, "or", MOST_PATHS_NAMED))
            ->fix = "name the file that holds the kernels; it may be a library that this one loads";
    session_apply_strict(session);
    return report;
}

static void expect_paths_or_list(const Options *options, Diagnostics *diags) {
    bool has_list = options->archs != NULL;
    bool has_paths = options->operands.count > 0;
    if (has_list == has_paths)
        options_reject(diags, "check takes either paths or --archs LIST",
                       "for example: gpuarch check build/app; quote a list that has spaces");
}

// A program that asked for JSON gets the diagnostics that way too, and can go by their codes. The
// file of -o keeps what it holds, since the fault may be that it is also an input.
static Status stop_early(const Session *session) {
    const Options *options = session->options;
    if (text_equal(options->format, "json") && !options->output) {
        Buffer document = {0};
        Json json = json_begin(&document);
        json_end(&json, &session->diags);
        output_result(options, &document);
    }
    return output_diagnostics(options, &session->diags);
}

int command_check(Session *session) {
    const Options *options = session->options;
    bool as_json = output_wants_json(options, &session->diags);
    expect_paths_or_list(options, &session->diags);
    session_read(session);
    session_find_toolkit(session, SEARCH_AS_CMAKE, TOOLKIT_OPTIONAL);
    session_complete_fleet(session);
    if (!session_is_sound(session))
        return (int)stop_early(session);

    Page page = output_page(options);
    if (options->archs) {
        check_list(session, as_json, &page);
    } else {
        FilesReport report = check_files(session);
        if (as_json)
            files_report_json(&report, &page.text);
        else
            files_report_page(&report, &page);
    }
    if (!page.text.size)
        return (int)stop_early(session);
    return (int)output_report(options, &page.text, &session->diags);
}
