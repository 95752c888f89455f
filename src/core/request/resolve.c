#include "core/request/resolve.h"

#include "base/arena.h"
#include "core/inventory/inventory.h"
#include "core/report/output.h"
#include "core/request/consumer_choice.h"
#include "core/request/inventory_places.h"
#include "core/request/toolkit_choice.h"
#include "os/env.h"
#include "os/machine.h"

enum { MOST_NAMED_GROUPS = 6 };

#define FALLBACK_VARIABLE "GPUARCH_FALLBACK"

// NULL where neither --fallback nor the variable is given.
static const char *fallback_list(const Options *options) {
    return text_or(options->fallback, env_get(FALLBACK_VARIABLE));
}

static void reject_bad_drivers(const Options *options, Diagnostics *diags) {
    if (options->drivers.count && !options->gpus.count && !fallback_list(options)) {
        options_reject(diags, "--driver is the driver of the --gpu entries, and there are none",
                       "in an inventory, give each group a `driver:`");
        return;
    }
    for (size_t i = 0; i < options->drivers.count; i++) {
        const char *version = options->drivers.items[i].version;
        bool is_unclear = options->gpus.count > 1 && options->drivers.count > 1 &&
                          options->drivers.items[i].gpus_before == 0;
        Driver parsed;
        if (!driver_parse(version, &parsed))
            options_reject(diags,
                           text_format("'%s' is not a driver version", text_excerpt(version)),
                           "write it like --driver 535.104.05");
        else if (is_unclear)
            options_reject(
                diags, text_format("--driver %s comes before any --gpu", version),
                "put each after its GPU: --gpu A100 --driver 535 --gpu H100 --driver 580");
    }
}

// Of several --driver options for several --gpu options, each belongs to the --gpu before it.
// Otherwise the last one covers all.
static Driver driver_of_gpu_option(const Options *options, size_t gpu_index) {
    bool covers_all = options->drivers.count == 1 || options->gpus.count <= 1;
    Driver driver = {0};
    FOR_EACH (option, options->drivers)
        if (covers_all || option->gpus_before == gpu_index + 1)
            driver_parse(option->version, &driver);
    return driver;
}

// `place` is the option or the variable that holds the list.
static void add_named_groups(Inventory *named, const char *list, const char *place, Driver driver,
                             Diagnostics *diags) {
    Strings names = text_words(list, ",");
    if (!names.count)
        options_reject(diags, text_format("%s names no GPU", place),
                       "write it like --gpu A100,H100; is a shell variable empty?");
    FOR_EACH (name, names) {
        StatedGroup stated = {{.name = *name, .gpu = *name, .driver = driver}, place};
        if (!aliases_find(&named->aliases, *name) && capability_parse(*name, &stated.group.cc))
            stated.group.gpu = NULL;
        VEC_PUSH(named->groups, stated);
    }
}

// The names may be the inventories' aliases.
static Fleet named_gpus_resolve(const Options *options, const Aliases *aliases,
                                Diagnostics *diags) {
    reject_bad_drivers(options, diags);
    Inventory named = {.aliases = *aliases};
    for (size_t i = 0; i < options->gpus.count; i++)
        add_named_groups(&named, options->gpus.items[i], "--gpu", driver_of_gpu_option(options, i),
                         diags);
    return inventory_resolve(&named, diags);
}

static Fleet fallback_resolve(const Options *options, const Aliases *aliases, Diagnostics *diags) {
    Inventory named = {.aliases = *aliases};
    const char *place = options->fallback ? "--fallback" : FALLBACK_VARIABLE;
    add_named_groups(&named, fallback_list(options), place, driver_of_gpu_option(options, 0),
                     diags);
    return inventory_resolve(&named, diags);
}

// Whether one of the words is its name, its range's name or a tag.
static bool group_answers_to(const Group *group, Strings words) {
    if (group->range && strings_contain(words, group->range->name))
        return true;
    FOR_EACH (word, words)
        if (text_equal(group->name, *word) || strings_contain(group->tags, *word))
            return true;
    return false;
}

// The names and tags that --select takes.
static Strings fleet_words(Fleet fleet) {
    Strings words = {0};
    FOR_EACH (group, fleet) {
        VEC_PUSH(words, group->name);
        if (group->range)
            VEC_PUSH(words, group->range->name);
        FOR_EACH (tag, group->tags)
            VEC_PUSH(words, *tag);
    }
    strings_sort_unique(&words);
    return words;
}

// A comma parts the words, but a group's own name may hold commas too.
static Strings selection_words(Strings pieces, Fleet stated, Diagnostics *diags) {
    Strings known = fleet_words(stated);
    const char *list = text_format(",%s,", strings_join(pieces, ","));
    Strings words = {0};
    Strings matched = {0};
    FOR_EACH (word, known) {
        Strings parts = text_words(*word, ",");
        if (!strstr(list, text_format(",%s,", strings_join(parts, ","))))
            continue;
        VEC_PUSH(words, *word);
        strings_add_all(&matched, parts);
    }
    FOR_EACH (piece, pieces)
        if (!strings_contain(matched, *piece))
            options_reject(
                diags,
                text_format("--select: no group has the name or tag '%s'", text_excerpt(*piece)),
                diag_suggest(*piece, known));
    return words;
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

static void note_near_misses(Fleet listed, Strings words, Diagnostics *diags) {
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
    Diagnostic *note = diag_add(diags, "select-near-miss",
                                "--select leaves out %s, whose name or tag is nearly the same",
                                strings_sentence(missed, "and", MOST_NAMED_GROUPS));
    note->fix =
        "a word must match whole, and in letter case; name each group, or give them one tag";
}

static Fleet select_groups(Strings values, Fleet stated, Fleet choices, Diagnostics *diags) {
    Strings pieces = text_words(strings_join(values, ","), ",");
    Strings words = {0};
    if (!pieces.count)
        options_reject(diags, "--select names nothing", "is a shell variable empty?");
    else if (!stated.count)
        options_reject(diags, "--select chooses among an inventory's groups, and there are none",
                       "name an inventory with -i");
    else
        words = selection_words(pieces, stated, diags);
    if (has_bad_input(diags))
        return choices;
    if (!choices.count)
        diag_add(diags, "option-unused",
                 "--select has no effect: it chooses among an inventory's groups, and what --gpu "
                 "names always stays");
    note_near_misses(choices, words, diags);
    Fleet selected = {0};
    FOR_EACH (group, choices)
        if (group_answers_to(group, words))
            VEC_PUSH(selected, *group);
    return selected;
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
static void reject_empty_fleet(const Options *options, const Inventory *inventory, Strings paths,
                               Diagnostics *diags) {
    bool must_name_gpus = inventory->groups.count || inventory->lists_groups ||
                          options->inventories.count || options->gpus.count;
    if (!must_name_gpus || options->local)
        return;
    const char *place = NULL;
    if (paths.count)
        place = paths.items[0];
    diag_bad_input(diags, place, "no NVIDIA GPU is listed",
                   "add a group, or pass --gpu or --local");
}

static void note_dropped_features(Features stated, Features required, Diagnostics *diags) {
    Strings kept = features_names(required);
    Strings dropped = {0};
    FOR_EACH (feature, stated)
        if (!strings_contain(kept, feature->name))
            VEC_PUSH(dropped, feature->name);
    if (dropped.count)
        diag_add(diags, "option-unused",
                 "--require replaces the inventory's list, and leaves out %s",
                 strings_sentence(dropped, "and", dropped.count));
}

// The command line comes last, so that it outranks the inventories.
static Policy combine_policies(const Options *options, const Inventory *inventory,
                               Diagnostics *diags) {
    Policy policy = {0};
    FOR_EACH (setting, inventory->policy)
        policy_apply(&policy, *setting, diags);
    Features stated = policy.required;
    FOR_EACH (setting, options->policy)
        policy_apply(&policy, *setting, diags);
    policy_set_grading(&policy, diags);
    diags->grading.accepted = inventory->accepted;
    note_dropped_features(stated, policy.required, diags);
    return policy;
}

static void add_origin(FleetOrigin *origin, const char *text) {
    origin->text = *origin->text ? text_format("%s, %s", origin->text, text) : text;
}

static FleetOrigin choose_inventories(const Options *options, Diagnostics *diags) {
    FleetOrigin origin = {.source = FLEET_FROM_COMMAND, .inventories = options->inventories};
    if (!options->inventories.count && !options->gpus.count) {
        FoundInventory found = inventory_find(diags);
        origin.source = found.source;
        if (found.path)
            VEC_PUSH(origin.inventories, found.path);
    }
    origin.text = strings_join(origin.inventories, ", ");
    if (options->gpus.count)
        add_origin(&origin, "--gpu");
    return origin;
}

// Reads the inventories, --gpu and the policy.
static Request read_stated_request(const Options *options, Aliases *aliases, Diagnostics *diags) {
    Request request = {.origin = choose_inventories(options, diags)};
    FleetOrigin *origin = &request.origin;
    Inventory inventory = {0};
    output_file_protect_inputs(options, origin->inventories, diags);
    inventory_read_files(&inventory, origin->inventories, diags);
    Fleet listed = inventory_resolve(&inventory, diags);
    Fleet named = named_gpus_resolve(options, &inventory.aliases, diags);
    FOR_EACH (group, listed)
        VEC_PUSH(request.selectable, group->name);
    origin->stated = joined(listed, named);
    if (!origin->stated.count)
        origin->source = FLEET_FROM_NOWHERE;
    if (!origin->stated.count && !has_bad_input(diags))
        reject_empty_fleet(options, &inventory, origin->inventories, diags);
    // --select chooses among the inventory's groups. What --gpu names is wanted in any case.
    if (options->select.count && !has_bad_input(diags))
        listed = select_groups(options->select, origin->stated, listed, diags);
    request.unexpanded = joined(listed, named);

    *aliases = inventory.aliases;
    request.policy = combine_policies(options, &inventory, diags);
    return request;
}

static void look_for_gpus(Request *request, Diagnostics *diags) {
    LocalGpus *gpus = arena_alloc(sizeof *gpus);
    *gpus = gpus_find(&request->toolkit, LOOK_TO_PLAN, diags);
    request->origin.local = gpus;
}

static void add_visible_gpus(Request *request) {
    FleetOrigin *origin = &request->origin;
    Fleet visible = gpus_fleet(origin->local);
    origin->has_visible = true;
    if (!visible.count)
        return;
    request->unexpanded = joined(request->unexpanded, visible);
    add_origin(origin, text_format("this machine (%s)", origin->local->source));
    if (origin->source == FLEET_FROM_NOWHERE)
        origin->source = FLEET_FROM_VISIBLE;
}

static void report_no_visible_gpu(const FleetOrigin *origin, Diagnostics *diags) {
    if (origin->stated.count)
        gpus_report_none(origin->local, "--local finds no visible GPU", "leave --local out", diags);
    else
        gpus_report_none(origin->local, "no GPU is visible, and no targets are named",
                         "name the GPUs: --gpu A100,H100; -i FILE or --inventory FILE; "
                         "$GPUARCH_INVENTORY; or ./gpuarch.yaml, which `gpuarch import` writes",
                         diags);
}

static void take_fallback(const Options *options, const Aliases *aliases, Request *request,
                          Diagnostics *diags) {
    FleetOrigin *origin = &request->origin;
    request->unexpanded = fallback_resolve(options, aliases, diags);
    origin->source = FLEET_FROM_FALLBACK;
    origin->has_visible = false;
    add_origin(origin, "the fallback");
    if (has_bad_input(diags))
        return;
    // A broken driver hides the GPUs that would have been planned for.
    Diagnostics trouble = diag_like(diags);
    if (origin->local && origin->local->worst != PROBE_STUB && gpus_failure_fix(origin->local))
        gpus_report_none(origin->local, "this machine's GPUs could not be read", NULL, &trouble);
    diag_merge_about(diags, &trouble, "local-gpus");
    diag_add(diags, "fallback", "no GPU is named or visible, so the fleet is the fallback, %s",
             text_excerpt(fallback_list(options)))
        ->fix = "to take fewer GPUs, name them with --gpu or in gpuarch.yaml";
}

// Adds the visible GPUs, where they are wanted or nothing else is stated, or else the fallback.
static void complete_fleet(const Options *options, FleetNeed need, const Aliases *aliases,
                           Request *request, Diagnostics *diags) {
    bool wants_visible =
        options->local || (!request->origin.stated.count && need != NEED_NO_MACHINE);
    if (need == NEED_NO_FLEET) {
        Diagnostics found = diag_like(diags);
        look_for_gpus(request, &found);
        diag_merge_about(diags, &found, "local-gpus");
        if (wants_visible)
            add_visible_gpus(request);
        return;
    }
    if (wants_visible) {
        look_for_gpus(request, diags);
        add_visible_gpus(request);
    }
    bool may_fall_back = need == NEED_ANY_FLEET || options->fallback;
    if (!request->unexpanded.count && may_fall_back && fallback_list(options))
        take_fallback(options, aliases, request, diags);
    else if (wants_visible && !request->origin.local->visible.count)
        report_no_visible_gpu(&request->origin, diags);
}

static void choose_processor(const Options *options, Request *request, Diagnostics *diags) {
    request->processor = processor_of_platform(text_or(options->platform, machine_cpu()));
    request->processor_is_stated = options->platform != NULL;
    // `check` also chooses an image by its platform, which may be any.
    if (options->platform && !request->processor && options->command != COMMAND_CHECK)
        options_reject(diags,
                       text_format("--platform: CUDA runs on no platform '%s'",
                                   text_excerpt(options->platform)),
                       "use linux/amd64, linux/arm64 or windows/amd64");
}

static void note_on_ranges(const Options *options, const Request *request, Diagnostics *diags) {
    bool has_range = false;
    bool has_all = false;
    FOR_EACH (group, request->unexpanded) {
        has_range |= group->range != NULL;
        has_all |= group->range && !capability_valid(group->range->lowest);
    }
    // The platform also chooses among images, and among the builds that an installer is offered.
    bool chooses_more = (options->command == COMMAND_CHECK && !options->archs) ||
                        (options->project && text_is_among(options->project, INSTALLER_NAMES));
    if (options->platform && !has_range && !chooses_more && !options->fallback)
        diag_add(diags, "option-unused",
                 "--platform affects only a range of GPUs, such as 7.5+, and none is named");
    if (has_all && request->policy.required.count)
        diag_add(
            diags, "range-assumed", "`all` stands only for the GPUs that have %s",
            strings_sentence(features_names(request->policy.required), "and", MOST_NAMED_GROUPS));
}

Request request_resolve(const Options *options, const RequestHints *hints, Diagnostics *diags) {
    Aliases aliases;
    Request request = read_stated_request(options, &aliases, diags);
    choose_processor(options, &request, diags);
    // A mistake in the fallback would otherwise show only on the machines of other people.
    if (options->fallback)
        fallback_resolve(options, &aliases, diags);
    options_report_conflicts(options, &request.policy, diags);
    bool lacks_fleet = !request.origin.stated.count && !options->local;
    if (hints->fleet == NEED_STATED_FLEET && lacks_fleet && !has_bad_input(diags))
        options_reject(diags,
                       text_format("%s needs to be told the fleet", command_name(options->command)),
                       "name it with --gpu or -i, or pass --local for this machine's GPUs");
    if (has_bad_input(diags))
        return request;

    request.toolkit = toolkit_choose(options, hints, &request.policy, diags);
    // --nvcc takes the place of an inventory's `cuda:`.
    if (options->nvcc)
        request.policy.cuda = (Version){0};
    complete_fleet(options, hints->fleet, &aliases, &request, diags);
    request_expand_fleet(&request, &request.toolkit);
    request.origin.stated =
        fleet_expand(request.origin.stated, request.processor, &request.toolkit);
    note_on_ranges(options, &request, diags);
    if (options->drivers.count && !options->gpus.count &&
        request.origin.source != FLEET_FROM_FALLBACK)
        diag_add(diags, "option-unused",
                 "--driver has no effect: it is that of the fallback, which is not taken");
    if (hints->reader)
        request.consumer = *hints->reader;
    if (request.consumer.package) {
        Version release =
            torch_release_for(options, &hints->build, &request, TORCH_READS_THE_LIST, diags);
        request.consumer = consumer_at_release(hints->reader, release);
    }
    return request;
}
