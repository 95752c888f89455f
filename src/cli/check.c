#include "archive/scan.h"
#include "cli/check_list.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "consumer/lists.h"
#include "emit/check_report.h"
#include "plan/advice.h"

enum { MOST_NAMED = 4 };

// With the installed toolkit where that serves the fleet; else with the toolkits that would.
static const char *rebuild_advice(const Request *request) {
    Request trial = *request;
    trial.policy.allow_uncovered = false;
    Diagnostics diags = {0};
    Plan plan = plan_make(&trial, &diags);
    if (!diag_status(&diags) && version_known(trial.toolkit.version))
        return text_format("rebuild with %s", list_gencode(plan.targets));
    trial.toolkit = toolkit_any();
    plan = plan_make(&trial, &diags);
    return text_format("rebuild with %s; %s",
                       plan.targets.count ? list_gencode(plan.targets) : "other flags",
                       advice_for_fleet(&trial));
}

static void report_file(Session *session, FileCheck *check, const char **rebuild) {
    const Policy *policy = &session->request.policy;
    FOR_EACH (outcome, check->outcomes) {
        Verdict verdict = outcome->judgement.verdict;
        if (verdict < VERDICT_JIT)
            continue;
        *rebuild = *rebuild ? *rebuild : rebuild_advice(&session->request);
        if (outcome->judgement.obstacle != OBSTACLE_DRIVER_DROPPED_GPU)
            outcome->fix =
                outcome->fix ? text_format("%s. Or %s", outcome->fix, *rebuild) : *rebuild;
        outcome_report(outcome, check->file->path,
                       policy->allow_uncovered ||
                           (verdict == VERDICT_PARTIAL && policy->allow_partial),
                       &session->diags);
        Diagnostic *entry = VEC_LAST(session->diags);
        if (!strstr(outcome->why, targets_text(check->targets)))
            entry->detail = text_format("it holds: %s\n%s", targets_text(check->targets),
                                        entry->detail ? entry->detail : "");
    }
    if (check->assumption)
        diag_note(&session->diags, "picks-at-run-time", "%s", check->assumption)->place =
            check->file->path;
}

// One note for all files: on each group, the file that asks most of its driver speaks for the rest.
static void report_assumptions(Session *session, FileChecks checks) {
    Outcomes neediest = {0};
    Version toolkit = {0};
    bool lacked_zstd = false;
    FOR_EACH (check, checks) {
        lacked_zstd |= check->file->lacked_zstd;
        if (version_compare(check->file->toolkit, toolkit) > 0)
            toolkit = check->file->toolkit;
    }
    for (size_t g = 0; g < session->request.fleet.count; g++) {
        const Outcome *worst = NULL;
        FOR_EACH (check, checks) {
            const Outcome *outcome = &check->outcomes.items[g];
            if (outcome_runs(outcome) && (!worst || version_compare(outcome->judgement.code.ptx,
                                                                    worst->judgement.code.ptx) > 0))
                worst = outcome;
        }
        if (worst)
            VEC_PUSH(neediest, *worst);
    }
    outcomes_report_assumptions(neediest, toolkit, &session->diags);
    if (lacked_zstd)
        diag_note(&session->diags, "no-zstd",
                  "without libzstd.so.1, compressed link stubs were counted as kernels")
            ->fix = "install it if a file is reported as partial";
}

static void show_progress(const Scan *scan, const char *path) {
    output_progress(scan->files_read, path);
}

static void check_files(Session *session, bool as_json, Page *page) {
    Scan scan = {.diags = &session->diags, .progress = show_progress};
    FOR_EACH (path, session->options->operands)
        scan_path(&scan, *path);
    output_progress(0, NULL);

    FilesReport report = {
        .fleet = session->request.fleet, .files_read = scan.files_read, .diags = &session->diags};
    const char *rebuild = NULL;
    FOR_EACH (file, scan.files) {
        VEC_PUSH(report.checks, file_check(file, report.fleet));
        report_file(session, VEC_LAST(report.checks), &rebuild);
    }
    report_assumptions(session, report.checks);
    if (!scan.files.count && session_is_sound(session))
        diag_error(&session->diags, STATUS_UNSERVED, "no-gpu-code",
                   "found no GPU code in %s, so nothing was checked",
                   strings_sentence(session->options->operands, "or", MOST_NAMED))
            ->fix = "name the file that holds the kernels; it may be a library that this one loads";
    session_apply_strict(session);
    if (as_json)
        files_report_json(&report, &page->text);
    else
        files_report_page(&report, page);
}

int command_check(Session *session) {
    const Options *options = session->options;
    bool as_json = output_wants_json(options, &session->diags);
    if (!options->archs == !options->operands.count)
        options_reject(&session->diags, "check takes either paths or --archs LIST",
                       "for example: gpuarch check build/app; quote a list that has spaces");
    session_read(session);
    session_find_toolkit(session, ORDER_CMAKE, TOOLKIT_OPTIONAL);
    session_complete_fleet(session);
    Page page = output_page(options);
    if (session_is_sound(session))
        (options->archs ? check_list : check_files)(session, as_json, &page);
    return (int)(page.text.size ? output_report(options, &page.text, &session->diags)
                                : output_diagnostics(options, &session->diags));
}
