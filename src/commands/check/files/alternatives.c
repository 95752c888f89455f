// Several builds of the same GPU code, of which a program loads one.
#include "commands/check/files/stages.h"

#include "base/embedded.h"

#include <inttypes.h>

enum { ALTERNATIVE_START, ALTERNATIVE_CHOSEN_BY, ALTERNATIVE_COLUMNS };
enum { MOST_BUILDS_NAMED = 6, MINORS_IN_CUDA_NUMBER = 10 };

typedef struct {
    const char *label; // what follows the start in its path: "126"
    int number;        // that the label starts with, or 0
    FileList files;
} PackageBuild;

typedef VEC(PackageBuild *) BuildCandidates;

typedef struct {
    Location start; // of the paths
    const char *start_in_package;
    const char *chosen_by;
    BuildCandidates builds;
} BuildChoice;

typedef VEC(BuildChoice) BuildChoices;

// What follows the parts in the path, or NULL.
static const char *path_past_parts(const char *path, const char *parts) {
    for (const char *at = strstr(path, parts); at; at = strstr(at + 1, parts))
        if (at == path || at[-1] == '/')
            return at + strlen(parts);
    return NULL;
}

static BuildChoice *choice_at(BuildChoices *choices, Location start, Strings row) {
    FOR_EACH (choice, *choices)
        if (location_equal(choice->start, start))
            return choice;
    VEC_PUSH(*choices,
             (BuildChoice){start, row.items[ALTERNATIVE_START], row.items[ALTERNATIVE_CHOSEN_BY]});
    return VEC_LAST(*choices);
}

static PackageBuild *build_labelled(BuildChoice *choice, const char *label) {
    FOR_EACH (build, choice->builds)
        if (text_equal((*build)->label, label))
            return *build;
    PackageBuild *build = arena_alloc(sizeof *build);
    build->label = label;
    text_scan_number(&label, &build->number);
    VEC_PUSH(choice->builds, build);
    return build;
}

// A file that the user named is judged for itself.
static BuildChoices find_choices(InspectedFiles files) {
    BuildChoices choices = {0};
    Rows rows = embedded_table("data/alternatives.tsv", ALTERNATIVE_COLUMNS);
    FOR_EACH (file, files) {
        const char *path = file->found->location.path;
        FOR_EACH (row, rows) {
            const char *rest = path_past_parts(path, row->items[ALTERNATIVE_START]);
            if (!rest || (file->found->how == FOUND_NAMED && !file->found->is_built))
                continue;
            const char *start = text_slice(path, (size_t)(rest - path));
            BuildChoice *choice =
                choice_at(&choices, location_with_path(file->found->location, start), *row);
            PackageBuild *build = build_labelled(choice, text_until(rest, "./"));
            VEC_PUSH(build->files, file);
        }
    }
    return choices;
}

static Verdict verdict_of_build(const PackageBuild *build, size_t group) {
    Verdict worst = VERDICT_NATIVE;
    FOR_EACH (file, build->files) {
        Verdict verdict = file_judgement(*file, group)->verdict;
        if (verdict > worst)
            worst = verdict;
    }
    return worst;
}

// Those with the highest number up to the wanted one, or else with the lowest above it.
static BuildCandidates builds_nearest_to(BuildCandidates builds, int wanted) {
    int below = 0;
    int above = 0;
    FOR_EACH (build, builds) {
        int number = (*build)->number;
        if (number <= wanted && number > below)
            below = number;
        if (number > wanted && (!above || number < above))
            above = number;
    }
    BuildCandidates nearest = {0};
    FOR_EACH (build, builds)
        if ((*build)->number == below || (!below && (*build)->number == above))
            VEC_PUSH(nearest, *build);
    return nearest;
}

static BuildCandidates builds_for_cuda(const BuildChoice *choice, Version cuda) {
    BuildCandidates same_major = {0};
    FOR_EACH (build, choice->builds)
        if ((*build)->number / MINORS_IN_CUDA_NUMBER == cuda.major)
            VEC_PUSH(same_major, *build);
    return builds_nearest_to(same_major, cuda.major * MINORS_IN_CUDA_NUMBER + cuda.minor);
}

// The one that serves these groups best, with failures weighing more than all else.
static const PackageBuild *best_build_for(BuildCandidates builds, size_t first_group,
                                          size_t group_count) {
    const PackageBuild *best = NULL;
    size_t least_cost = 0;
    FOR_EACH (build, builds) {
        size_t cost = 0;
        for (size_t group = first_group; group < first_group + group_count; group++) {
            Verdict verdict = verdict_of_build(*build, group);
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

static const char *name_of_build(const BuildChoice *choice, const PackageBuild *build) {
    return text_format("%s%s", location_name(choice->start), build->label);
}

static const char *folder_of_builds(const BuildChoice *choice) {
    const char *folder = location_folder(choice->start).text;
    return text_slice(folder, strlen(folder) - strlen("/"));
}

static Version torch_cuda_of(const BuildChoice *choice) {
    const TorchSite *torch = choice->builds.items[0]->files.items[0]->torch;
    return torch ? torch->cuda : (Version){0};
}

// One PyTorch serves the whole fleet, so this choice is the same for every group.
static const PackageBuild *choose_by_torch(const BuildChoice *choice, Fleet fleet,
                                           Diagnostics *diags) {
    Version cuda = torch_cuda_of(choice);
    BuildCandidates matching = builds_for_cuda(choice, cuda);
    const char *package = text_until(choice->start_in_package, "/");
    if (matching.count)
        return best_build_for(matching, 0, fleet.count);

    const PackageBuild *best = best_build_for(choice->builds, 0, fleet.count);
    if (version_known(cuda)) {
        Diagnostic *error =
            diag_add(diags, "no-alternative",
                     "%s has no library for CUDA %d, which the PyTorch beside it is built with",
                     package, cuda.major);
        error->fix = text_format("install a release of %s that has one", package);
        VEC_PUSH(error->subjects, file_as_subject(best->files.items[0]));
    } else if (choice->builds.count > 1) {
        diag_add(diags, "alternatives",
                 "%s loads the library for PyTorch's CUDA version, and no PyTorch for CUDA lies "
                 "beside it; assumed %s, which serves the fleet best",
                 package, name_of_build(choice, best))
            ->place = folder_of_builds(choice);
    }
    return best;
}

static bool build_has_code_for(const PackageBuild *build, size_t group) {
    FOR_EACH (file, build->files)
        if (file_judgement(*file, group)->obstacle != OBSTACLE_NO_CODE)
            return true;
    return false;
}

// A package asks what the GPU is, and not whether the driver is new enough for the code.
static BuildCandidates builds_with_code_for(BuildCandidates builds, size_t group) {
    BuildCandidates fitting = {0};
    FOR_EACH (build, builds)
        if (build_has_code_for(*build, group))
            VEC_PUSH(fitting, *build);
    return fitting.count ? fitting : builds;
}

static const PackageBuild *choose_by_gpu(const BuildChoice *choice, Fleet fleet, size_t group) {
    BuildCandidates builds = choice->builds;
    if (text_equal(choice->chosen_by, "capability"))
        builds = builds_nearest_to(builds, capability_number(fleet.items[group].cc));
    else
        builds = builds_with_code_for(builds, group);
    return best_build_for(builds, group, 1);
}

// Tells whether one of the builds that are passed over would have done worse.
static bool pass_over_others(const BuildChoice *choice, const PackageBuild *chosen, size_t group) {
    bool matters = false;
    FOR_EACH (build, choice->builds) {
        if (*build == chosen)
            continue;
        Verdict verdict = verdict_of_build(*build, group);
        if (verdict >= VERDICT_JIT && verdict > verdict_of_build(chosen, group))
            matters = true;
        FOR_EACH (file, (*build)->files)
            file_pass_over(*file, group);
    }
    return matters;
}

static void make_choice(const BuildChoice *choice, Fleet fleet, Diagnostics *diags) {
    size_t reported = diags->count;
    const PackageBuild *for_all = NULL;
    if (text_equal(choice->chosen_by, "torch-cuda"))
        for_all = choose_by_torch(choice, fleet, diags);

    Strings names = {0};
    for (size_t group = 0; group < fleet.count; group++) {
        const PackageBuild *chosen = for_all ? for_all : choose_by_gpu(choice, fleet, group);
        if (pass_over_others(choice, chosen, group))
            strings_add_unique(&names, name_of_build(choice, chosen));
    }
    if (names.count && diags->count == reported)
        diag_add(diags, "alternatives", "%s holds %zu builds and loads one; judged by %s",
                 text_until(choice->start_in_package, "/"), choice->builds.count,
                 strings_sentence(names, "and", MOST_BUILDS_NAMED));
}

// NULL for a file whose kernels' names are not known.
static const char *kernels_key(const InspectedFile *file) {
    Strings digests = {0};
    FOR_EACH (shape, file->found->code.shapes) {
        if (!shape->kernel_sets.count)
            return NULL;
        FOR_EACH (set, shape->kernel_sets)
            VEC_PUSH(digests, text_format("%" PRIx64, *set));
    }
    strings_sort_unique(&digests);
    return text_format("%s\n%s", text_or(file->found->container, ""), strings_join(digests, " "));
}

// Each file is one build, and the program is taken to load the best that fits the GPU.
static void choose_among_same_kernels(FileList files, Fleet fleet, Strings *spared) {
    for (size_t group = 0; group < fleet.count; group++) {
        Verdict best = VERDICT_FAILS;
        FOR_EACH (file, files)
            if (file_judgement(*file, group)->verdict < best)
                best = file_judgement(*file, group)->verdict;
        FOR_EACH (file, files) {
            Verdict verdict = file_judgement(*file, group)->verdict;
            if (best <= VERDICT_JIT && verdict >= VERDICT_JIT && verdict > best) {
                file_pass_over(*file, group);
                VEC_PUSH(*spared, (*file)->found->code.name);
            }
        }
    }
}

static void choose_among_own_files(InspectedFiles files, const Request *request,
                                   Diagnostics *diags) {
    Map by_kernels = {0};
    VEC(FileList *) sets = {0};
    FOR_EACH (file, files) {
        bool may_be_one = file->found->code.is_loose || request->consumer.builds_alternatives;
        const char *key = file->is_own && may_be_one ? kernels_key(file) : NULL;
        if (!key)
            continue;
        FileList *set = map_get(&by_kernels, key);
        if (!set) {
            set = arena_alloc(sizeof *set);
            map_set(&by_kernels, key, set);
            VEC_PUSH(sets, set);
        }
        VEC_PUSH(*set, file);
    }
    Strings spared = {0};
    FOR_EACH (set, sets)
        choose_among_same_kernels(**set, request->fleet, &spared);
    strings_sort_unique(&spared);
    if (spared.count)
        diag_add(diags, "alternatives",
                 "some files hold the same kernels for different GPUs; assumed that the program "
                 "loads %s only where no other suits better",
                 strings_sentence(spared, "and", MOST_BUILDS_NAMED));
}

void alternatives_choose(InspectedFiles files, const Request *request, Diagnostics *diags) {
    BuildChoices choices = find_choices(files);
    FOR_EACH (choice, choices)
        make_choice(choice, request->fleet, diags);
    choose_among_own_files(files, request, diags);
}
