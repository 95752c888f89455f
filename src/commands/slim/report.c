// The report of `gpuarch slim`, as text and as JSON.
#include "base/arena.h"
#include "base/map.h"
#include "commands/slim/slim.h"
#include "core/report/json.h"

static const char *const END_NAMES[] = {
    [SLIM_DONE] = "slimmed",
    [SLIM_NOTHING_TO_DROP] = "nothing-to-drop",
    [SLIM_NOT_SERVED] = "not-served",
    [SLIM_SIGNED] = "signed",
    [SLIM_OUT_OF_REACH] = "out-of-reach",
    [SLIM_DIFFERS] = "differs",
    [SLIM_FAILED] = "failed",
};

// The files of one package, or one file that is in none.
typedef struct {
    const char *title;
    size_t files;
    size_t slimmed;
    uint64_t bytes_before;
    uint64_t bytes_after;
} Sum;

typedef VEC(Sum *) Sums;

static void add_result(Sum *sum, const SlimResult *result) {
    sum->files++;
    if (result->end == SLIM_DONE)
        sum->slimmed++;
    sum->bytes_before += result->bytes_before;
    sum->bytes_after += result->bytes_after;
}

static Sum sum_of_all(SlimResults results) {
    Sum all = {0};
    FOR_EACH (result, results)
        add_result(&all, result);
    return all;
}

static Sums sums_by_package(SlimResults results) {
    Sums sums = {0};
    Map by_title = {0};
    FOR_EACH (result, results) {
        const char *title = text_or(result->package, result->path);
        Sum *sum = map_get(&by_title, title);
        if (!sum) {
            sum = arena_alloc(sizeof *sum);
            sum->title = title;
            map_set(&by_title, title, sum);
            VEC_PUSH(sums, sum);
        }
        add_result(sum, result);
    }
    return sums;
}

static Strings capabilities_of(Fleet fleet) {
    Strings capabilities = {0};
    FOR_EACH (group, fleet)
        VEC_PUSH(capabilities, capability_text(group->cc));
    strings_sort_unique(&capabilities);
    return capabilities;
}

static const char *describe_ptx(const Policy *policy) {
    if (policy->ptx == PTX_NONE)
        return "none is kept for future GPUs";
    if (policy->ptx == PTX_HIGHEST)
        return "the highest of each fat binary is kept for future GPUs; --ptx none drops it";
    return text_format("the highest up to %s of each fat binary is kept for future GPUs",
                       strings_join(targets_names(policy->ptx_targets), " and up to "));
}

static const char *conclusion(SlimResults results, bool is_dry_run) {
    Sum all = sum_of_all(results);
    if (all.slimmed == 0)
        return "No GPU code was dropped.";
    const char *verb = is_dry_run ? "This was a dry run. It would drop" : "Dropped";
    return text_format(
        "%s %s of %s of GPU code, in %s. Freed bytes become zeros, so files keep their length: the "
        "gain is in image layers, wheels and disk blocks. A Docker layer shrinks only when slim "
        "runs in the step that installs, or before a COPY --from.",
        verb, size_text(all.bytes_before - all.bytes_after), size_text(all.bytes_before),
        text_counted(all.slimmed, "file"));
}

void slim_report_page(const Slimming *slimming, SlimResults results, const char *fleet_origin,
                      Page *page) {
    page_paragraph(page, "Fleet  ",
                   text_format("%s (%s)", fleet_origin,
                               strings_join(capabilities_of(slimming->needs.fleet), ", ")));
    page_paragraph(page, "PTX    ", describe_ptx(slimming->needs.policy));
    Table table = {0};
    TABLE_ROW(&table, "PACKAGE OR FILE", "SLIMMED", "GPU CODE BEFORE", "AFTER");
    Sums sums = sums_by_package(results);
    FOR_EACH (each, sums) {
        const Sum *sum = *each;
        TABLE_ROW(&table, sum->title, text_format("%zu of %zu", sum->slimmed, sum->files),
                  size_text(sum->bytes_before), size_text(sum->bytes_after));
    }
    if (sums.count)
        page_table(page, table);
    page_diagnostics(page, slimming->diags);
    page_entries_to_accept(page, slimming->diags);
    page_blank_line(page);
    page_paragraph(page, "", conclusion(results, slimming->is_dry_run));
}

static const char *ptx_name(const Policy *policy) {
    if (policy->ptx == PTX_NONE)
        return "none";
    if (policy->ptx == PTX_HIGHEST)
        return "highest";
    return strings_join(targets_names(policy->ptx_targets), ",");
}

void slim_report_json(const Slimming *slimming, SlimResults results, Buffer *out) {
    Sum all = sum_of_all(results);
    Json json = json_begin(out);
    json_bool(&json, "dry_run", slimming->is_dry_run);
    json_strings(&json, "capabilities", capabilities_of(slimming->needs.fleet));
    json_string(&json, "ptx", ptx_name(slimming->needs.policy));
    json_number(&json, "bytes_before", (int64_t)all.bytes_before);
    json_number(&json, "bytes_after", (int64_t)all.bytes_after);
    json_open(&json, "files", '[');
    FOR_EACH (result, results) {
        json_open(&json, NULL, '{');
        json_string(&json, "path", result->path);
        json_string(&json, "package", result->package);
        json_string(&json, "result", END_NAMES[result->end]);
        json_number(&json, "bytes_before", (int64_t)result->bytes_before);
        json_number(&json, "bytes_after", (int64_t)result->bytes_after);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_end(&json, slimming->diags);
}
