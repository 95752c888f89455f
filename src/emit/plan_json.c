#include "emit/plan_json.h"

#include "plan/feature_support.h"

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

static void write_groups(Json *json, const Report *report) {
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

static void write_project(Json *json, const Report *report) {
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
    write_project(&json, report);
    write_groups(&json, report);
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
    write_groups(&json, report);
    json_end(&json, report->diags);
}
