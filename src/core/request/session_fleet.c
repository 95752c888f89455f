// The steps of a session that read the fleet and the policy.
#include "core/request/session.h"

#include "core/inventory/inventory.h"
#include "core/probe/system.h"
#include "core/report/output.h"
#include "core/request/named_gpus.h"
#include "core/request/option_conflicts.h"

enum { MOST_NAMED_GROUPS = 6 };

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
    FOR_EACH (word, words)
        if (!strings_contain(known, *word))
            options_reject(
                &session->diags,
                text_format("--select: no group has the name or tag '%s'", text_excerpt(*word)),
                diag_suggest(*word, known));
}

// `import` calls the second group of one model a100-2.
static bool nearly_answers_to(const Group *group, const char *word) {
    const char *number = text_after(text_or(text_after(group->name, word), ""), "-");
    if (text_equal_nocase(group->name, word) || (number && text_is_made_of(number, DIGITS)))
        return true;
    FOR_EACH (tag, group->tags)
        if (text_equal_nocase(*tag, word))
            return true;
    return false;
}

static void note_near_misses(Session *session, Fleet listed, Strings words) {
    Strings missed = {0};
    FOR_EACH (group, listed) {
        FOR_EACH (word, words) {
            if (nearly_answers_to(group, *word) && !group_answers_to(group, words)) {
                VEC_PUSH(missed, group_describe(group));
                break;
            }
        }
    }
    if (!missed.count)
        return;
    Diagnostic *note = diag_add(&session->diags, "select-near-miss",
                                "--select leaves out %s, whose name or tag is nearly the same",
                                strings_sentence(missed, "and", MOST_NAMED_GROUPS));
    note->fix =
        "a word must match whole, and in letter case; name each group, or give them one tag";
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
        diag_add(&session->diags, "option-unused",
                 "--select has no effect: it chooses among an inventory's groups, and what --gpu "
                 "names always stays");
    if (!session_met_bad_input(session))
        note_near_misses(session, listed, words);
    return fleet_select(listed, words);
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

static void note_dropped_features(Session *session, Features stated) {
    Strings kept = features_names(session->request.policy.required);
    Strings dropped = {0};
    FOR_EACH (feature, stated)
        if (!strings_contain(kept, feature->name))
            VEC_PUSH(dropped, feature->name);
    if (dropped.count)
        diag_add(&session->diags, "option-unused",
                 "--require replaces the inventory's list, and leaves out %s",
                 strings_sentence(dropped, "and", dropped.count));
}

// The command line comes last, so that it outranks the inventories.
static void read_policy(Session *session, const Inventory *inventory) {
    Policy *policy = &session->request.policy;
    FOR_EACH (setting, inventory->policy)
        policy_apply(policy, *setting, &session->diags);
    Features stated = policy->required;
    FOR_EACH (setting, session->options->policy)
        policy_apply(policy, *setting, &session->diags);
    note_dropped_features(session, stated);
    policy_set_grading(policy, &session->diags);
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
