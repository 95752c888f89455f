#include "cli/session.h"

#include "base/file.h"
#include "fleet/inventory.h"
#include "model/torch.h"
#include "plan/reconcile.h"
#include "probe/nvcc.h"
#include "probe/system.h"
#include "probe/verify.h"

#define DEFAULT_INVENTORY "gpuarch.yaml"

bool session_is_sound(const Session *session) {
    return diag_status(&session->diags) <= STATUS_UNSERVED;
}

static bool met_bad_input(const Session *session) {
    return diag_status(&session->diags) == STATUS_INPUT;
}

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
    Strings words = comma_separated(session->options->select), unmatched = {0},
            known = fleet_words(session->stated);
    session->request.fleet = fleet_select(session->stated, words, &unmatched);
    if (!words.count)
        options_reject(&session->diags, "--select names nothing", "is a shell variable empty?");
    FOR_EACH (word, unmatched)
        options_reject(
            &session->diags,
            text_format("--select: no group has the name or tag '%s'", text_excerpt(*word)),
            known.count ? diag_suggest(*word, known) : "name an inventory with -i");
}

static void reject_conflicts(Session *session) {
    const Options *options = session->options;
    const Policy *policy = &session->request.policy;
    Diagnostics *diags = &session->diags;
    if (options->nvcc && options_set_policy(options, "cuda"))
        options_reject(diags, "--nvcc and --cuda each name a toolkit", "give one of them");
    if (version_known(policy->cuda) && (options->kernel || (policy->verify == VERIFY_RUN &&
                                                            options_set_policy(options, "verify"))))
        options_reject(
            diags,
            "--kernel and --verify run need an installed toolkit, but --cuda plans without one",
            "use --nvcc in place of --cuda");
    if (options->kernel_options.count && !options->kernel)
        options_reject(diags, "-I and -D are for --kernel",
                       "add --kernel FILE; an inventory is named with -i");
}

void session_read(Session *session) {
    const Options *options = session->options;
    Policy *policy = &session->request.policy;
    Inventory inventory = {0};
    Strings origins = inventory_paths(options);
    inventory_read_files(&inventory, origins, &session->diags);
    add_named_gpus(session, &inventory);
    session->request.fleet = session->stated = inventory_resolve(&inventory, &session->diags);
    // A file of only aliases or policy leaves the GPUs to be detected, unless it was named for
    // them.
    bool must_name_gpus =
        inventory.groups.count || inventory.lists_groups || options->inventories.count;
    if (!session->stated.count && must_name_gpus && !options->local && !met_bad_input(session))
        diag_bad_input(&session->diags, origins.count ? origins.items[0] : NULL,
                       "no NVIDIA GPU is listed", "add a group, or pass --gpu or --local");
    if (options->select.count && !met_bad_input(session))
        select_groups(session);

    FOR_EACH (setting, inventory.policy)
        policy_apply(policy, *setting, &session->diags);
    FOR_EACH (setting, options->policy)
        policy_apply(policy, *setting, &session->diags);
    if (options->nvcc)
        policy->cuda = (Version){0};
    reject_conflicts(session);
    session->fleet_origin = strings_join(origins, ", ");
    if (options->gpus.count)
        session->fleet_origin =
            text_format("%s%s--gpu", session->fleet_origin, origins.count ? ", " : "");
}

static void warn_if_orders_differ(Session *session, SearchOrder order) {
    const Toolkit *own = &session->request.toolkit;
    NvccLocation found = nvcc_find(order == ORDER_CMAKE ? ORDER_TORCH : ORDER_CMAKE);
    Toolkit other;
    if (!found.path || found.is_missing || path_same_file(found.path, own->nvcc) ||
        !nvcc_ask(found.path, &other, &(Diagnostics){0}) ||
        version_compare(other.version, own->version) == 0)
        return;
    diag_warning(&session->diags, "two-toolkits",
                 "planned for %s (%s), but %s would take %s (%s, from %s)", toolkit_name(own),
                 own->nvcc, order == ORDER_CMAKE ? "PyTorch" : "CMake", toolkit_name(&other),
                 other.nvcc, found.origin)
        ->fix = "point CUDACXX, PATH and CUDA_HOME at one toolkit, or choose with --nvcc";
}

void session_find_toolkit(Session *session, SearchOrder order, ToolkitNeed need) {
    const char *named = session->options->nvcc;
    Toolkit *toolkit = &session->request.toolkit;
    Version stated = session->request.policy.cuda;
    if (met_bad_input(session))
        return;
    if (version_known(stated)) {
        *toolkit = toolkit_from_table(stated);
        if (!release_find(stated))
            diag_warning(&session->diags, "toolkit-assumed",
                         "CUDA %s is newer than the built-in table; assumed that it builds what "
                         "the newest known release does",
                         version_text(stated))
                ->fix = "name its nvcc with --nvcc";
        return;
    }
    NvccLocation found = named ? nvcc_find_named(named, "--nvcc") : nvcc_find(order);
    Diagnostics own = {0};
    const char *fix =
        "install the CUDA toolkit, name its nvcc with --nvcc, or plan without one with --cuda X.Y";
    if (found.is_missing)
        diag_error(&own, STATUS_MACHINE, "no-nvcc", "%s points to %s, but there is no such program",
                   found.origin, found.path)
            ->fix = fix;
    else if (!found.path && need == TOOLKIT_NEEDED)
        diag_error(&own, STATUS_MACHINE, "no-nvcc",
                   "no nvcc in CUDACXX, PATH, CUDA_PATH, CUDA_HOME or /usr/local/cuda")
            ->fix = fix;
    if (!found.path || found.is_missing || !nvcc_ask(found.path, toolkit, &own))
        *toolkit = toolkit_any();
    else if (!named && need == TOOLKIT_NEEDED)
        warn_if_orders_differ(session, order);
    diag_merge(&session->diags, &own,
               named || need == TOOLKIT_NEEDED ? SEVERITY_ERROR : SEVERITY_NOTE);
}

void session_add_local(Session *session) {
    Fleet local = gpus_fleet(&session->gpus);
    session->uses_local = true;
    FOR_EACH (group, local)
        VEC_PUSH(session->request.fleet, *group);
    if (local.count)
        session->fleet_origin =
            text_format("%s%sthis machine (%s)", session->fleet_origin,
                        *session->fleet_origin ? ", " : "", session->gpus.source);
}

void session_complete_fleet(Session *session) {
    if (met_bad_input(session) || (session->stated.count && !session->options->local))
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

Version session_find_torch(Session *session, bool is_the_reader) {
    Version release = session->request.policy.torch;
    if (!version_known(release) && session_is_sound(session)) {
        TorchInstall torch = torch_install_find(session->options->python, &session->diags);
        release = torch.release;
        if (is_the_reader || version_known(torch.cuda))
            torch_install_compare(&torch, session->request.toolkit.version, SEVERITY_WARNING,
                                  &session->diags);
        if (!torch.folder && (is_the_reader || session->options->python))
            diag_note(&session->diags, "torch-assumed",
                      "found no PyTorch; assumed a release that accepts every entry")
                ->fix = "name it with --torch X.Y or --python PATH";
    }
    if (version_known(release) && !torch_is_known(release))
        diag_note(&session->diags, "torch-assumed",
                  "PyTorch %s is newer than the built-in table; assumed that it accepts what the "
                  "newest known release does",
                  version_text(release));
    return release;
}

void session_reconcile(Session *session, const Plan *plan) {
    Fleet local = gpus_fleet(&session->gpus);
    if (!session->uses_local)
        reconcile_plan(plan, session->request.toolkit.version, local, &session->diags);
    if (local.count)
        reconcile_listing(session->stated, local, system_host_name(), &session->diags);
}

// Trouble with this machine's GPUs is no reason to refuse flags for other machines.
static void compare_with_local(Session *session, const Plan *plan) {
    const Request *request = &session->request;
    if (!session->uses_local) {
        Diagnostics own = {0};
        session->gpus =
            gpus_find(&request->toolkit,
                      request->policy.verify == VERIFY_RUN ? LOOK_TO_PLAN : LOOK_TO_COMPARE, &own);
        if (!session->gpus.visible.count && gpus_failure_fix(&session->gpus))
            gpus_report_none(&session->gpus,
                             "this machine's GPUs could not be compared with the fleet", NULL,
                             &own);
        diag_merge(&session->diags, &own, SEVERITY_WARNING);
    }
    session_reconcile(session, plan);
}

static void verify(Session *session, Report *report) {
    const Request *request = &session->request;
    const Options *options = session->options;
    Diagnostics *diags = &session->diags;
    if (!request->toolkit.nvcc) {
        diag_note(diags, "unverified",
                  "the flags are unverified: they come from the built-in table for %s",
                  toolkit_name(&request->toolkit))
            ->fix = "use --nvcc with an installed toolkit to have them compiled";
        return;
    }
    if (request->policy.verify != VERIFY_NONE)
        verify_compile(request, &report->plan, report->torch_targets, diags);
    if (options->kernel && !diag_status(diags))
        verify_user_kernel(request, &report->plan, options->kernel, options->kernel_options, diags);
    if (request->policy.verify == VERIFY_RUN && !diag_status(diags))
        verify_run(request, &report->plan, &session->gpus, diags);
}

Report session_plan(Session *session, const Format *format) {
    Request *request = &session->request;
    bool for_torch = format->consumer.is_torch;
    session_read(session);
    session_find_toolkit(session, for_torch ? ORDER_TORCH : ORDER_CMAKE, TOOLKIT_NEEDED);
    session_complete_fleet(session);
    bool asks_python = format->torch == TORCH_AS_INSTALLED || session->options->python;
    Consumer torch = consumer_torch(asks_python ? session_find_torch(session, for_torch)
                                                : request->policy.torch);
    request->consumer = for_torch ? torch : format->consumer;

    Report report = {*request, .fleet_origin = session->fleet_origin,
                     .with_features = session->options->features, .diags = &session->diags};
    if (!session_is_sound(session))
        return report;
    report.plan = plan_make(request, &session->diags);
    if (format->torch != TORCH_UNUSED && !for_torch && !diag_status(&session->diags))
        report.torch_targets =
            plan_for_other_consumer(request, &report.plan, torch, &session->diags);
    if (session_is_sound(session))
        compare_with_local(session, &report.plan);
    if (!diag_status(&session->diags))
        verify(session, &report);
    return report;
}

void session_apply_strict(Session *session) {
    size_t warnings = diag_count(&session->diags, SEVERITY_WARNING);
    if (session->request.policy.strict && warnings)
        diag_error(&session->diags, STATUS_UNSERVED, "strict", "--strict makes %s a failure",
                   text_counted(warnings, "warning"));
}
