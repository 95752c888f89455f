#include "commands/check/lists/compile_check.h"

#include "base/arena.h"
#include "base/map.h"
#include "commands/check/files/file_check.h"
#include "commands/check/lists/list_check.h"
#include "core/inventory/accept.h"

enum { MOST_SOURCES_NAMED = 6 };

static const char *name_sources(Strings sources) {
    // A source may be compiled more than once, as in several configurations.
    Map seen = {0};
    Strings distinct = {0};
    FOR_EACH (source, sources) {
        if (!map_get(&seen, *source))
            VEC_PUSH(distinct, *source);
        map_set(&seen, *source, &seen);
    }
    return strings_sentence(distinct, "and", MOST_SOURCES_NAMED);
}

static const char *folder_of_all_sources(Compiles compiles) {
    if (!compiles.count)
        return "";
    const char *first = compiles.items[0].source;
    size_t size = strlen(first);
    FOR_EACH (compile, compiles) {
        size_t same = 0;
        while (same < size && compile->source[same] == first[same])
            same++;
        size = same;
    }
    while (size && !is_one_of(first[size - 1], "/\\"))
        size--;
    return text_slice(first, size);
}

static void resolve_native(Compile *compile, Fleet fleet) {
    compile->faults = (Strings){0};
    FOR_EACH (group, fleet)
        targets_add(&compile->targets, (Target){CODE_CUBIN, group->cc, VARIANT_PLAIN});
}

// A program that loads bare cubins or PTX picks among those of one source, so they count as one.
static Compiles merge_bare_compiles(Compiles compiles) {
    Map first_by_source = {0};
    FOR_EACH (compile, compiles) {
        if (!compile->is_one_image)
            continue;
        Compile *first = map_get(&first_by_source, compile->source);
        if (first) {
            targets_add_all(&first->targets, compile->targets);
            strings_add_all(&first->faults, compile->faults);
        } else {
            map_set(&first_by_source, compile->source, compile);
        }
    }
    Compiles merged = {0};
    FOR_EACH (compile, compiles)
        if (!compile->is_one_image || map_get(&first_by_source, compile->source) == compile)
            VEC_PUSH(merged, *compile);
    return merged;
}

static CompileSets gather_sets(Compiles compiles, const char *folder) {
    // There is room for all, so that a set stays where the map has it.
    CompileSets sets = {arena_array(compiles.count, sizeof(CompileSet)), 0, compiles.count};
    Map by_shape = {0};
    FOR_EACH (compile, compiles) {
        const char *shape = text_format("%s\n%s\n%s\n%d", targets_text(compile->targets),
                                        strings_join(compile->faults, "\n"),
                                        toolkit_name(compile->toolkit), compile->is_library);
        CompileSet *set = map_get(&by_shape, shape);
        if (!set) {
            VEC_PUSH(sets, (CompileSet){.first = compile, .targets = compile->targets});
            set = VEC_LAST(sets);
            map_set(&by_shape, shape, set);
        }
        VEC_PUSH(set->sources, compile->source);
        VEC_PUSH(set->names, text_after(compile->source, folder));
    }
    return sets;
}

// The faults of several sets, by their message.
typedef struct {
    Diagnostic first;
    Strings sources;
} Refusal;

typedef VEC(Refusal) Refusals;

static void add_refusal(Refusals *refusals, const Diagnostic *entry, Strings sources) {
    FOR_EACH (refusal, *refusals) {
        if (text_equal(refusal->first.message, entry->message)) {
            strings_add_all(&refusal->sources, sources);
            return;
        }
    }
    VEC_PUSH(*refusals, (Refusal){*entry});
    strings_add_all(&VEC_LAST(*refusals)->sources, sources);
}

// Gathers what the compiler will refuse. The verdicts are reported once for the whole build.
static void judge_set(CompileSet *set, const Request *request, Refusals *refusals) {
    Request own = *request;
    own.toolkit = *set->first->toolkit;
    own.consumer = set->first->is_clang ? CONSUMER_CLANG : CONSUMER_NVCC;
    // A required feature need not be in every file, so judge_features() weighs it apart.
    own.policy.required = (Features){0};
    ArchList list = {.targets = set->targets, .faults = set->first->faults};
    Diagnostics found = {0};
    ListCheck check = list_check(list, &own, NULL, &found);
    set->outcomes = check.outcomes;
    if (check.corrected)
        set->advice = text_format("compile with %s", check.corrected);
    set->is_refused = check.rejected.count > 0;
    FOR_EACH (entry, found)
        if (text_equal(entry->code, "rejected-entry"))
            add_refusal(refusals, entry, set->names);
}

// Makes the last finding one about these sources and this group.
static void attribute_to_sources(Diagnostics *diags, Strings sources, const Group *group) {
    Diagnostic *entry = VEC_LAST(*diags);
    FOR_EACH (source, sources)
        VEC_PUSH(entry->subjects, (FindingSubject){.file = *source});
    VEC_PUSH(entry->groups, finding_group_of(group));
}

// The sources that `accept:` covers get a finding of their own, so that they hide no others.
static void report_set_outcome(const CompileSet *set, Outcome outcome, const char *about,
                               Diagnostics *diags) {
    const char *code = verdict_finding_code(outcome.judgement.verdict);
    FindingGroup group = finding_group_of(outcome.group);
    struct {
        Strings sources;
        Strings names;
    } parts[2] = {0};
    for (size_t i = 0; i < set->sources.count; i++) {
        FindingSubject subject = {.file = set->sources.items[i]};
        size_t part = diag_reason_to_accept(diags, code, &subject, &group) ? 1 : 0;
        VEC_PUSH(parts[part].sources, set->sources.items[i]);
        VEC_PUSH(parts[part].names, set->names.items[i]);
    }
    outcome.fix = text_or(outcome.fix, set->advice);
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        if (!parts[part].sources.count)
            continue;
        outcome_diagnose(&outcome, name_sources(parts[part].names), about, diags);
        attribute_to_sources(diags, parts[part].sources, outcome.group);
    }
}

static size_t count_running(const CompileCheck *check, size_t group) {
    size_t running = 0;
    FOR_EACH (set, check->sets)
        if (outcome_runs(&set->outcomes.items[group]))
            running += set->sources.count;
    return running;
}

// A CMake library of only `a` or `f` code is meant for some GPUs alone, and is not yet part of any
// program.
static bool is_library_for_other_gpus(const CompileSet *set, const Outcome *outcome) {
    return set->first->is_library && targets_are_specialised(set->targets) &&
           outcome->judgement.obstacle == OBSTACLE_NO_CODE;
}

static void report_library_for_other_gpus(const CompileSet *set, const Group *group,
                                          Diagnostics *diags) {
    Diagnostic *warning =
        diag_add(diags, "picks-at-run-time",
                 "%s cannot run %s; assumed that the program turns to other kernels on that GPU",
                 group_describe(group), targets_text(set->targets));
    warning->place = name_sources(set->names);
    warning->fix = "if it has no other kernels for that work, add a plain target for the GPU";
    attribute_to_sources(diags, set->sources, group);
}

// Reports each set that the group cannot run as it is, and returns the verdict on the whole build.
static Outcome judge_build_on_group(const CompileCheck *check, size_t group, Diagnostics *diags) {
    size_t running = count_running(check, group);
    Outcome worst = {0};
    FOR_EACH (set, check->sets) {
        const Outcome *outcome = &set->outcomes.items[group];
        if (!worst.group || outcome->judgement.verdict > worst.judgement.verdict)
            worst = *outcome;
        if (is_library_for_other_gpus(set, outcome))
            report_library_for_other_gpus(set, outcome->group, diags);
        else if (outcome->judgement.verdict >= VERDICT_JIT)
            report_set_outcome(set, *outcome, running ? "some-of-build" : NULL, diags);
    }
    if (running && !outcome_runs(&worst)) {
        worst.judgement.verdict = VERDICT_PARTIAL;
        worst.why = text_format("only %s can run", text_counted(running, "compile"));
    }
    return worst;
}

// The first required feature that the group lacks in the code that it runs from this set, or NULL.
static const Feature *lacking_in(const CompileSet *set, size_t group, Features required) {
    const Outcome *outcome = &set->outcomes.items[group];
    if (!outcome_runs(outcome))
        return NULL;
    return features_lacking(required, outcome->judgement.code.target, set->first->toolkit->version);
}

// Code without a required feature is a failure only where the group has no code with it.
static void judge_features(const CompileCheck *check, size_t group, const Policy *policy,
                           Diagnostics *diags) {
    const char *about = NULL;
    Diagnostics found = {0};
    FOR_EACH (set, check->sets) {
        const Outcome *outcome = &set->outcomes.items[group];
        const Feature *lacking = lacking_in(set, group, policy->required);
        if (lacking) {
            Diagnostic *error = diag_add(
                &found, "lacks-feature", "%s would run %s, which lacks the required feature %s",
                group_describe(outcome->group), outcome_served_by(outcome), lacking->name);
            error->place = name_sources(set->names);
            error->fix = "`gpuarch --require` prints the flags for code that needs it";
            attribute_to_sources(&found, set->sources, outcome->group);
        } else if (outcome_runs(outcome)) {
            about = "some-compiles";
        }
    }
    diag_merge_about(diags, &found, about);
}

static void report_unread_compiles(Compiles unread, Diagnostics *diags) {
    Map by_reason = {0};
    Strings reasons = {0};
    FOR_EACH (compile, unread) {
        Strings *sources = map_get(&by_reason, compile->unread);
        if (!sources) {
            sources = arena_alloc(sizeof *sources);
            map_set(&by_reason, compile->unread, sources);
            VEC_PUSH(reasons, compile->unread);
        }
        VEC_PUSH(*sources, compile->source);
    }
    FOR_EACH (reason, reasons) {
        const Strings *sources = map_get(&by_reason, *reason);
        Diagnostic *warning = diag_add(diags, "unread", "not judged: %s", *reason);
        warning->place = name_sources(*sources);
        warning->fix = "check the files once they are built";
        FOR_EACH (source, *sources)
            VEC_PUSH(warning->subjects, (FindingSubject){.file = *source});
    }
}

static void report_compile_assumptions(const CompileCheck *check, Diagnostics *diags) {
    Version newest = {0};
    bool lacks_toolkit = false;
    FOR_EACH (set, check->sets) {
        newest = version_newer(newest, set->first->toolkit->version);
        if (!version_known(set->first->toolkit->version))
            lacks_toolkit = true;
    }
    if (lacks_toolkit) {
        Diagnostic *note = diag_add(diags, "toolkit-assumed",
                                    "the compiler is not on this machine; assumed one that "
                                    "accepts the flags, and whose PTX the drivers read");
        note->fix = "name it with --cuda X.Y or --nvcc";
    }
    outcomes_report_assumptions(check->outcomes, newest, diags);
}

CompileCheck compile_check(Compiles compiles, const Request *request, FleetKind kind,
                           Diagnostics *diags) {
    CompileCheck check = {.count = compiles.count, .folder = folder_of_all_sources(compiles)};
    Compiles known = {0};
    FOR_EACH (compile, compiles) {
        if (compile->unread) {
            VEC_PUSH(check.unread, *compile);
            continue;
        }
        Compile resolved = *compile;
        if (resolved.is_native && kind == FLEET_IS_THIS_MACHINE)
            resolve_native(&resolved, request->fleet);
        VEC_PUSH(known, resolved);
    }
    check.sets = gather_sets(merge_bare_compiles(known), check.folder);
    Refusals refusals = {0};
    bool will_fail = false;
    FOR_EACH (set, check.sets) {
        judge_set(set, request, &refusals);
        will_fail |= set->is_refused;
    }
    FOR_EACH (refusal, refusals) {
        VEC_PUSH(*diags, refusal->first);
        VEC_LAST(*diags)->place = name_sources(refusal->sources);
    }
    for (size_t group = 0; group < request->fleet.count && check.sets.count; group++) {
        Outcome outcome = judge_build_on_group(&check, group, diags);
        // A compile that is refused stops the build, so no group gets any code.
        if (will_fail)
            outcome = outcome_without_code(outcome.group, "the build will fail");
        VEC_PUSH(check.outcomes, outcome);
        judge_features(&check, group, &request->policy, diags);
    }
    report_unread_compiles(check.unread, diags);
    report_compile_assumptions(&check, diags);
    return check;
}
