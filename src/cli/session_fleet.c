// The steps of a session that read the fleet and the policy.
#include "cli/session.h"

#include "cli/named_gpus.h"
#include "cli/option_conflicts.h"
#include "cli/output_file.h"
#include "inventory/inventory.h"
#include "probe/inventory_find.h"

static Strings inventory_paths(Session *session) {
    const Options *options = session->options;
    Strings paths = options->inventories;
    if (paths.count || options->gpus.count)
        return paths;
    const char *found = inventory_find(&session->diags);
    if (found)
        VEC_PUSH(paths, found);
    return paths;
}

static void reject_unmatched_words(Session *session, Strings words) {
    Strings known = fleet_words(session->stated);
    Strings unmatched = {0};
    fleet_select(session->stated, words, &unmatched);
    FOR_EACH (word, unmatched)
        options_reject(
            &session->diags,
            text_format("--select: no group has the name or tag '%s'", text_excerpt(*word)),
            diag_suggest(*word, known));
}

// --select chooses among the inventory's groups. What --gpu names is wanted in any case.
static Fleet select_groups(Session *session, Fleet listed) {
    Strings words = options_split_at_commas(session->options->select);
    if (!words.count)
        options_reject(&session->diags, "--select names nothing", "is a shell variable empty?");
    else if (!session->stated.count)
        options_reject(&session->diags,
                       "--select chooses among an inventory's groups, and there are none",
                       "name an inventory with -i");
    else
        reject_unmatched_words(session, words);
    if (!listed.count && !session_met_bad_input(session))
        diag_note(&session->diags, "option-unused",
                  "--select has no effect: it chooses among an inventory's groups, and what --gpu "
                  "names always stays");
    Strings unmatched = {0};
    return fleet_select(listed, words, &unmatched);
}

static Fleet joined(Fleet first, Fleet second) {
    Fleet both = {0};
    FOR_EACH (group, first)
        VEC_PUSH(both, *group);
    FOR_EACH (group, second)
        VEC_PUSH(both, *group);
    return both;
}

// A file of only aliases or policy leaves the GPUs to be detected, unless -i named it.
static void reject_empty_fleet(Session *session, const Inventory *inventory, Strings paths) {
    const Options *options = session->options;
    bool must_name_gpus = inventory->groups.count || inventory->lists_groups ||
                          options->inventories.count || options->gpus.count;
    if (session->stated.count || !must_name_gpus || options->local)
        return;
    const char *place = NULL;
    if (paths.count)
        place = paths.items[0];
    diag_bad_input(&session->diags, place, "no NVIDIA GPU is listed",
                   "add a group, or pass --gpu or --local");
}

// The command line comes last, so that it outranks the inventories.
static void read_policy(Session *session, const Inventory *inventory) {
    Policy *policy = &session->request.policy;
    FOR_EACH (setting, inventory->policy)
        policy_apply(policy, *setting, &session->diags);
    FOR_EACH (setting, session->options->policy)
        policy_apply(policy, *setting, &session->diags);
    if (session->options->nvcc) {
        session->overruled_cuda = policy->cuda;
        policy->cuda = (Version){0};
    }
}

static void add_origin(Session *session, const char *origin) {
    if (*session->fleet_origin)
        origin = text_format("%s, %s", session->fleet_origin, origin);
    session->fleet_origin = origin;
}

void session_read(Session *session) {
    const Options *options = session->options;
    Inventory inventory = {0};
    Strings paths = inventory_paths(session);
    output_file_protect_inputs(options, paths, &session->diags);
    inventory_read_files(&inventory, paths, &session->diags);
    Fleet listed = inventory_resolve(&inventory, &session->diags);
    Fleet named = named_gpus_resolve(options, &inventory.aliases, &session->diags);
    session->stated = joined(listed, named);
    if (!session_met_bad_input(session))
        reject_empty_fleet(session, &inventory, paths);
    if (options->select.count && !session_met_bad_input(session))
        listed = select_groups(session, listed);
    session->request.fleet = joined(listed, named);
    read_policy(session, &inventory);
    option_conflicts_report(options, &session->request.policy, &session->diags);

    session->fleet_origin = strings_join(paths, ", ");
    if (options->gpus.count)
        add_origin(session, "--gpu");
}

void session_add_local(Session *session) {
    Fleet local = gpus_fleet(&session->gpus);
    session->uses_local = true;
    FOR_EACH (group, local)
        VEC_PUSH(session->request.fleet, *group);
    if (local.count)
        add_origin(session, text_format("this machine (%s)", session->gpus.source));
}

void session_complete_fleet(Session *session) {
    if (session_met_bad_input(session) || (session->stated.count && !session->options->local))
        return;
    session->gpus = gpus_find(&session->request.toolkit, LOOK_TO_PLAN, &session->diags);
    session_add_local(session);
    if (session->gpus.visible.count)
        return;
    if (session->stated.count)
        gpus_report_none(&session->gpus, "--local finds no visible GPU", "leave --local out",
                         &session->diags);
    else
        gpus_report_none(&session->gpus, "no GPU is visible, and no targets are named",
                         "name the GPUs: --gpu A100,H100; -i FILE or --inventory FILE; "
                         "$GPUARCH_INVENTORY; or ./gpuarch.yaml, which `gpuarch import` writes",
                         &session->diags);
}
