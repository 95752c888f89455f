#include "check/variable_check.h"

#include "check/list_check.h"

static Request request_for(const VariableSetting *setting, const Request *request) {
    const Consumer *consumer = setting->variable.consumer;
    Version release = policy_release(&request->policy, consumer->package);
    if (!version_known(release))
        release = setting->installed;
    Request own = *request;
    own.consumer = consumer_at_release(consumer, release);
    if (setting->variable.is_additive)
        own.policy.allow_uncovered = true;
    return own;
}

Outcomes variable_check(const VariableSetting *setting, const Request *request,
                        Diagnostics *diags) {
    Request own = request_for(setting, request);
    ArchList list = consumer_read(&own.consumer, setting->value, &own.toolkit);
    if (!list.targets.count && !list.faults.count)
        return (Outcomes){0};
    if (setting->fleet_is_local && strstr(setting->value, "native"))
        return (Outcomes){0};

    const char *name = setting->variable.name;
    Diagnostics found = {0};
    ListCheck check = list_check(list, &own, name, &found);
    // Where no entry is left, the reasons for that say it all.
    bool builds_nothing = check.rejected.count == list.targets.count;
    FOR_EACH (entry, found) {
        if (entry->severity == SEVERITY_NOTE ||
            (builds_nothing && text_equal(entry->code, "unserved")))
            continue;
        if (!entry->fix && check.corrected)
            entry->fix = text_format("export %s='%s'", name, check.corrected);
        VEC_PUSH(*diags, *entry);
    }
    return check.outcomes;
}
