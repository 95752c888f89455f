#include "core/report/plan_report.h"

#include "core/report/cmake_variables.h"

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
    json_number(json, "count", group->count ? group->count : -1);
    json_strings(json, "tags", group->tags);
    json_string(json, "verdict", verdict_name(outcome->judgement.verdict));
    json_string(json, "served_by", outcome_served_by(outcome));
    json_string(json, "reason", outcome->why);
    json_string(json, "cuda_error", outcome->cuda_error);
    json_string(json, "fix", outcome->fix);
}

// What it takes for a GPU to have a feature: nothing, an `f` or `a` target, or another toolkit.
static const char *feature_support(const Feature *feature, const Toolkit *toolkit, Capability gpu) {
    static const char *const by_variant[] = {
        [VARIANT_PLAIN] = "yes", [VARIANT_FAMILY] = "f", [VARIANT_SPECIFIC] = "a"};
    Request request = {.toolkit = *toolkit};
    VEC_PUSH(request.policy.required, *feature);
    Target target;
    if (request_choose(&request, CODE_CUBIN, gpu, &target) ||
        request_choose(&request, CODE_PTX, gpu, &target))
        return by_variant[target.variant];
    return feature_in_hardware(feature, gpu) ? "toolkit" : "no";
}

static void write_features(Json *json, const Toolkit *toolkit, const Group *group) {
    Features features = features_all();
    json_open(json, "features", '{');
    FOR_EACH (feature, features)
        json_string(json, feature->name, feature_support(feature, toolkit, group->cc));
    json_close(json, '}');
}

// With a toolkit, each group also says which features it has.
static void write_plan_groups(Json *json, Outcomes outcomes, const Toolkit *toolkit) {
    json_open(json, "groups", '[');
    FOR_EACH (outcome, outcomes) {
        json_open(json, NULL, '{');
        plan_json_outcome(json, outcome);
        if (toolkit)
            write_features(json, toolkit, outcome->group);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void plan_json_groups(Json *json, Outcomes outcomes) {
    write_plan_groups(json, outcomes, NULL);
}

static const char *how_far_verified(const Plan *plan, Target target) {
    if (targets_contain(plan->ran, target))
        return "ran";
    return targets_contain(plan->compiled, target) ? "compiled" : "no";
}

static void write_targets(Json *json, const Plan *plan) {
    json_open(json, "targets", '[');
    FOR_EACH (target, plan->targets) {
        json_open(json, NULL, '{');
        json_string(json, "name", target_name(*target));
        json_string(json, "verified", how_far_verified(plan, *target));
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
    write_plan_groups(&json, report->plan.outcomes,
                      report->with_features ? &report->request.toolkit : NULL);
    json_end(&json, report->diags);
}

void plan_json_write_for_cmake(const Report *report, Buffer *out) {
    Json json = json_begin(out);
    plan_json_toolkit(&json, &report->request.toolkit);
    write_targets(&json, &report->plan);
    json_string(&json, "cudaarchs_plain", cmake_list_without_suffixes(report->plan.targets));
    if (cmake_list_for_torch(report))
        json_string(&json, "torch", cmake_list_for_torch(report));
    plan_json_groups(&json, report->plan.outcomes);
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

static void page_features(const Request *request, Page *page) {
    Table table = {0};
    TABLE_ROW(&table, "FEATURE");
    FOR_EACH (group, request->fleet)
        VEC_PUSH(*VEC_LAST(table), group->name);
    Features features = features_all();
    FOR_EACH (feature, features) {
        TABLE_ROW(&table, feature->name);
        FOR_EACH (group, request->fleet)
            VEC_PUSH(*VEC_LAST(table), feature_support(feature, &request->toolkit, group->cc));
    }
    page_matrix(page, table);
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
