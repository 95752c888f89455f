#include "commands/check/files/inspection.h"

#include "commands/check/files/stages.h"
#include "read/scan/scan.h"

// A library of the machine that is needed by a package, or by another such library. A package may
// also need one of its own environment that lies outside the named folder.
static bool is_outside_environment(const ScannedFile *file, const Scan *scan, Strings operands) {
    if (!file->is_from_machine || file->package)
        return false;
    if (package_is_in_environment(file->needer_package))
        return !location_lies_in(file->location, file->needer_package->root);
    FOR_EACH (operand, operands)
        if (location_lies_in(file->needed_by, location_on_disk(*operand)))
            return false;
    return operand_is_environment(file->operand, scan);
}

static KnownFile what_is_known_of(const ScannedFile *found) {
    if (found->is_own)
        return (KnownFile){USE_REQUIRED, NEEDS_EVERY};
    KnownFile known = {0};
    if (found->package)
        known = package_file_find(found->package, found->location.text);
    if (found->package && found->code.is_loose)
        known.use = USE_LOOSE;
    if (found->library)
        known.needs = found->library->needs;
    if (found->how == FOUND_NAMED || (found->library && known.use == USE_USUAL))
        known.use = USE_REQUIRED;
    return known;
}

static InspectedFile inspect_file(const ScannedFile *found, const Scan *scan, Strings operands,
                                  const Request *request, const ImageFleets *images, Map *cache) {
    KnownFile known = what_is_known_of(found);
    InspectedFile file = {
        .found = found,
        .package = found->package,
        .library = found->library,
        .torch = records_torch_beside(&scan->records, found->package),
        .is_own = found->is_own,
        .is_bundled = found->library && library_is_bundled(found->library, found->package),
        .is_outside = is_outside_environment(found, scan, operands),
        .use = known.use,
    };
    if (file.torch && file.library && found->how != FOUND_NAMED)
        file.only_for = file.library->only_for;
    if (file.is_outside && found->needer_package &&
        package_file_find(found->needer_package, found->needed_by.text).use >= USE_OPTIONAL)
        file.use = USE_LOOSE;

    FileDemands demands = {image_fleet_for(images, found->location), known.needs};
    // The features are those that the user's own code needs.
    if (file.is_own || found->how == FOUND_NAMED)
        demands.required = request->policy.required;
    file.check = file_check_cached(cache, &found->code, &demands);

    const char *processor = processor_of_file(&found->code);
    for (size_t group = 0; processor && group < request->fleet.count; group++)
        if (!request->processor_is_stated &&
            !group_exists_on(&request->fleet.items[group], processor))
            file_pass_over(&file, group);
    return file;
}

static CheckedItems gather_items(InspectedFiles files) {
    // There is room for all, so that an item stays where the map has it.
    CheckedItems items = {arena_array(files.count, sizeof(CheckedItem)), 0, files.count};
    Map by_package = {0};
    FOR_EACH (file, files) {
        const Package *package = file->found->how == FOUND_NAMED ? NULL : file->package;
        const char *key =
            package ? text_format("%s\n%s", package->root.text, package_title(package)) : NULL;
        CheckedItem *item = key ? map_get(&by_package, key) : NULL;
        if (!item) {
            VEC_PUSH(items, (CheckedItem){package});
            item = VEC_LAST(items);
        }
        if (key)
            map_set(&by_package, key, item);
        VEC_PUSH(item->files, file);
    }
    return items;
}

Inspection inspection_make(const Scan *scan, Strings operands, const Request *request,
                           const ImageFleets *images) {
    Inspection inspection = {
        .fleet = request->fleet,
        .images = *images,
        .files = {arena_array(scan->found.count, sizeof(InspectedFile)), 0, scan->found.count},
        .packages = scan->records.packages,
        .files_read = scan->files_read,
        .unread = scan->unread,
    };
    Map cache = {0};
    FOR_EACH (found, scan->found)
        VEC_PUSH(inspection.files, inspect_file(found, scan, operands, request, images, &cache));
    inspection.items = gather_items(inspection.files);
    return inspection;
}

void file_pass_over(InspectedFile *file, size_t group) {
    if (!file->passed_over)
        file->passed_over = arena_array(file->check.outcomes.count, sizeof(bool));
    file->passed_over[group] = true;
}

bool file_is_passed_over(const InspectedFile *file, size_t group) {
    return file->passed_over && file->passed_over[group];
}

const Judgement *file_judgement(const InspectedFile *file, size_t group) {
    return &file->check.outcomes.items[group].judgement;
}

// Published `a` or `f` code is not meant to run through the plain PTX that nvcc adds to it.
static bool is_for_other_gpus(const InspectedFile *file, size_t group) {
    const Judgement *judgement = file_judgement(file, group);
    if (judgement->obstacle == OBSTACLE_NO_CODE)
        return true;
    Target loaded = judgement->code.target;
    return !file->is_own && targets_are_specialised(file->check.targets) &&
           loaded.kind == CODE_PTX && loaded.variant == VARIANT_PLAIN;
}

static void add_served_groups(const InspectedFile *file, bool *serves) {
    for (size_t group = 0; group < file->check.outcomes.count; group++) {
        Verdict verdict = file_judgement(file, group)->verdict;
        if (file->use == USE_LOOSE || file_is_passed_over(file, group))
            continue;
        if (verdict == VERDICT_PARTIAL ||
            (verdict <= VERDICT_JIT && !is_for_other_gpus(file, group)))
            serves[group] = true;
    }
}

static bool is_program_or_library(const InspectedFile *file) {
    return file->found->code.mapped_size > 0;
}

// Only a package's own programs and libraries can do the work of one of them.
static void find_served_in_package(const CheckedItem *item, size_t groups) {
    bool *any_serves = arena_array(groups, sizeof(bool));
    bool *library_serves = arena_array(groups, sizeof(bool));
    FOR_EACH (file, item->files) {
        add_served_groups(*file, any_serves);
        if (is_program_or_library(*file) && !(*file)->is_bundled)
            add_served_groups(*file, library_serves);
        (*file)->whole_serves = is_program_or_library(*file) ? library_serves : any_serves;
    }
}

// An object, a static archive or bare code is a part of a build. A program or a library stands for
// itself, unless it is in a package.
void inspection_find_served(Inspection *inspection) {
    bool *build_serves = arena_array(inspection->fleet.count, sizeof(bool));
    FOR_EACH (item, inspection->items) {
        InspectedFile *first = item->files.items[0];
        if (item->package || !first->is_own) {
            find_served_in_package(item, inspection->fleet.count);
            continue;
        }
        add_served_groups(first, build_serves);
        first->whole_serves = is_program_or_library(first) ? NULL : build_serves;
    }
}

const char *file_standing(const InspectedFile *file, size_t group) {
    const Outcome *outcome = &file->check.outcomes.items[group];
    bool whole_serves = file->whole_serves && file->whole_serves[group];
    bool is_blocked = !outcome_runs(outcome) && !is_for_other_gpus(file, group);
    Target lost;
    if (slimmed_lost_code(file->found->code.slimmed, outcome->group->cc, &lost))
        return NULL;
    if (file->use == USE_LOOSE)
        return "loose";
    if (file->is_outside)
        return "outside";
    if (file->only_for || (file->use == USE_OPTIONAL && is_blocked))
        return "extra";
    if (file->is_own)
        return whole_serves ? "some-of-build" : NULL;
    if (is_blocked || file->use == USE_REQUIRED)
        return NULL;
    if (file->use != USE_USUAL)
        return "optional";
    return whole_serves && is_for_other_gpus(file, group) ? "other-gpus" : NULL;
}

bool file_is_used(const InspectedFile *file, size_t group) {
    if (file_is_passed_over(file, group))
        return false;
    if (file_judgement(file, group)->verdict < VERDICT_JIT)
        return true;
    const char *standing = file_standing(file, group);
    return !text_equal(standing, "loose") &&
           !(text_equal(standing, "optional") && is_for_other_gpus(file, group));
}

Outcome file_outcome(const InspectedFile *file, size_t group) {
    return outcome_with_advice(file->check.outcomes.items[group], file->advice);
}

FindingSubject file_as_subject(const InspectedFile *file) {
    FindingSubject subject = {.file = file->found->code.path};
    if (file->package) {
        subject.package = file->package->name;
        subject.version = file->package->version;
    }
    return subject;
}

static bool is_dispensable(const InspectedFile *file, size_t group) {
    return (file->only_for || file->use > USE_REQUIRED) && file_standing(file, group);
}

// A file that its package works without counts only where there are no others.
static bool counts_before(const InspectedFile *file, const InspectedFile *other, size_t group) {
    bool must_run = !is_dispensable(file, group);
    bool other_must_run = !is_dispensable(other, group);
    if (must_run != other_must_run)
        return must_run;
    Verdict verdict = file_judgement(file, group)->verdict;
    Verdict other_verdict = file_judgement(other, group)->verdict;
    if (verdict != other_verdict)
        return verdict > other_verdict;
    return file->check.bytes > other->check.bytes;
}

bool item_outcome(const CheckedItem *item, size_t group, Outcome *outcome) {
    const InspectedFile *worst = NULL;
    FOR_EACH (each, item->files)
        if (file_is_used(*each, group) && (!worst || counts_before(*each, worst, group)))
            worst = *each;
    if (!worst)
        return false;
    *outcome = file_outcome(worst, group);
    if (!outcome_runs(outcome) && text_equal(file_standing(worst, group), "other-gpus"))
        outcome->judgement.verdict = VERDICT_PARTIAL;
    return true;
}

Outcomes inspection_outcomes(const Inspection *inspection) {
    CheckedItem all = {0};
    FOR_EACH (file, inspection->files)
        VEC_PUSH(all.files, file);
    Outcomes outcomes = {0};
    for (size_t group = 0; all.files.count && group < inspection->fleet.count; group++) {
        Outcome worst = file_outcome(all.files.items[0], group);
        item_outcome(&all, group, &worst);
        FOR_EACH (row, inspection->compiler_rows)
            if (!outcome_runs(&row->outcomes.items[group]))
                worst = row->outcomes.items[group];
        VEC_PUSH(outcomes, worst);
    }
    return outcomes;
}
