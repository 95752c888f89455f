#include "emit/plan_page.h"

#include "plan/feature_support.h"

void plan_page_toolkit(Page *page, const Toolkit *toolkit) {
    if (!version_known(toolkit->version)) {
        page_paragraph(page, "Toolkit  ", "none");
        return;
    }
    const char *origin = text_or(toolkit->nvcc, "from the built-in table");
    page_paragraph(page, "Toolkit  ", text_format("%s (%s)", toolkit_name(toolkit), origin));
}

void plan_page_groups(Page *page, Outcomes outcomes) {
    Table table = {0};
    TABLE_ROW(&table, "GROUP", "GPU", "CC", "DRIVER", "CODE", "VERDICT", "WHY");
    FOR_EACH (outcome, outcomes) {
        const Group *group = outcome->group;
        TABLE_ROW(&table, group->name, group->gpu, capability_text(group->cc), group->driver.text,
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

static void write_features(const Request *request, Page *page) {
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
    page_paragraph(page, "Fleet    ", report->fleet_origin);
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
    plan_page_groups(page, report->plan.outcomes);
    if (report->with_features)
        write_features(request, page);
    page_diagnostics(page, report->diags);
}
