#include "emit/plan_page.h"

#include "plan/feature_support.h"

void plan_page_toolkit(Page *page, const Toolkit *toolkit) {
    if (!version_known(toolkit->version))
        page_paragraph(page, "Toolkit  ", "none");
    else
        page_paragraph(page, "Toolkit  ",
                       text_format("%s (%s)", toolkit_name(toolkit),
                                   toolkit->nvcc ? toolkit->nvcc : "from the built-in table"));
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

static void write_features(const Request *request, Page *page) {
    Features features = features_all();
    for (size_t first = 0; first < request->fleet.count; first += MATRIX_COLUMNS) {
        Table table = {0};
        TABLE_ROW(&table, "FEATURE");
        FOR_EACH (feature, features)
            TABLE_ROW(&table, feature->name);
        for (size_t g = first; g < request->fleet.count && g < first + MATRIX_COLUMNS; g++) {
            const Group *group = &request->fleet.items[g];
            Strings *row = table.items;
            VEC_PUSH(*row, group->name);
            FOR_EACH (feature, features) {
                row++;
                VEC_PUSH(*row, feature_support_name(
                                   feature_support(feature, &request->toolkit, group->cc)));
            }
        }
        page_table(page, table);
    }
    page_paragraph(
        page, "",
        "a, f: with that kind of target, which --require chooses. toolkit: with another toolkit.");
    page_blank_line(page);
}

static const char *verification_text(const Plan *plan) {
    if (!plan->compiled.count)
        return "unverified";
    return plan->ran.count ? text_format("compiled; ran %s", targets_text(plan->ran)) : "compiled";
}

void plan_page_write(const Report *report, Page *page) {
    const Request *request = &report->request;
    plan_page_toolkit(page, &request->toolkit);
    page_paragraph(page, "Fleet    ", report->fleet_origin);
    if (request->consumer.name)
        page_paragraph(page, "Read by  ", request->consumer.name);
    if (request->policy.required.count)
        page_paragraph(page, "Requires ",
                       strings_join(features_names(request->policy.required), " "));
    page_paragraph(page, "Targets  ",
                   text_format("%s (%s)", targets_text(report->plan.targets),
                               verification_text(&report->plan)));
    plan_page_groups(page, report->plan.outcomes);
    if (report->with_features)
        write_features(request, page);
    page_diagnostics(page, report->diags, "", SEVERITY_NOTE);
}
