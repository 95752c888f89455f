#include "commands/doctor/log/command.h"

#include "commands/doctor/log/log.h"
#include "core/report/json.h"
#include "core/report/output.h"
#include "core/request/resolve.h"

static void drop_facts(Log *log, const char *kinds) {
    size_t kept = 0;
    FOR_EACH (fact, log->facts)
        if (!text_is_among(fact->kind, kinds))
            log->facts.items[kept++] = *fact;
    log->facts.count = kept;
}

// The log may come from another machine, so a default inventory does not count.
static void apply_options_to_log(const Options *options, const Request *request, Log *log) {
    if (options->drivers.count)
        drop_facts(log, "driver");
    if (request->origin.source == FLEET_FROM_COMMAND || request->origin.has_visible) {
        drop_facts(log, "gpu");
        log->gpus = request->fleet;
        FOR_EACH (gpu, log->gpus)
            log_add_fact(log, "gpu", group_describe(gpu), 0);
    }
    FOR_EACH (option, options->drivers)
        log_add_fact(log, "driver", option->version, 0);
    if (options->nvcc || options_set_policy(options, "cuda")) {
        drop_facts(log, "toolkit");
        log_add_fact(log, "toolkit", version_text(request->toolkit.version), 0);
    }
    FOR_EACH (setting, options->policy) {
        if (!text_equal(setting->key, "torch"))
            continue;
        drop_facts(log, "torch torch-cuda torch-list");
        log_add_fact(log, "torch", setting->value, 0);
    }

    const char *driver = log_only_fact(log, "driver");
    FOR_EACH (gpu, log->gpus)
        if (driver && (!gpu->driver.count || options->drivers.count))
            driver_parse(driver, &gpu->driver);
}

static const char *conclusion_on_log(const char *cause) {
    if (text_equal(cause, "architecture"))
        return "This is an architecture problem: the code, the toolkit, the driver and the GPU do "
               "not all fit.";
    if (text_equal(cause, "other"))
        return "Architecture flags are not the cause of these messages.";
    return "Whether this is an architecture problem cannot be told from this log.";
}

static void write_log_page(const Log *log, const char *cause, const Diagnostics *diags,
                           Page *page) {
    Table table = {0};
    TABLE_ROW(&table, "FACT", "VALUE", "FROM");
    FOR_EACH (fact, log->facts)
        TABLE_ROW(&table, fact->kind, fact->value,
                  fact->line ? text_format("line %zu", fact->line) : "options");
    if (log->facts.count)
        page_table(page, table);
    page_diagnostics(page, diags);
    page_blank_line(page);
    page_paragraph(page, "", conclusion_on_log(cause));
}

static void write_log_json(const Log *log, const char *cause, const Diagnostics *diags,
                           Buffer *out) {
    Json json = json_begin(out);
    json_string(&json, "cause", cause);
    json_open(&json, "facts", '[');
    FOR_EACH (fact, log->facts) {
        json_open(&json, NULL, '{');
        json_string(&json, "kind", fact->kind);
        json_string(&json, "value", fact->value);
        json_number(&json, "line", fact->line ? (int64_t)fact->line : -1);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_end(&json, diags);
}

int doctor_explain_log(const Options *options, Diagnostics *diags) {
    bool as_json = output_wants_json(options, diags);
    if (options->operands.count > 1)
        options_reject(diags, "doctor reads one log",
                       "join them: cat a.log b.log | gpuarch doctor -");
    // Without --gpu, --driver is the driver of the log's GPUs.
    Options of_request = *options;
    if (!options->gpus.count && options->drivers.count == 1 &&
        driver_parse(options->drivers.items[0].version, &(Driver){0}))
        of_request.drivers.count = 0;
    Request request =
        request_resolve(&of_request, &(RequestHints){.fleet = NEED_NO_MACHINE}, diags);
    Source *source = can_go_on(diags) ? source_open(options->operands.items[0], diags) : NULL;
    Log log;
    bool was_read = source && log_read(source, &log, diags);
    if (source)
        source_close(source);
    if (!was_read)
        return (int)output_diagnostics(options, diags);

    apply_options_to_log(options, &request, &log);
    if (log.has_unread_reports)
        diag_add(diags, "log-gpus-unread",
                 "so many lines speak of GPUs that the later ones were not read")
            ->fix = "name the GPUs with --gpu";
    const char *cause = log_explain(&log, diags);
    Page page = output_page(options);
    if (as_json)
        write_log_json(&log, cause, diags, &page.text);
    else
        write_log_page(&log, cause, diags, &page);
    return (int)output_report(options, &page.text, diags);
}
