#include "commands/exec/verdict.h"

#include "read/packages/library.h"

static const char *remedy_for(const Piece *piece, const Built *built, const BuildIntent *intent);

enum { MOST_NAMED = 3 };

// How the pieces fare on one group.
typedef struct {
    const Outcome *worst;
    bool runs_something;
    Strings troubled; // the pieces that fare as badly as the worst
} Tally;

static bool is_worse(const Outcome *outcome, const Outcome *than) {
    return outcome->judgement.verdict > than->judgement.verdict;
}

// There must be at least one piece.
static Tally tally_group(Pieces pieces, size_t group) {
    Tally tally = {.worst = &pieces.items[0].outcomes.items[group]};
    FOR_EACH (piece, pieces) {
        const Outcome *outcome = &piece->outcomes.items[group];
        if (is_worse(outcome, tally.worst)) {
            tally.worst = outcome;
            tally.troubled = (Strings){0};
        }
        if (outcome->judgement.verdict == tally.worst->judgement.verdict)
            VEC_PUSH(tally.troubled, piece->name);
        if (outcome->judgement.verdict != VERDICT_FAILS)
            tally.runs_something = true;
    }
    return tally;
}

static void add_judged(Strings *parts, Strings names, const char *noun) {
    if (names.count)
        VEC_PUSH(*parts, text_format("%s (%s)", text_counted(names.count, noun),
                                     strings_sentence(names, "and", MOST_NAMED)));
}

static const char *describe_judged(const Built *built) {
    Strings names[PIECE_CONFIGURED + 1] = {0};
    FOR_EACH (piece, built->pieces)
        VEC_PUSH(names[piece->kind], piece->name);
    Strings parts = {0};
    add_judged(&parts, names[PIECE_WRITTEN], "new file");
    add_judged(&parts, names[PIECE_INSTALLED], "installed file");
    add_judged(&parts, names[PIECE_UP_TO_DATE], "unchanged file");
    add_judged(&parts, names[PIECE_WATCHED], "watched compile");
    add_judged(&parts, names[PIECE_CONFIGURED], "configured compile");
    if (built->linked_objects)
        VEC_PUSH(parts, text_counted(built->linked_objects, "linked object"));
    return text_format("judged %s", strings_sentence(parts, "and", parts.count));
}

static const char *describe_group(const Tally *tally, size_t pieces) {
    const char *group = group_describe(tally->worst->group);
    const char *verdict = verdict_name(tally->worst->judgement.verdict);
    if (tally->worst->judgement.verdict < VERDICT_JIT || tally->troubled.count == pieces)
        return text_format("  %s: %s", group, verdict);
    return text_format("  %s: %s in %zu of %zu", group, verdict, tally->troubled.count, pieces);
}

static void report_group(const Tally *tally, Diagnostics *diags) {
    const char *about = tally->runs_something ? "part-of-build" : NULL;
    Outcome outcome = *tally->worst;
    // Where code is missing, the fix is the same for every group, and is given once.
    Obstacle obstacle = outcome.judgement.obstacle;
    if (obstacle == OBSTACLE_NONE || obstacle == OBSTACLE_NO_CODE)
        outcome.fix = NULL;
    outcome_diagnose(&outcome, strings_sentence(tally->troubled, "and", MOST_NAMED), about, diags);
}

static bool differ_only_by_suffix(Target a, Target b) {
    return a.kind == b.kind && capability_compare(a.cc, b.cc) == 0;
}

// A target with more features does as well as the planned one.
static bool meets(Targets held, Target planned) {
    FOR_EACH (target, held)
        if (differ_only_by_suffix(*target, planned) && target->variant >= planned.variant)
            return true;
    return false;
}

static bool is_like_planned(Target held, const Plan *plan) {
    FOR_EACH (planned, plan->targets)
        if (differ_only_by_suffix(held, *planned))
            return true;
    return false;
}

static bool is_used(const Piece *piece, Target target) {
    FOR_EACH (outcome, piece->outcomes) {
        bool runs = outcome->judgement.verdict != VERDICT_FAILS;
        if (runs && target_compare(outcome->judgement.code.target, target) == 0)
            return true;
    }
    return false;
}

static bool has_cubin(Targets targets) {
    FOR_EACH (target, targets)
        if (target->kind == CODE_CUBIN)
            return true;
    return false;
}

// Whether some group fares worse with the piece than the plan would have it.
static bool falls_short(const Piece *piece, const Plan *plan) {
    for (size_t g = 0; g < piece->outcomes.count; g++) {
        const Outcome *outcome = &piece->outcomes.items[g];
        if (outcome->judgement.verdict >= VERDICT_JIT &&
            is_worse(outcome, &plan->outcomes.items[g]))
            return true;
    }
    return false;
}

// How the targets of the pieces differ from the plan's.
typedef struct {
    Targets lacking;
    Targets surplus;
    const Piece *example; // one that did not get the plan, and that falls short if any does
    bool falls_short;
} Departure;

static void compare_piece(Departure *departure, const Piece *piece, const BuildIntent *intent) {
    const Plan *plan = intent->plan;
    bool is_short = falls_short(piece, plan);
    bool is_narrowed = intent->forced && intent->forced->rule == FORCE_RULE_NARROW;
    bool may_lack = is_narrowed || piece->is_per_target || targets_are_specialised(piece->targets);
    Targets differing = {0};
    FOR_EACH (planned, plan->targets) {
        if (!meets(piece->targets, *planned) && (is_short || !may_lack)) {
            targets_add(&departure->lacking, *planned);
            targets_add(&differing, *planned);
        }
    }
    FOR_EACH (held, piece->targets) {
        if (!is_like_planned(*held, plan) && !is_used(piece, *held) && !piece->is_per_target) {
            targets_add(&departure->surplus, *held);
            targets_add(&differing, *held);
        }
    }
    if ((is_short && !departure->falls_short) || (!departure->example && has_cubin(differing)))
        departure->example = piece;
    if (is_short)
        departure->falls_short = true;
}

static const char *describe_departure(const Departure *departure) {
    Buffer text = {0};
    if (departure->lacking.count)
        buffer_printf(&text, "; missing: %s", targets_text(departure->lacking));
    if (departure->surplus.count)
        buffer_printf(&text, "; surplus: %s", targets_text(departure->surplus));
    return buffer_text(&text);
}

// The note must not be lost to --quiet when it holds the fix for a warning or an error.
static void report_departure(const Departure *departure, const Built *built,
                             const BuildIntent *intent, Diagnostics *diags) {
    const char *message =
        text_format("the build ignored the plan (%s)%s", targets_text(intent->plan->targets),
                    describe_departure(departure));
    Diagnostic *entry;
    if (departure->falls_short)
        entry = diag_add(diags, "plan-ignored", "%s", message);
    else
        entry = diag_add(diags, "plan-ignored/harmless", "%s", message);
    entry->fix = remedy_for(departure->example, built, intent);
}

static void report_left_out(const Built *built, Diagnostics *diags) {
    if (built->left_out.count)
        diag_add(diags, "left-out/ready-made", "did not judge %s, which came ready-made",
                 strings_sentence(built->left_out, "and", MOST_NAMED))
            ->fix = "name a path with --built to judge it too";
}

// Names the pieces that some group could not run, and those groups. NULL when there is none.
static const char *describe_failing(Pieces pieces) {
    Strings names = {0};
    Strings groups = {0};
    FOR_EACH (piece, pieces) {
        FOR_EACH (outcome, piece->outcomes) {
            if (outcome_runs(outcome))
                continue;
            strings_add_unique(&names, piece->name);
            strings_add_unique(&groups, group_describe(outcome->group));
        }
    }
    if (!names.count)
        return NULL;
    return text_format("%s could not run what nvcc made of %s",
                       strings_sentence(groups, "and", MOST_NAMED),
                       strings_sentence(names, "and", MOST_NAMED));
}

static void report_gone(const Built *built, Diagnostics *diags) {
    const char *discarded = describe_failing(built->discarded);
    if (discarded)
        diag_add(diags, "output-gone",
                 "%s; the output is gone, and was not judged in whatever it was packed into",
                 discarded)
            ->fix = "give that compile the plan, or use --force; --built names an archive to judge";
    const char *trials = describe_failing(built->trials);
    if (trials)
        diag_add(diags, "trial-assumed", "%s; assumed that the build only tried the compiler",
                 trials);
}

// The planner has said what it assumed of the drivers, but that was for its own toolkit.
static void report_newer_toolkit(Pieces pieces, const Request *request, Diagnostics *diags) {
    FOR_EACH (piece, pieces) {
        if (version_compare(piece->toolkit, request->toolkit.version) <= 0)
            continue;
        FOR_EACH (group, request->fleet) {
            if (!compat_driver_assumed(group, piece->toolkit))
                continue;
            Diagnostic *warning =
                diag_add(diags, "built-with-other-toolkit",
                         "it comes from CUDA %s and needs %s, but the plan is for %s",
                         version_text(piece->toolkit), release_driver_to_start(piece->toolkit),
                         toolkit_name(&request->toolkit));
            warning->place = piece->name;
            warning->fix = "choose the build's toolkit with --nvcc, or state the drivers";
            return;
        }
    }
}

// That a published library picks its code at run time is known. Of any other file it is a guess.
static void report_assumptions(Pieces pieces, Diagnostics *diags) {
    FOR_EACH (piece, pieces) {
        if (!piece->assumption)
            continue;
        if (library_find(piece->name)) {
            diag_add(diags, "picks-at-run-time/known-library", "%s", piece->assumption)->place =
                piece->name;
            continue;
        }
        Diagnostic *warning = diag_add(diags, "picks-at-run-time", "%s", piece->assumption);
        warning->place = piece->name;
        warning->fix = "`gpuarch check` on it names the GPUs and the source files";
    }
}

BuildVerdict verdict_on_build(const Built *built, const BuildIntent *intent, Diagnostics *diags) {
    BuildVerdict verdict = {0};
    report_left_out(built, diags);
    if (!built->pieces.count) {
        diag_add(diags, "nothing-built/command",
                 "found no GPU code from this command, so nothing was judged")
            ->fix = "if it has some elsewhere or from an earlier run, name that with --built PATH";
        return verdict;
    }
    VEC_PUSH(verdict.lines, describe_judged(built));
    for (size_t group = 0; group < intent->request->fleet.count; group++) {
        Tally tally = tally_group(built->pieces, group);
        VEC_PUSH(verdict.lines, describe_group(&tally, built->pieces.count));
        report_group(&tally, diags);
    }
    report_assumptions(built->pieces, diags);
    report_gone(built, diags);
    report_newer_toolkit(built->pieces, intent->request, diags);
    Departure departure = {0};
    FOR_EACH (piece, built->pieces)
        compare_piece(&departure, piece, intent);
    verdict.follows_plan = !departure.example;
    if (verdict.follows_plan)
        VEC_PUSH(verdict.lines,
                 text_format("the build followed the plan%s", describe_departure(&departure)));
    else
        report_departure(&departure, built, intent, diags);
    return verdict;
}

// Why a piece of a build did not get the plan, and what would give it the plan.

static const char *for_own_list(const BuildIntent *intent) {
    if (intent->request->toolkit.clang)
        return "change the project's own list; `gpuarch -f clang` gives clang's flags";
    if (intent->project)
        return text_format("%s did not take its variable, so use --force", intent->project);
    return "set the project's own variable with --for PROJECT (see `gpuarch --for list`), or "
           "override its list with --force";
}

static bool has_other_toolkit(const Piece *piece) {
    FOR_EACH (outcome, piece->outcomes) {
        Obstacle obstacle = outcome->judgement.obstacle;
        if (obstacle == OBSTACLE_DRIVER_TOO_OLD || obstacle == OBSTACLE_PTX_TOO_NEW)
            return true;
    }
    return false;
}

static bool lacks_no_target(const Piece *piece, const Plan *plan) {
    FOR_EACH (planned, plan->targets)
        if (!targets_contain(piece->targets, *planned))
            return false;
    return true;
}

static const char *under_force(const Piece *piece, const BuildIntent *intent) {
    if (targets_are_specialised(piece->targets))
        return "its sources name only a or f targets, which --force leaves alone: turn on the "
               "project's general kernels, or leave the other GPUs out of the fleet";
    if (intent->request->toolkit.clang)
        return "--force stands in front of nvcc alone: change the project's list, or build with "
               "nvcc";
    if (piece->is_per_target && intent->stand_in_was_reached)
        return "a cubin takes one architecture: have the build make one for each GPU, or a fat "
               "binary with -fatbin";
    if (intent->forced->rule == FORCE_RULE_NARROW && intent->stand_in_was_reached)
        return "--force=narrow adds no target: add it to the project's own list, or use --force";
    return "part of it did not go through --force: build in a clean folder, and give the build "
           "$CUDACXX wherever it names nvcc by its full path";
}

static const char *for_ready_made(const Piece *piece) {
    if (piece->kind == PIECE_INSTALLED || strstr(piece->name, ".whl!"))
        return "nothing was compiled, so it came from a wheel, a cache or an earlier build: remove "
               "the project's build folder, and give pip --no-cache-dir and --force-reinstall "
               "--no-deps";
    return "nvcc did not run under exec: for clang, take the flags of `gpuarch -f clang`; for "
           "SCons "
           "or Bazel, pass the environment on; for old objects or a cache, build in a clean folder";
}

static const char *remedy_for(const Piece *piece, const Built *built, const BuildIntent *intent) {
    if (has_other_toolkit(piece) && lacks_no_target(piece, intent->plan))
        return text_format("it was not built with %s: build in a clean folder, and choose the "
                           "toolkit with --nvcc",
                           toolkit_name(&intent->request->toolkit));
    bool ran_no_compiler =
        built->was_watched && !built->saw_compile && !intent->request->toolkit.clang;
    const char *cause = NULL;
    if (piece->kind == PIECE_UP_TO_DATE)
        cause = "the build kept it from an earlier run: build in a clean folder";
    else if (piece->kind != PIECE_CONFIGURED && ran_no_compiler)
        cause = for_ready_made(piece);
    if (intent->forced)
        return text_or(cause, under_force(piece, intent));
    if (cause)
        return text_format("%s; if it stays, %s", cause, for_own_list(intent));
    if (built->uses_cmake_folder)
        return text_format("configure a clean folder, since CMake keeps its first list; if it "
                           "stays, %s there",
                           for_own_list(intent));
    return text_format("%s; build in a clean folder", for_own_list(intent));
}
