#include "commands/check/files/alternatives.h"

#include "base/embedded.h"
#include "core/plan/plan.h"

enum { COLUMN_START, COLUMN_CHOSEN_BY, COLUMN_DISPENSABLE, COLUMNS };
enum { MOST_NAMED = 6, DECIMAL_BASE = 10 };

typedef struct {
    const char *label; // what follows the start in its path: "126"
    int number;        // that the label starts with, or 0
    FileList files;
} Build;

typedef VEC(const Build *) Candidates;

typedef struct {
    Location start; // of the paths
    const char *start_in_package;
    const char *chosen_by;
    VEC(Build) builds;
} Choice;

typedef VEC(Choice) Choices;

// What follows the parts in the path, or NULL.
static const char *past_parts(const char *path, const char *parts) {
    for (const char *at = strstr(path, parts); at; at = strstr(at + 1, parts))
        if (at == path || at[-1] == '/')
            return at + strlen(parts);
    return NULL;
}

static Choice *choice_at(Choices *choices, Location start, Strings row) {
    FOR_EACH (choice, *choices)
        if (location_equal(choice->start, start))
            return choice;
    VEC_PUSH(*choices, (Choice){start, row.items[COLUMN_START], row.items[COLUMN_CHOSEN_BY]});
    return VEC_LAST(*choices);
}

static Build *build_labelled(Choice *choice, const char *label) {
    FOR_EACH (build, choice->builds)
        if (text_equal(build->label, label))
            return build;
    Build build = {.label = label};
    text_scan_number(&label, &build.number);
    VEC_PUSH(choice->builds, build);
    return VEC_LAST(choice->builds);
}

// A file that the user named is judged for itself.
static Choices find_choices(InspectedFiles files) {
    Choices choices = {0};
    Rows rows = embedded_table("data/alternatives.tsv", COLUMNS);
    FOR_EACH (file, files) {
        const char *path = file->found->location.path;
        FOR_EACH (row, rows) {
            const char *rest = past_parts(path, row->items[COLUMN_START]);
            if (!rest || file->found->how == FOUND_NAMED)
                continue;
            const char *start = text_slice(path, (size_t)(rest - path));
            Choice *choice =
                choice_at(&choices, location_with_path(file->found->location, start), *row);
            Build *build = build_labelled(choice, text_until(rest, "./"));
            VEC_PUSH(build->files, file);
            file->is_dispensable = text_equal(row->items[COLUMN_DISPENSABLE], "yes");
        }
    }
    return choices;
}

static Verdict verdict_of(const Build *build, size_t group) {
    Verdict worst = VERDICT_NATIVE;
    FOR_EACH (file, build->files) {
        Verdict verdict = (*file)->check.outcomes.items[group].judgement.verdict;
        if (verdict > worst)
            worst = verdict;
    }
    return worst;
}

static Candidates all_builds(const Choice *choice) {
    Candidates all = {0};
    FOR_EACH (build, choice->builds)
        VEC_PUSH(all, build);
    return all;
}

// Those with the highest number up to the wanted one, or else with the lowest above it.
static Candidates nearest_to(Candidates builds, int wanted) {
    int below = 0;
    int above = 0;
    FOR_EACH (build, builds) {
        int number = (*build)->number;
        if (number <= wanted && number > below)
            below = number;
        if (number > wanted && (!above || number < above))
            above = number;
    }
    Candidates nearest = {0};
    FOR_EACH (build, builds)
        if ((*build)->number == below || (!below && (*build)->number == above))
            VEC_PUSH(nearest, *build);
    return nearest;
}

static Candidates builds_for_cuda(const Choice *choice, Version cuda) {
    Candidates same_major = {0};
    FOR_EACH (build, choice->builds)
        if (build->number / DECIMAL_BASE == cuda.major)
            VEC_PUSH(same_major, build);
    return nearest_to(same_major, cuda.major * DECIMAL_BASE + cuda.minor);
}

// The one that serves these groups best, with failures weighing more than all else.
static const Build *best_for(Candidates builds, size_t first_group, size_t group_count) {
    const Build *best = NULL;
    size_t least_cost = 0;
    FOR_EACH (build, builds) {
        size_t cost = 0;
        for (size_t group = first_group; group < first_group + group_count; group++) {
            Verdict verdict = verdict_of(*build, group);
            cost += verdict;
            if (verdict > VERDICT_JIT)
                cost += group_count * VERDICT_FAILS;
        }
        if (!best || cost <= least_cost) {
            best = *build;
            least_cost = cost;
        }
    }
    return best;
}

static const char *name_of(const Choice *choice, const Build *build) {
    return text_format("%s%s", location_name(choice->start), build->label);
}

static const char *folder_of(const Choice *choice) {
    const char *folder = location_folder(choice->start).text;
    return text_slice(folder, strlen(folder) - strlen("/"));
}

static Version torch_cuda_of(const Choice *choice) {
    const TorchSite *torch = choice->builds.items[0].files.items[0]->torch;
    if (!torch)
        return (Version){0};
    return torch->cuda;
}

// One PyTorch serves the whole fleet, so this choice is the same for every group.
static const Build *choose_by_torch(const Choice *choice, Fleet fleet, Diagnostics *diags) {
    Version cuda = torch_cuda_of(choice);
    Candidates matching = builds_for_cuda(choice, cuda);
    const char *package = text_until(choice->start_in_package, "/");
    if (matching.count)
        return best_for(matching, 0, fleet.count);

    const Build *best = best_for(all_builds(choice), 0, fleet.count);
    if (version_known(cuda))
        diag_add(diags, "no-alternative",
                 "%s has no library for CUDA %d, which the PyTorch beside it is built with",
                 package, cuda.major)
            ->fix = text_format("install a release of %s that has one", package);
    else if (choice->builds.count > 1)
        diag_add(diags, "alternatives",
                 "%s loads the library for PyTorch's CUDA version, and no PyTorch for CUDA lies "
                 "beside it; assumed %s, which serves the fleet best",
                 package, name_of(choice, best))
            ->place = folder_of(choice);
    return best;
}

static bool has_code_for(const Build *build, size_t group) {
    FOR_EACH (file, build->files)
        if ((*file)->check.outcomes.items[group].judgement.obstacle != OBSTACLE_NO_CODE)
            return true;
    return false;
}

// A package asks what the GPU is, and not whether the driver is new enough for the code.
static Candidates with_code_for(Candidates builds, size_t group) {
    Candidates fitting = {0};
    FOR_EACH (build, builds)
        if (has_code_for(*build, group))
            VEC_PUSH(fitting, *build);
    if (!fitting.count)
        return builds;
    return fitting;
}

static const Build *choose_by_gpu(const Choice *choice, Fleet fleet, size_t group) {
    Candidates builds = all_builds(choice);
    if (text_equal(choice->chosen_by, "capability"))
        builds = nearest_to(builds, capability_number(fleet.items[group].cc));
    else
        builds = with_code_for(builds, group);
    return best_for(builds, group, 1);
}

static void pass_over(InspectedFile *file, size_t group) {
    if (!file->passed_over)
        file->passed_over = arena_array(file->check.outcomes.count, sizeof(bool));
    file->passed_over[group] = true;
}

// Tells whether one of the builds that are passed over would have done worse.
static bool pass_over_others(const Choice *choice, const Build *chosen, size_t group) {
    bool matters = false;
    FOR_EACH (build, choice->builds) {
        if (build == chosen)
            continue;
        Verdict verdict = verdict_of(build, group);
        if (verdict >= VERDICT_JIT && verdict > verdict_of(chosen, group))
            matters = true;
        FOR_EACH (file, build->files)
            pass_over(*file, group);
    }
    return matters;
}

static void make_choice(const Choice *choice, Fleet fleet, Diagnostics *diags) {
    size_t reported = diags->count;
    const Build *for_all = NULL;
    if (text_equal(choice->chosen_by, "torch-cuda"))
        for_all = choose_by_torch(choice, fleet, diags);

    Strings names = {0};
    for (size_t group = 0; group < fleet.count; group++) {
        const Build *chosen = for_all;
        if (!chosen)
            chosen = choose_by_gpu(choice, fleet, group);
        if (pass_over_others(choice, chosen, group))
            strings_add_unique(&names, name_of(choice, chosen));
    }
    if (names.count && diags->count == reported)
        diag_add(diags, "alternatives", "%s holds %zu builds and loads one; judged by %s",
                 text_until(choice->start_in_package, "/"), choice->builds.count,
                 strings_sentence(names, "and", MOST_NAMED));
}

void alternatives_choose(InspectedFiles files, const Request *request, Diagnostics *diags) {
    Choices choices = find_choices(files);
    FOR_EACH (choice, choices)
        make_choice(choice, request->fleet, diags);
}

// A slimmed file may have only such code left, but its record knows better.
static bool is_for_other_gpus(const InspectedFile *file, size_t group) {
    const Judgement *judgement = &file->check.outcomes.items[group].judgement;
    if (!file_is_used(file, group) || file->found->code.slimmed.count)
        return false;
    bool lacks_code = judgement->obstacle == OBSTACLE_NO_CODE;
    if (targets_are_specialised(file->check.targets))
        return lacks_code || judgement->code.target.kind == CODE_PTX;
    return lacks_code && file->is_dispensable;
}

static bool rest_serves(const Subject *subject, size_t group) {
    FOR_EACH (file, subject->files) {
        bool runs = outcome_runs(&(*file)->check.outcomes.items[group]);
        if (runs && file_is_used(*file, group) && !is_for_other_gpus(*file, group))
            return true;
    }
    return false;
}

void alternatives_skip_specialised(const Subject *subject, Fleet fleet, Diagnostics *diags) {
    Strings groups = {0};
    Strings names = {0};
    for (size_t group = 0; subject->package && group < fleet.count; group++) {
        if (!rest_serves(subject, group))
            continue;
        FOR_EACH (file, subject->files) {
            if (!is_for_other_gpus(*file, group))
                continue;
            pass_over(*file, group);
            strings_add_unique(&groups, fleet.items[group].name);
            strings_add_unique(&names, (*file)->found->code.name);
        }
    }
    if (!names.count)
        return;
    Diagnostic *warning =
        diag_add(diags, "picks-at-run-time",
                 "%s is taken to load its files for particular GPUs only where they fit",
                 package_title(subject->package));
    warning->detail =
        text_format("passed over: %s\non: %s", strings_sentence(names, "and", MOST_NAMED),
                    strings_sentence(groups, "and", MOST_NAMED));
}
