// The steps of a session that read the fleet and the policy.
#include "cli/session.h"

#include "inventory/inventory.h"
#include "os/file.h"

#define DEFAULT_INVENTORY "gpuarch.yaml"

static Strings comma_separated(Strings lists) {
    return text_words(strings_join(lists, ","), ",");
}

static Strings inventory_paths(const Options *options) {
    Strings paths = options->inventories;
    if (paths.count || options->gpus.count)
        return paths;
    if (env_get("GPUARCH_INVENTORY"))
        VEC_PUSH(paths, env_get("GPUARCH_INVENTORY"));
    else if (path_is_entry(DEFAULT_INVENTORY))
        VEC_PUSH(paths, DEFAULT_INVENTORY);
    return paths;
}

static void add_named_gpus(Session *session, Inventory *inventory) {
    const Options *options = session->options;
    Strings names = comma_separated(options->gpus);
    Driver driver = {0};
    if (options->gpus.count && !names.count)
        options_reject(&session->diags, "--gpu names no GPU",
                       "write it like --gpu A100,H100; is a shell variable empty?");
    if (options->driver && !options->gpus.count)
        options_reject(&session->diags,
                       "--driver is the driver of the --gpu entries, and there are none",
                       "in an inventory, give each group a `driver:`");
    else if (options->driver && !driver_parse(options->driver, &driver))
        options_reject(&session->diags,
                       text_format("'%s' is not a driver version", text_excerpt(options->driver)),
                       "write it like --driver 535.104.05");
    FOR_EACH (name, names) {
        StatedGroup stated = {{.name = *name, .gpu = *name, .driver = driver}, "--gpu"};
        if (!aliases_find(&inventory->aliases, *name) && capability_parse(*name, &stated.group.cc))
            stated.group.gpu = NULL;
        VEC_PUSH(inventory->groups, stated);
    }
}

static void select_groups(Session *session) {
    Strings words = comma_separated(session->options->select);
    Strings known = fleet_words(session->stated);
    Strings unmatched = {0};
    session->request.fleet = fleet_select(session->stated, words, &unmatched);
    if (!words.count)
        options_reject(&session->diags, "--select names nothing", "is a shell variable empty?");
    FOR_EACH (word, unmatched) {
        const char *fix = "name an inventory with -i";
        if (known.count)
            fix = diag_suggest(*word, known);
        options_reject(
            &session->diags,
            text_format("--select: no group has the name or tag '%s'", text_excerpt(*word)), fix);
    }
}

static void reject_conflicts(Session *session) {
    const Options *options = session->options;
    const Policy *policy = &session->request.policy;
    Diagnostics *diags = &session->diags;
    if (options->nvcc && options_set_policy(options, "cuda"))
        options_reject(diags, "--nvcc and --cuda each name a toolkit", "give one of them");
    bool asks_to_run = policy->verify == VERIFY_RUN && options_set_policy(options, "verify");
    if (version_known(policy->cuda) && (options->kernel || asks_to_run))
        options_reject(
            diags,
            "--kernel and --verify run need an installed toolkit, but --cuda plans without one",
            "use --nvcc in place of --cuda");
    if (options->kernel_options.count && !options->kernel)
        options_reject(diags, "-I and -D are for --kernel",
                       "add --kernel FILE; an inventory is named with -i");
}

// A file of only aliases or policy leaves the GPUs to be detected, unless -i named it.
static void reject_empty_fleet(Session *session, const Inventory *inventory, Strings paths) {
    const Options *options = session->options;
    bool must_name_gpus =
        inventory->groups.count || inventory->lists_groups || options->inventories.count;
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
    if (session->options->nvcc)
        policy->cuda = (Version){0};
}

static void add_origin(Session *session, const char *origin) {
    if (*session->fleet_origin)
        origin = text_format("%s, %s", session->fleet_origin, origin);
    session->fleet_origin = origin;
}

void session_read(Session *session) {
    const Options *options = session->options;
    Inventory inventory = {0};
    Strings paths = inventory_paths(options);
    inventory_read_files(&inventory, paths, &session->diags);
    add_named_gpus(session, &inventory);
    session->stated = inventory_resolve(&inventory, &session->diags);
    session->request.fleet = session->stated;
    if (!session_met_bad_input(session))
        reject_empty_fleet(session, &inventory, paths);
    if (options->select.count && !session_met_bad_input(session))
        select_groups(session);
    read_policy(session, &inventory);
    reject_conflicts(session);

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
                         "$GPUARCH_INVENTORY; or ./" DEFAULT_INVENTORY
                         ", which `gpuarch import` writes",
                         &session->diags);
}
