#include "core/report/plan_report.h"

#include "core/plan/plan.h"

static const char *capability_with_generation(Capability cc) {
    const char *generation = architecture_of(cc)->generation;
    return *generation ? text_format("%s (%s)", capability_text(cc), generation)
                       : capability_text(cc);
}

static bool reaches_future_gpus(const Plan *plan) {
    FOR_EACH (target, plan->targets)
        if (target->kind == CODE_PTX && target->variant == VARIANT_PLAIN)
            return true;
    return false;
}

// The capabilities of the fleet, with each range as a range. A generation has gaps, and is listed.
static Strings describe_served_gpus(Fleet fleet, const Plan *plan) {
    Strings phrases = {0};
    Strings open_ends = {0};
    Targets spanned = {0};
    Targets single = {0};
    for (size_t first = 0, end = 0; first < fleet.count; first = end) {
        const GpuRange *range = fleet.items[first].range;
        end = first + 1;
        while (range && !range->generation && end < fleet.count && fleet.items[end].range == range)
            end++;
        bool is_open = range && !capability_valid(range->highest) && reaches_future_gpus(plan);
        const char *lowest = capability_with_generation(fleet.items[first].cc);
        if (is_open)
            strings_add_unique(&open_ends, text_format("%s or higher", lowest));
        else if (end > first + 1)
            strings_add_unique(&phrases,
                               text_format("%s to %s", lowest,
                                           capability_with_generation(fleet.items[end - 1].cc)));
        for (size_t i = first; i < end; i++)
            targets_add(is_open || end > first + 1 ? &spanned : &single,
                        (Target){.cc = fleet.items[i].cc});
    }
    FOR_EACH (target, single)
        if (!targets_contain(spanned, *target))
            VEC_PUSH(phrases, capability_with_generation(target->cc));
    strings_add_all(&phrases, open_ends);
    return phrases;
}

// The oldest driver that runs the build, and that is not older than every GPU of the fleet.
static const char *least_driver(Outcomes outcomes, Version toolkit) {
    Version oldest_gpu = architecture_of(outcomes.items[0].group->cc)->first;
    FOR_EACH (outcome, outcomes) {
        Version first = architecture_of(outcome->group->cc)->first;
        // A driver that runs a GPU newer than the toolkit also reads the toolkit's PTX.
        if (outcome->judgement.verdict == VERDICT_JIT && version_compare(first, toolkit) <= 0)
            return release_driver_to_read(release_ptx_of(toolkit));
        if (version_compare(first, oldest_gpu) < 0)
            oldest_gpu = first;
    }
    if (version_compare(oldest_gpu, (Version){toolkit.major, 0}) > 0)
        return release_driver_of_level(oldest_gpu);
    return release_driver_to_start(toolkit);
}

// One sentence for release notes; NULL unless every group is served.
static const char *release_sentence(const Report *report) {
    Outcomes outcomes = report->plan.outcomes;
    if (!outcomes.count)
        return NULL;
    FOR_EACH (outcome, outcomes)
        if (!outcome_runs(outcome))
            return NULL;
    Strings gpus = describe_served_gpus(report->request.fleet, &report->plan);
    return text_format("Runs on NVIDIA GPUs of compute capability %s, with %s.",
                       strings_sentence(gpus, "and", gpus.count),
                       least_driver(outcomes, report->request.toolkit.version));
}

void plan_json_toolkit(Json *json, const Toolkit *toolkit) {
    json_open(json, "toolkit", '{');
    json_string(json, "version", version_text(toolkit->version));
    json_string(json, "nvcc", toolkit->nvcc);
    json_close(json, '}');
}

void plan_json_outcome(Json *json, const Outcome *outcome) {
    const Group *group = outcome->group;
    json_string(json, "name", group->name);
    json_string(json, "gpu", group->gpu);
    json_string(json, "cc", capability_text(group->cc));
    json_string(json, "range", group->range ? group->range->text : NULL);
    json_string(json, "driver", group->driver.text);
    json_string(json, "cuda", version_text(group_level(group)));
    json_strings(json, "hosts", group->hosts);
    if (group->count)
        json_number(json, "count", group->count);
    else
        json_string(json, "count", NULL);
    json_strings(json, "tags", group->tags);
    json_string(json, "verdict", verdict_name(outcome->judgement.verdict));
    json_string(json, "served_by", outcome_served_by(outcome));
    json_string(json, "reason", outcome->why);
    json_string(json, "cuda_error", outcome->cuda_error);
    json_string(json, "fix", outcome->fix);
}

static void write_features(Json *json, const Toolkit *toolkit, const Group *group) {
    Features features = features_all();
    json_open(json, "features", '{');
    FOR_EACH (feature, features)
        json_string(json, feature->name,
                    feature_support_name(feature_support(feature, toolkit, group->cc)));
    json_close(json, '}');
}

void plan_json_groups(Json *json, Outcomes outcomes) {
    json_open(json, "groups", '[');
    FOR_EACH (outcome, outcomes) {
        json_open(json, NULL, '{');
        plan_json_outcome(json, outcome);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_plan_groups(Json *json, const Report *report) {
    json_open(json, "groups", '[');
    FOR_EACH (outcome, report->plan.outcomes) {
        json_open(json, NULL, '{');
        plan_json_outcome(json, outcome);
        if (report->with_features)
            write_features(json, &report->request.toolkit, outcome->group);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_targets(Json *json, const Plan *plan) {
    json_open(json, "targets", '[');
    FOR_EACH (target, plan->targets) {
        json_open(json, NULL, '{');
        json_string(json, "name", target_name(*target));
        json_string(json, "verified", plan_verified_name(plan, *target));
        json_close(json, '}');
    }
    json_close(json, ']');
    json_string(json, "gencode", consumer_write(&CONSUMER_NVCC, plan->targets));
    json_string(json, "cudaarchs", consumer_write(&CONSUMER_CMAKE, plan->targets));
}

static void write_plan_project(Json *json, const Report *report) {
    const Assignment *assignment = &report->project_assignment;
    if (!assignment->name)
        return;
    json_open(json, "project", '{');
    json_string(json, "name", assignment->consumer_id);
    json_string(json, "variable", assignment->name);
    json_string(json, "list", assignment->value);
    json_string(json, "assignment", assignment_text(assignment));
    json_close(json, '}');
}

void plan_json_write(const Report *report, Buffer *out) {
    Json json = json_begin(out);
    plan_json_toolkit(&json, &report->request.toolkit);
    write_targets(&json, &report->plan);
    json_string(&json, "release_note", release_sentence(report));
    write_plan_project(&json, report);
    write_plan_groups(&json, report);
    json_end(&json, report->diags);
}

static Targets without_suffixes(Targets targets) {
    Targets plain = {0};
    FOR_EACH (target, targets)
        targets_add(&plain, (Target){target->kind, target->cc, VARIANT_PLAIN});
    return plain;
}

void plan_json_write_for_cmake(const Report *report, Buffer *out) {
    Json json = json_begin(out);
    plan_json_toolkit(&json, &report->request.toolkit);
    write_targets(&json, &report->plan);
    // Older releases of CMake refuse a suffix while they enable CUDA, and take it afterwards.
    json_string(&json, "cudaarchs_plain",
                consumer_write(&CONSUMER_CMAKE, without_suffixes(report->plan.targets)));
    FOR_EACH (assignment, report->assignments)
        if (text_equal(assignment->consumer_id, CONSUMER_TORCH_CMAKE.id))
            json_string(&json, "torch", assignment->value);
    write_plan_groups(&json, report);
    json_end(&json, report->diags);
}

void plan_page_toolkit(Page *page, const Toolkit *toolkit) {
    if (!version_known(toolkit->version)) {
        page_paragraph(page, "Toolkit  ", "none");
        return;
    }
    const char *origin = text_or(toolkit->nvcc, "from the built-in table");
    page_paragraph(page, "Toolkit  ", text_format("%s (%s)", toolkit_name(toolkit), origin));
}

static void add_range_row(Table *table, Outcomes outcomes, const GroupFold *fold) {
    const Outcome *first = &outcomes.items[fold->members.items[0]];
    Strings codes = {0};
    FOR_EACH (place, fold->members)
        if (outcome_runs(&outcomes.items[*place]))
            strings_add_unique(&codes, outcome_served_by(&outcomes.items[*place]));
    const char *code = codes.count ? codes.items[0] : NULL;
    if (codes.count > 1)
        code = text_format("%s to %s", code, *VEC_LAST(codes));
    const GpuRange *range = first->group->range;
    TABLE_ROW(table, range->name, range->text, fold->capabilities, first->group->driver.text, code,
              verdict_name(first->judgement.verdict), first->why);
}

void plan_page_groups(Page *page, Outcomes outcomes) {
    Fleet fleet = {0};
    Strings reasons = {0};
    FOR_EACH (outcome, outcomes) {
        VEC_PUSH(fleet, *outcome->group);
        VEC_PUSH(reasons, outcome->why);
    }
    Table table = {0};
    TABLE_ROW(&table, "GROUP", "GPU", "CC", "DRIVER", "CODE", "VERDICT", "WHY");
    GroupFolds folds = fleet_fold(fleet, reasons);
    FOR_EACH (fold, folds) {
        const Outcome *outcome = &outcomes.items[fold->members.items[0]];
        const Group *group = outcome->group;
        if (group->range)
            add_range_row(&table, outcomes, fold);
        else
            TABLE_ROW(&table, group->name, group->gpu, fold->capabilities, group->driver.text,
                      outcome_served_by(outcome), verdict_name(outcome->judgement.verdict),
                      outcome->why);
    }
    page_table(page, table);
}

// A row for each feature, and a column for each of the groups from `first` up to `end`.
static Table feature_table(const Request *request, size_t first, size_t end) {
    const Group *groups = request->fleet.items;
    Table table = {0};
    TABLE_ROW(&table, "FEATURE");
    for (size_t i = first; i < end; i++)
        VEC_PUSH(*VEC_LAST(table), groups[i].name);
    Features features = features_all();
    FOR_EACH (feature, features) {
        TABLE_ROW(&table, feature->name);
        for (size_t i = first; i < end; i++) {
            FeatureSupport support = feature_support(feature, &request->toolkit, groups[i].cc);
            VEC_PUSH(*VEC_LAST(table), feature_support_name(support));
        }
    }
    return table;
}

static void page_features(const Request *request, Page *page) {
    size_t count = request->fleet.count;
    for (size_t first = 0; first < count; first += MATRIX_COLUMNS)
        page_table(page, feature_table(request, first, size_min(count, first + MATRIX_COLUMNS)));
    page_paragraph(
        page, "",
        "a, f: with that kind of target, which --require chooses. toolkit: with another toolkit.");
    page_blank_line(page);
}

static const char *verification_text(const Plan *plan) {
    if (!plan->compiled.count)
        return "unverified";
    if (!plan->ran.count)
        return "compiled";
    return text_format("compiled; ran %s", targets_text(plan->ran));
}

void plan_page_write(const Report *report, Page *page) {
    const Request *request = &report->request;
    plan_page_toolkit(page, &request->toolkit);
    page_paragraph(page, "Fleet    ", request->origin.text);
    if (consumer_has_limits(&request->consumer))
        page_paragraph(page, "Read by  ", request->consumer.name);
    if (request->policy.required.count)
        page_paragraph(page, "Requires ",
                       strings_join(features_names(request->policy.required), " "));
    page_paragraph(page, "Targets  ",
                   text_format("%s (%s)", targets_text(report->plan.targets),
                               verification_text(&report->plan)));
    if (report->project_assignment.name && report->plan.listed.count)
        page_paragraph(page, "Set      ", assignment_text(&report->project_assignment));
    const char *sentence = release_sentence(report);
    if (sentence)
        page_paragraph(page, "Release  ", sentence);
    plan_page_groups(page, report->plan.outcomes);
    if (report->with_features)
        page_features(request, page);
    page_diagnostics(page, report->diags);
}
