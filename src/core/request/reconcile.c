// Compares what the user stated with the GPUs of this machine. It changes no flags.
#include "core/model/hostlist.h"
#include "core/names/catalogue.h"
#include "core/request/resolve.h"
#include "os/machine.h"

#define FIX_FOR_STALE_LISTING                                                                      \
    "correct the inventory; `gpuarch import --local` describes this machine"

enum { MOST_LISTED_MODELS = 4 };

static bool lists_host(const Group *group, const char *host) {
    const char *short_name = text_until(host, ".");
    FOR_EACH (list, group->hosts)
        if (hostlist_contains(*list, host) || hostlist_contains(*list, short_name))
            return true;
    return false;
}

// Two models of one capability differ too, where the catalogue knows both.
static bool is_same_model(const Group *listed, const Group *visible) {
    if (!capability_same_chip(listed->cc, visible->cc))
        return false;
    if (!listed->gpu || !visible->gpu)
        return true;
    return !catalogue_names_differ(listed->gpu, visible->gpu);
}

static void compare_with_listing(Fleet listed, const Group *visible, const char *host,
                                 Diagnostics *diags) {
    Strings models = {0};
    const Group *same = NULL;
    FOR_EACH (group, listed) {
        VEC_PUSH(models, group_describe(group));
        // A range states only its oldest driver.
        if (group->range && is_same_model(group, visible))
            return;
        if (!is_same_model(group, visible))
            continue;
        if (driver_compare(group->driver, visible->driver) == 0)
            return;
        same = group;
    }
    if (same)
        diag_add(diags, "driver-differs",
                 "this host, %s, is listed in %s with driver %s, but runs %s", host, same->name,
                 same->driver.text, visible->driver.text)
            ->fix = FIX_FOR_STALE_LISTING;
    else
        diag_add(diags, "model-differs", "this host, %s, is listed as %s, but has %s", host,
                 strings_sentence(models, "and", MOST_LISTED_MODELS), group_describe(visible))
            ->fix = FIX_FOR_STALE_LISTING;
}

static void compare_with_plan(const Request *request, const Plan *plan, const Group *visible,
                              Diagnostics *diags) {
    Outcome outcome = plan_outcome(request, plan->targets, visible);
    if (!outcome_runs(&outcome) && plan->targets.count)
        diag_add(diags, "local-unserved", "this machine's %s will not run the result: %s",
                 group_describe(visible), outcome.why)
            ->fix = text_or(outcome.fix, "add --local to build for it as well");
}

void request_reconcile(const Request *request, const Plan *plan, const LocalGpus *gpus,
                       Diagnostics *diags) {
    Fleet local = gpus_fleet(gpus);
    if (!local.count)
        return;
    const char *host = machine_host_name();
    Fleet listed = {0};
    FOR_EACH (group, request->origin.stated)
        if (lists_host(group, host))
            VEC_PUSH(listed, *group);
    FOR_EACH (visible, local) {
        if (!request->origin.has_visible)
            compare_with_plan(request, plan, visible, diags);
        if (listed.count)
            compare_with_listing(listed, visible, host, diags);
    }
}
