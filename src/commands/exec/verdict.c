#include "commands/exec/verdict.h"

#include "commands/exec/advice.h"
#include "commands/exec/evidence/changes.h"
#include "os/child.h"
#include "os/path.h"
#include "read/compiles/build_names.h"

// The findings of `check` that say that a group lacks code.
static const char SHORTFALL_CODES[] = "unserved partial jit rejected-entry lacks-feature";

static bool differ_only_by_suffix(Target a, Target b) {
    return a.kind == b.kind && capability_compare(a.cc, b.cc) == 0;
}

// A target with more features does as well as the planned one.
static bool targets_meet(Targets held, Target planned) {
    FOR_EACH (target, held)
        if (differ_only_by_suffix(*target, planned) && target->variant >= planned.variant)
            return true;
    return false;
}

static bool is_planned_or_used(Target held, const JudgedCode *code, const Plan *plan) {
    FOR_EACH (planned, plan->targets)
        if (differ_only_by_suffix(held, *planned))
            return true;
    FOR_EACH (outcome, code->outcomes)
        if (outcome_runs(outcome) && target_compare(outcome->judgement.code.target, held) == 0)
            return true;
    return false;
}

// Whether some group fares worse with the code than the plan would have it.
static bool falls_short_of_plan(const JudgedCode *code, const Plan *plan) {
    FOR_EACH (outcome, code->outcomes) {
        const Outcome *planned = outcome_for_group(plan->outcomes, outcome->group);
        Verdict verdict = outcome->judgement.verdict;
        if (planned && verdict >= VERDICT_JIT && verdict > planned->judgement.verdict)
            return true;
    }
    return code->is_refused;
}

// How the targets of the judged code differ from the plan's.
typedef struct {
    Targets lacking;
    Targets surplus;
    const JudgedCode *example; // some code that did not get the plan, and falls short if any does
    Targets example_list;
    bool falls_short;
    Map other_lists; // each list that is not the plan's, as text
    Map explained;   // the names of the code that falls short for nothing but its list
} PlanDifference;

static bool needs_other_driver(const JudgedCode *code) {
    FOR_EACH (outcome, code->outcomes)
        if (outcome->judgement.obstacle > OBSTACLE_NO_CODE)
            return true;
    return false;
}

static void compare_with_plan(PlanDifference *difference, const JudgedCode *code, Targets list,
                              const ExecRun *build) {
    bool is_short = falls_short_of_plan(code, build->plan);
    bool may_lack = build->options->force == FORCE_NARROW || code->is_alternative ||
                    targets_are_specialised(list);
    Targets lacking = {0};
    FOR_EACH (planned, build->plan->targets)
        if (!targets_meet(list, *planned) && (is_short || !may_lack))
            targets_add(&lacking, *planned);
    Targets surplus = {0};
    FOR_EACH (held, list)
        if (!is_planned_or_used(*held, code, build->plan) && !code->is_alternative)
            targets_add(&surplus, *held);
    targets_add_all(&difference->lacking, lacking);
    targets_add_all(&difference->surplus, surplus);
    is_short = is_short && (lacking.count || code->is_refused);
    bool has_other_cubins =
        targets_of_kind(lacking, CODE_CUBIN).count || targets_of_kind(surplus, CODE_CUBIN).count;
    if (!is_short && !has_other_cubins)
        return;
    map_set(&difference->other_lists, targets_text(list), difference);
    if (is_short && !needs_other_driver(code))
        map_set(&difference->explained, code->name, difference);
    if (!difference->example || (is_short && !difference->falls_short)) {
        difference->example = code;
        difference->example_list = list;
        difference->falls_short = is_short;
    }
}

static PlanDifference difference_from_plan(const BuildJudgement *judgement) {
    PlanDifference difference = {0};
    FOR_EACH (code, judgement->judged)
        if (!code->file || !code->file->is_published)
            FOR_EACH (list, code->lists)
                compare_with_plan(&difference, code, *list, judgement->build);
    return difference;
}

static const char *describe_difference(const PlanDifference *difference) {
    Buffer text = {0};
    if (difference->lacking.count)
        buffer_printf(&text, "; missing: %s", targets_text(difference->lacking));
    if (difference->surplus.count)
        buffer_printf(&text, "; surplus: %s", targets_text(difference->surplus));
    return buffer_text(&text);
}

static bool holds_list_among(const BuildFile *file, const Map *lists) {
    FOR_EACH (code, file->code)
        FOR_EACH (shape, code->shapes)
            if (map_get(lists, targets_text(codes_targets(shape->codes))))
                return true;
    return false;
}

static Departure departure_of(const PlanDifference *difference, const BuildJudgement *judgement) {
    const JudgedCode *example = difference->example;
    Departure departure = {
        .path = example->path,
        .targets = difference->example_list,
        .is_one_image =
            name_is(NAME_PER_TARGET, example->path) || (!example->file && example->is_alternative),
        .was_configured_only = !example->file,
    };
    departure.has_other_file = example->file && example->file->provenance == FILE_IS_OTHER;
    FOR_EACH (file, judgement->evidence->files) {
        if (!holds_list_among(file, &difference->other_lists))
            continue;
        VEC_PUSH(departure.to_remake, file->path);
        // A makefile may name a ready-made object, and --built may also name a folder.
        bool has_no_rule = file->provenance == FILE_IS_UP_TO_DATE &&
                           !map_get(&judgement->evidence->tools.remakable, file->path);
        if (file->provenance == FILE_IS_PLACED || has_no_rule || path_is_folder(file->path))
            departure.has_other_file = true;
    }
    FOR_EACH (compile, judgement->build->watch.compiles)
        if (map_get(&difference->other_lists, targets_text(compile->targets)))
            departure.was_compiled_now = true;
    return departure;
}

static bool is_shortfall(const Diagnostic *entry) {
    return text_is_among(entry->code, SHORTFALL_CODES) && entry->severity > SEVERITY_NOTE;
}

static const char *gist_of_finding(const Diagnostic *entry) {
    return text_format("%d %zu %s", (int)entry->severity, entry->groups.count, entry->message);
}

// The files of a build mostly fail alike, so each message is given once, for all of them. Where the
// list is the cause, the one fix comes with the finding on the plan.
static void report_findings_of_check(Diagnostics findings, const PlanDifference *difference,
                                     Diagnostics *diags) {
    Map places_by_message = {0};
    Diagnostics distinct = diag_like(diags);
    FOR_EACH (entry, findings) {
        if (!is_shortfall(entry) || !entry->place) {
            VEC_PUSH(distinct, *entry);
            continue;
        }
        if (!map_get(&places_by_message, gist_of_finding(entry))) {
            map_set(&places_by_message, gist_of_finding(entry), arena_alloc(sizeof(Strings)));
            VEC_PUSH(distinct, *entry);
        }
        Strings *places = map_get(&places_by_message, gist_of_finding(entry));
        VEC_PUSH(*places, entry->place);
    }
    bool has_compiles_short = difference->falls_short && !difference->example->file;
    FOR_EACH (entry, distinct) {
        if (is_shortfall(entry) && entry->place) {
            if (has_compiles_short || map_get(&difference->explained, entry->place))
                entry->fix = NULL;
            entry->place =
                first_few_of(*(Strings *)map_get(&places_by_message, gist_of_finding(entry)));
        }
        VEC_PUSH(*diags, *entry);
    }
}

// The finding is a warning where it holds the fix for another, so that --quiet does not hide it.
static void report_difference(const PlanDifference *difference, const BuildJudgement *judgement,
                              Diagnostics *diags) {
    bool matters = false;
    FOR_EACH (entry, judgement->findings)
        if (is_shortfall(entry) && difference->falls_short)
            matters = true;
    const ExecRun *build = judgement->build;
    if (build->single_architecture_project && !matters)
        return;
    Diagnostic *entry = diag_add_about(
        diags, "plan-ignored", matters ? NULL : "harmless", "the build ignored the plan (%s)%s",
        targets_text(build->plan->targets), describe_difference(difference));
    Departure departure = departure_of(difference, judgement);
    if (build->single_architecture_project) {
        entry->detail =
            text_format("%s takes one architecture, so each folder is for some groups alone",
                        build->single_architecture_project);
        entry->fix = advice_line_selecting(build->options, build->request,
                                           difference->example->outcomes, VERDICT_COMPATIBLE);
    } else if (matters) {
        advice_on_departure(entry, build, &departure);
    }
}

// The planner has said what it assumed of the drivers, but that was for its own toolkit.
static void report_newer_toolkit(const BuildJudgement *judgement, Diagnostics *diags) {
    const Toolkit *planned = &judgement->build->request->toolkit;
    FOR_EACH (code, judgement->judged) {
        if (version_compare(code->toolkit, planned->version) <= 0)
            continue;
        FOR_EACH (group, judgement->fleet) {
            if (!compat_driver_assumed(group, code->toolkit))
                continue;
            diag_add(diags, "built-with-other-toolkit",
                     "it comes from CUDA %s and needs %s, but the plan is for %s; --nvcc chooses "
                     "the toolkit of a build",
                     version_text(code->toolkit), release_driver_to_start(code->toolkit),
                     toolkit_name(planned))
                ->place = code->name;
            return;
        }
    }
}

static Departure departure_of_compile(const WatchedCompile *compile) {
    return (Departure){compile->output, compile->targets, .was_compiled_now = true};
}

// An output that is gone was either packed into something, or served the build itself, as a trial
// compile does. A build writes the sources of its trials, and makes them while it configures.
static void report_gone_compiles(const BuildJudgement *judgement, Diagnostics *diags) {
    const ExecRun *build = judgement->build;
    const BuildEvidence *evidence = judgement->evidence;
    bool only_configures = evidence->configured_folders.count || !evidence->may_build;
    Changes run = {.since = build->since};
    Strings packed = {0};
    Strings trials = {0};
    Strings groups = {0};
    const WatchedCompile *example = NULL;
    FOR_EACH (compile, evidence->gone) {
        Strings lost = watch_groups_lost_by(&build->watch, compile);
        bool has_old_source =
            path_exists(compile->source) && !changes_include(&run, compile->source);
        bool is_trial = only_configures || (judgement->judged.count && !has_old_source);
        if (lost.count)
            strings_add_unique(is_trial ? &trials : &packed, path_as_shown(compile->source));
        if (lost.count && !is_trial && !example) {
            example = compile;
            groups = lost;
        }
    }
    if (trials.count)
        diag_add(diags, "trial-assumed",
                 "some group could not run what nvcc made of %s; assumed that the build only tried "
                 "the compiler",
                 first_few_of(trials));
    if (!example)
        return;
    Diagnostic *entry = diag_add(
        diags, judgement->judged.count ? "output-gone" : "unserved",
        "%s could not run what nvcc made of %s (%s); the output is gone, and was not judged in "
        "whatever it was packed into",
        first_few_of(groups), first_few_of(packed), targets_text(example->targets));
    Departure departure = departure_of_compile(example);
    departure.is_one_image = example->is_one_image;
    advice_on_departure(entry, build, &departure);
}

static void report_refusal(const ExecRun *build, const char *about, Diagnostics *diags) {
    const WatchedCompile *refusal = &build->watch.refusal;
    Diagnostic *entry =
        diag_add_about(diags, "rejected-entry", about, "nvcc refused %s, which %s does not build",
                       refusal->refused, toolkit_name(refusal->toolkit));
    entry->place = refusal->is_probe ? NULL : path_as_shown(refusal->source);
    Departure departure = departure_of_compile(refusal);
    advice_on_departure(entry, build, &departure);
}

// A build may treat some of its CUDA part as optional, and go on without it. It may also try again
// with another list, or only be trying the compiler while it configures.
static bool went_on_after_refusal(const ExecRun *build, const BuildEvidence *evidence) {
    const WatchedCompile *refusal = &build->watch.refusal;
    if (!refusal->refused || refusal->is_probe || !evidence->may_build)
        return false;
    Changes run = {.since = build->since};
    return !changes_include(&run, refusal->output) && !evidence->configured.count;
}

static void report_no_evidence(const BuildJudgement *judgement, Diagnostics *diags) {
    if (command_is_configure_script(judgement->build->line)) {
        diag_add(diags, "nothing-built/configure-script",
                 "a configure script builds nothing, so nothing was judged; run the build under "
                 "`gpuarch exec` too");
        return;
    }
    Diagnostic *entry = diag_add(diags, "nothing-built",
                                 "found no GPU code from this command, so nothing was judged");
    entry->detail = "--built PATH names code that lies elsewhere, or that an earlier run built";
    FOR_EACH (folder, judgement->evidence->configured_folders) {
        if (!cmake_cache_value(*folder, "CMAKE_GENERATOR"))
            continue;
        entry->detail = "the folder's compile_commands.json shows no CUDA compile, so only its "
                        "build can be judged";
        Strings building = command_of("cmake", "--build", path_as_shown(*folder), NULL);
        entry->fix = advice_line_for(judgement->build->options, NULL, building);
    }
}

Strings verdict_on_build(const ExecRun *build, const BuildEvidence *evidence, Diagnostics *diags) {
    BuildJudgement judgement = judgement_make(build, evidence, diags);
    PlanDifference difference = difference_from_plan(&judgement);
    report_findings_of_check(judgement.findings, &difference, diags);
    if (difference.example)
        report_difference(&difference, &judgement, diags);
    report_newer_toolkit(&judgement, diags);
    report_gone_compiles(&judgement, diags);
    bool has_refusal = went_on_after_refusal(build, evidence);
    if (has_refusal)
        report_refusal(build, "build-went-on", diags);
    if (evidence->hollow_packages.count)
        advice_on_hollow_package(diag_add(diags, "built-without-gpu-code",
                                          "%s has CUDA sources, but its native code was built "
                                          "without any GPU code",
                                          first_few_of(evidence->hollow_packages)),
                                 build);
    if (evidence->left_out.count)
        diag_add(diags, "left-out/ready-made",
                 "did not judge %s, which came ready-made; `gpuarch check` judges any path",
                 first_few_of(evidence->left_out));

    Strings lines = {0};
    if (judgement.judged.count)
        lines = describe_judgement(&judgement);
    else if (!diag_status(diags))
        report_no_evidence(&judgement, diags);
    if (judgement.judged.count && !difference.example && !has_refusal && !diag_status(diags))
        VEC_PUSH(lines,
                 text_format("the build followed the plan%s", describe_difference(&difference)));
    return lines;
}

static void report_stop(const ExecRun *build, Diagnostics *diags) {
    const Watch *watch = &build->watch;
    const char *list = targets_text(watch->stopped_at.targets);
    Diagnostic *entry =
        diag_add(diags, "stopped", "stopped the build: %s cannot run %s",
                 first_few_of(watch_groups_lost_by(watch, &watch->stopped_at)), list);
    entry->place = path_as_shown(watch->stopped_at.source);
    Departure departure = departure_of_compile(&watch->stopped_at);
    // A compile that was stopped may have had others with its list before it.
    FOR_EACH (compile, watch->compiles)
        if (path_exists(compile->output) && text_equal(targets_text(compile->targets), list))
            VEC_PUSH(departure.to_remake, compile->output);
    advice_on_departure(entry, build, &departure);
}

void verdict_on_failure(const ExecRun *build, Diagnostics *diags) {
    if (build->watch.stopped_at.source)
        report_stop(build, diags);
    else if (build->watch.refusal.refused)
        report_refusal(build, NULL, diags);
    else
        diag_add(diags, "command-failed",
                 "the command failed, so nothing was judged; `gpuarch doctor LOG` tells from its "
                 "output whether an architecture is the cause");
}
