#include "emit/plan_json.h"

#include "consumer/lists.h"
#include "plan/feature_support.h"

void plan_json_toolkit(Json *json, const Toolkit *toolkit) {
    json_open(json, "toolkit", '{');
    json_string(json, "version", version_text(toolkit->version));
    json_string(json, "nvcc", toolkit->nvcc);
    json_close(json, '}');
}

static void write_outcome(Json *json, const Outcome *outcome) {
    const Group *group = outcome->group;
    json_string(json, "name", group->name);
    json_string(json, "gpu", group->gpu);
    json_string(json, "cc", capability_text(group->cc));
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

static void write_features(Json *json, const Toolkit *toolkit, const Group *group) {
    Features features = features_all();
    json_open(json, "features", '{');
    FOR_EACH (feature, features)
        json_string(json, feature->name,
                    feature_support_name(feature_support(feature, toolkit, group->cc)));
    json_close(json, '}');
}

static void write_groups(Json *json, Outcomes outcomes, const Toolkit *features_of) {
    json_open(json, "groups", '[');
    FOR_EACH (outcome, outcomes) {
        json_open(json, NULL, '{');
        write_outcome(json, outcome);
        if (features_of)
            write_features(json, features_of, outcome->group);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void plan_json_groups(Json *json, Outcomes outcomes) {
    write_groups(json, outcomes, NULL);
}

void plan_json_write(const Report *report, Buffer *out) {
    const Plan *plan = &report->plan;
    Json json = json_begin(out);
    plan_json_toolkit(&json, &report->request.toolkit);
    json_open(&json, "targets", '[');
    FOR_EACH (target, plan->targets) {
        json_open(&json, NULL, '{');
        json_string(&json, "name", target_name(*target));
        json_string(&json, "verified", plan_verified_name(plan, *target));
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_string(&json, "gencode", list_gencode(plan->targets));
    json_string(&json, "cudaarchs", list_cudaarchs(plan->targets));
    write_groups(&json, plan->outcomes, report->with_features ? &report->request.toolkit : NULL);
    json_end(&json, report->diags);
}
