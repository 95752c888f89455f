#include "commands/exec/verdict.h"

#include "commands/check/check_files.h"
#include "commands/check/lists/compile_check.h"
#include "commands/exec/advice.h"
#include "commands/exec/force/force.h"
#include "os/child.h"
#include "read/compiles/build_names.h"

static Inspection check_build_files(BuildFiles files, const Request *request, Diagnostics *diags) {
    CheckOrder order = {.are_own = true, .skips_libraries = true};
    FOR_EACH (file, files) {
        if (!file->is_linked)
            VEC_PUSH(order.paths, path_as_shown(file->path));
        if (file->is_published)
            order.are_own = false;
    }
    return order.paths.count ? check_paths(&order, request, diags) : (Inspection){0};
}

static Map files_by_shown_path(BuildFiles files) {
    Map by_path = {0};
    FOR_EACH (file, files)
        map_set(&by_path, path_as_shown(file->path), file);
    return by_path;
}

static JudgedCode judged_file(const InspectedFile *file, const Map *by_operand) {
    JudgedCode code = {
        .name = file->found->code.path,
        .file = map_get(by_operand, file->found->operand),
        .targets = file->check.targets,
        .toolkit = file->found->code.toolkit,
        .is_alternative = name_is(NAME_PER_TARGET, file->found->code.path),
    };
    code.path = code.file->path;
    // The device link puts the cubins of LTO code into a container of their own.
    if (file->found->code.unread_entries)
        VEC_PUSH(code.lists, code.targets);
    else
        FOR_EACH (shape, file->found->code.shapes)
            VEC_PUSH(code.lists, codes_targets(shape->codes));
    for (size_t group = 0; group < file->check.outcomes.count; group++) {
        if (file_is_used(file, group))
            VEC_PUSH(code.outcomes, file->check.outcomes.items[group]);
        else
            code.is_alternative = true;
    }
    return code;
}

// A project may hold many such files, so those that `accept:` does not name share one warning.
static void report_other_files(Diagnostics *warnings, Diagnostics *diags) {
    diag_apply_accepted(warnings);
    Diagnostic *first = NULL;
    Strings rest = {0};
    FOR_EACH (entry, *warnings) {
        if (entry->accepted_for)
            VEC_PUSH(*diags, *entry);
        else if (first)
            VEC_PUSH(rest, entry->place);
        else
            first = entry;
    }
    if (!first)
        return;
    if (rest.count)
        first->detail = text_format("some group cannot run %s either", first_few_of(rest));
    VEC_PUSH(*diags, *first);
}

// Other GPU code is only warned of. Returns those of its files whose failure decides.
static BuildFiles weigh_other_files(const BuildJudgement *judgement, Diagnostics *diags) {
    BuildFiles others = judgement->evidence->others;
    Diagnostics unheard = diag_like(diags);
    Inspection inspection = check_build_files(others, judgement->build->request, &unheard);
    Map by_operand = files_by_shown_path(others);
    BuildFiles deciding = {0};
    Diagnostics warnings = diag_like(diags);
    FOR_EACH (file, inspection.files) {
        JudgedCode code = judged_file(file, &by_operand);
        Strings lost = {0};
        FOR_EACH (outcome, code.outcomes)
            if (!outcome_runs(outcome))
                VEC_PUSH(lost, group_describe(outcome->group));
        if (!lost.count)
            continue;
        if (code.file->may_decide) {
            if (!deciding.count || !text_equal(VEC_LAST(deciding)->path, code.path))
                VEC_PUSH(deciding, *code.file);
        } else {
            diag_add(&warnings, "other-code",
                     "%s cannot run it (%s); assumed that it is no output of this command",
                     first_few_of(lost), targets_text(code.targets))
                ->place = code.name;
        }
    }
    report_other_files(&warnings, diags);
    return deciding;
}

static void drop_findings(Diagnostics *findings, const char *code, const char *place) {
    size_t kept = 0;
    FOR_EACH (entry, *findings)
        if (!text_equal(entry->code, code) || !text_equal(entry->place, place))
            findings->items[kept++] = *entry;
    findings->count = kept;
}

// A kernel that `check` only warns of is a failure in a target that --force added.
static void judge_forced_kernels(BuildJudgement *judgement, JudgedCode *code,
                                 const CodeFile *file) {
    Outcomes spoiled = {0};
    FOR_EACH (outcome, code->outcomes) {
        Verdict before = outcome->judgement.verdict;
        force_judge_kernels(&judgement->build->forced.additions, file, outcome);
        if (outcome->judgement.verdict != before)
            VEC_PUSH(spoiled, *outcome);
    }
    const ExecRun *build = judgement->build;
    FOR_EACH (outcome, spoiled) {
        outcome->fix =
            advice_line_selecting(build->options, build->request, code->outcomes, VERDICT_JIT);
        drop_findings(&judgement->findings, "empty-kernel", code->name);
        outcome_diagnose(outcome, code->name, NULL, &judgement->findings);
    }
}

static void judge_build_files(BuildJudgement *judgement, BuildFiles files) {
    Inspection inspection =
        check_build_files(files, judgement->build->request, &judgement->findings);
    if (inspection.files.count)
        judgement->fleet = inspection.fleet;
    Map by_operand = files_by_shown_path(files);
    FOR_EACH (file, inspection.files) {
        JudgedCode code = judged_file(file, &by_operand);
        if (judgement->build->options->force && file->is_own)
            judge_forced_kernels(judgement, &code, &file->found->code);
        VEC_PUSH(judgement->judged, code);
    }
}

static void judge_configured_compiles(BuildJudgement *judgement) {
    const Request *request = judgement->build->request;
    if (!judgement->evidence->configured.count)
        return;
    FleetKind kind =
        request->origin.source == FLEET_FROM_VISIBLE ? FLEET_IS_THIS_MACHINE : FLEET_IS_NAMED;
    CompileCheck check =
        compile_check(judgement->evidence->configured, request, kind, &judgement->findings);
    diag_apply_accepted(&judgement->findings);
    FOR_EACH (set, check.sets) {
        JudgedCode code = {
            .name = path_as_shown(set->first->source),
            .path = path_join(path_absolute(set->first->directory), "compile"),
            .compile_count = set->sources.count,
            .targets = set->targets,
            .outcomes = set->outcomes,
            .toolkit = set->first->toolkit->version,
            .is_alternative = set->first->is_one_image,
            .is_refused = set->is_refused,
        };
        VEC_PUSH(code.lists, set->targets);
        VEC_PUSH(judgement->judged, code);
    }
}

BuildJudgement judgement_make(const ExecRun *build, const BuildEvidence *evidence,
                              Diagnostics *diags) {
    BuildJudgement judgement = {build, evidence, build->request->fleet};
    judgement.findings = diag_like(diags);
    BuildFiles files = weigh_other_files(&judgement, diags);
    FOR_EACH (file, evidence->files)
        VEC_PUSH(files, *file);
    judge_build_files(&judgement, files);
    judge_configured_compiles(&judgement);
    return judgement;
}

static void add_judged_part(Strings *parts, Strings names, size_t count, const char *noun) {
    if (!count)
        return;
    const char *listed = first_few_of(names);
    if (count > names.count)
        listed = text_format("%s and %zu more", names.items[0], count - 1);
    VEC_PUSH(*parts, text_format("%s (%s)", text_counted(count, noun), listed));
}

static const char *describe_judged(const BuildJudgement *judgement) {
    static const char *const NOUNS[] = {
        [FILE_IS_NEW] = "new file",
        [FILE_IS_INSTALLED] = "installed file",
        [FILE_IS_UP_TO_DATE] = "unchanged file",
        [FILE_IS_OTHER] = "older file",
    };
    Strings names[COUNT_OF(NOUNS)] = {0};
    Strings sources = {0};
    size_t compiles = 0;
    FOR_EACH (code, judgement->judged) {
        Strings *list = code->file ? &names[code->file->provenance] : &sources;
        if (list == &names[FILE_IS_PLACED])
            list = &names[FILE_IS_NEW];
        VEC_PUSH(*list, code->name);
        compiles += code->compile_count;
    }
    Strings parts = {0};
    for (size_t i = 0; i < COUNT_OF(NOUNS); i++)
        add_judged_part(&parts, names[i], names[i].count, NOUNS[i]);
    add_judged_part(&parts, sources, compiles, "configured compile");
    size_t linked = 0;
    FOR_EACH (file, judgement->evidence->files)
        if (file->is_linked)
            linked++;
    if (linked)
        VEC_PUSH(parts, text_counted(linked, "linked object"));
    return text_format("judged %s", strings_sentence(parts, "and", parts.count));
}

const Outcome *outcome_for_group(Outcomes outcomes, const Group *group) {
    FOR_EACH (outcome, outcomes)
        if (text_equal(outcome->group->name, group->name) &&
            capability_compare(outcome->group->cc, group->cc) == 0)
            return outcome;
    return NULL;
}

// The worst verdict, and how much of the code has it.
static const char *describe_verdict_of(const Group *group, JudgedCodes judged) {
    Verdict worst = VERDICT_NATIVE;
    size_t troubled = 0;
    size_t all = 0;
    FOR_EACH (code, judged) {
        const Outcome *outcome = outcome_for_group(code->outcomes, group);
        if (!outcome)
            continue;
        Verdict verdict = code->is_refused ? VERDICT_FAILS : outcome->judgement.verdict;
        size_t weight = size_max(code->compile_count, 1);
        if (verdict > worst) {
            worst = verdict;
            troubled = 0;
        }
        troubled += verdict == worst ? weight : 0;
        all += weight;
    }
    if (worst < VERDICT_JIT || troubled == all)
        return verdict_name(worst);
    return text_format("%s in %zu of %zu", verdict_name(worst), troubled, all);
}

Strings describe_judgement(const BuildJudgement *judgement) {
    Strings lines = command_of(describe_judged(judgement), NULL);
    Strings verdicts = {0};
    FOR_EACH (group, judgement->fleet)
        VEC_PUSH(verdicts, describe_verdict_of(group, judgement->judged));
    GroupFolds folds = fleet_fold(judgement->fleet, verdicts);
    FOR_EACH (fold, folds) {
        const Group *group = &judgement->fleet.items[fold->members.items[0]];
        const char *label = group->range ? fold->label : group_describe(group);
        VEC_PUSH(lines,
                 text_format("  %s: %s", label, describe_verdict_of(group, judgement->judged)));
    }
    return lines;
}
