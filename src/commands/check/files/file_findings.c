// The findings for groups that files do not serve, folded so that people can read them.
#include "commands/check/files/stages.h"

#include "commands/check/files/container_loads.h"
#include "core/inventory/accept.h"

enum {
    MOST_NAMED_ALIKE = 6,
    MOST_GROUPS_APART = 4, // a file that fails more groups than this reports alike ones together
    MOST_SHORTFALLS = 50,  // of one severity; the rest are counted
    SEVERITIES = SEVERITY_ERROR + 1,
};

// One diagnostic: a file that leaves a group without a ready cubin, and all that is like them.
typedef struct {
    const InspectedFile *file;
    size_t group;
    const char *code;
    const char *standing;
    const char *accepted_for; // optional
    Severity severity;        // before it is accepted

    VEC(size_t) more_groups;
    Strings more_files;      // the names of the package's other files
    Strings alike_packages;  // that fail for the same cause
    Strings mended_packages; // that fail for another cause, but have the same fix
    FindingSubjects subjects;
} FileShortfall;

typedef VEC(FileShortfall) FileShortfalls;

typedef struct {
    Fleet fleet;
    const Diagnostics *diags; // for its grading
    FileShortfalls kept;
    size_t kept_count[SEVERITIES];
    size_t items_left_out[SEVERITIES];
} ShortfallCollector;

static const Outcome *shortfall_outcome(const FileShortfall *shortfall) {
    return &shortfall->file->check.outcomes.items[shortfall->group];
}

static bool is_jit_past_toolkit(const Outcome *outcome) {
    return outcome->judgement.verdict == VERDICT_JIT && outcome->is_past_toolkit;
}

// False where the file has a ready cubin for the group, or is not loaded there.
static bool find_shortfall(const InspectedFile *file, size_t group, const Diagnostics *diags,
                           FileShortfall *found) {
    const Outcome *outcome = &file->check.outcomes.items[group];
    Verdict verdict = outcome->judgement.verdict;
    bool assumes_orin = verdict == VERDICT_COMPATIBLE && outcome->judgement.assumes_orin_takes_it;
    if ((verdict < VERDICT_JIT && !assumes_orin) || file_is_passed_over(file, group) ||
        is_jit_past_toolkit(outcome))
        return false;
    *found =
        (FileShortfall){file, group, assumes_orin ? "orin-assumed" : verdict_finding_code(verdict),
                        file_standing(file, group)};
    found->severity = diag_severity_of(diags, found->code, found->standing);
    FindingSubject subject = file_as_subject(file);
    FindingGroup named = finding_group_of(outcome->group);
    if (found->severity > SEVERITY_NOTE)
        found->accepted_for = diag_reason_to_accept(diags, found->code, &subject, &named);
    return true;
}

static bool are_graded_alike(const FileShortfall *a, const FileShortfall *b) {
    return a->severity == b->severity && text_equal(a->code, b->code) &&
           text_equal(a->accepted_for, b->accepted_for);
}

// Code that fits and cannot load is a surer fault than code for other GPUs.
static bool is_to_blame_before(const FileShortfall *shortfall, const FileShortfall *other) {
    Obstacle obstacle = shortfall_outcome(shortfall)->judgement.obstacle;
    Obstacle other_obstacle = shortfall_outcome(other)->judgement.obstacle;
    if (obstacle != other_obstacle)
        return obstacle > other_obstacle;
    return shortfall->file->check.bytes > other->file->check.bytes;
}

// The entry to accept a finding names its files, so that it covers no others. Past a handful of
// files it names just their package.
static void add_subject_of_package(FindingSubjects *subjects, FindingSubject subject) {
    FOR_EACH (known, *subjects)
        if (!known->file || text_equal(known->file, subject.file))
            return;
    if (!subject.file || subjects->count == MOST_NAMED_ALIKE) {
        subjects->count = 0;
        subject.file = NULL;
    }
    VEC_PUSH(*subjects, subject);
}

// The files of a package that are graded alike on one group share a shortfall.
static void add_shortfalls_on_group(FileShortfalls *all, const CheckedItem *item, size_t group,
                                    const Diagnostics *diags) {
    size_t first = all->count;
    FOR_EACH (file, item->files) {
        FileShortfall found;
        if (!find_shortfall(*file, group, diags, &found))
            continue;
        size_t alike = first;
        while (alike < all->count && !are_graded_alike(&all->items[alike], &found))
            alike++;
        if (alike == all->count) {
            VEC_PUSH(found.subjects, file_as_subject(*file));
            VEC_PUSH(*all, found);
            continue;
        }
        FileShortfall *shared = &all->items[alike];
        add_subject_of_package(&shared->subjects, file_as_subject(*file));
        const InspectedFile *other = found.file;
        if (is_to_blame_before(&found, shared)) {
            other = shared->file;
            found.more_files = shared->more_files;
            found.subjects = shared->subjects;
            *shared = found;
        }
        VEC_PUSH(shared->more_files, other->found->code.name);
    }
}

// Whether the reason that is printed for the one is true of the other. Where a file has no code at
// all for a GPU, the reason names the file's targets, and only its kind is compared.
static bool have_one_cause(const FileShortfall *a, const FileShortfall *b) {
    const Outcome *first = shortfall_outcome(a);
    const Outcome *second = shortfall_outcome(b);
    const Judgement *judgement = &first->judgement;
    if (!are_graded_alike(a, b) || !text_equal(a->standing, b->standing))
        return false;
    if (judgement->verdict <= VERDICT_JIT)
        return target_compare(judgement->code.target, second->judgement.code.target) == 0;
    if (judgement->verdict == VERDICT_FAILS && judgement->misfit != MISFIT_NONE)
        return judgement->misfit == second->judgement.misfit;
    return text_equal(first->why, second->why);
}

static bool can_share_groups(const FileShortfall *a, const FileShortfall *b) {
    if (a->file != b->file)
        return false;
    // A note gives no reason.
    return a->severity == SEVERITY_NOTE ? are_graded_alike(a, b) : have_one_cause(a, b);
}

static FileShortfalls shortfalls_of_item(const CheckedItem *item,
                                         const ShortfallCollector *collector) {
    FileShortfalls apart = {0};
    for (size_t group = 0; group < collector->fleet.count; group++)
        add_shortfalls_on_group(&apart, item, group, collector->diags);
    bool folds_all = item->package || apart.count > MOST_GROUPS_APART;
    FileShortfalls folded = {0};
    FOR_EACH (shortfall, apart) {
        FileShortfall *alike = NULL;
        FOR_EACH (earlier, folded)
            if ((folds_all || collector->fleet.items[shortfall->group].range) &&
                can_share_groups(earlier, shortfall))
                alike = earlier;
        if (!alike) {
            VEC_PUSH(folded, *shortfall);
            continue;
        }
        VEC_PUSH(alike->more_groups, shortfall->group);
        strings_add_all(&alike->more_files, shortfall->more_files);
        FOR_EACH (subject, shortfall->subjects)
            add_subject_of_package(&alike->subjects, *subject);
    }
    return folded;
}

static bool concern_same_groups(const FileShortfall *a, const FileShortfall *b) {
    if (a->group != b->group || a->more_groups.count != b->more_groups.count)
        return false;
    for (size_t i = 0; i < a->more_groups.count; i++)
        if (a->more_groups.items[i] != b->more_groups.items[i])
            return false;
    return true;
}

// conda's packages have the prefix as their root, and pip's a folder in it.
static bool are_in_one_environment(const Package *a, const Package *b) {
    return location_lies_in(a->root, b->root) || location_lies_in(b->root, a->root);
}

// One step may mend several packages, as it does a PyTorch and NVIDIA's libraries with it.
static bool is_mended_with(const FileShortfall *shortfall, const FileShortfall *earlier) {
    const InspectedFile *file = shortfall->file;
    if (!earlier->file->package || shortfall->severity == SEVERITY_NOTE ||
        shortfall->severity > earlier->severity)
        return false;
    return text_equal(shortfall->code, earlier->code) &&
           text_equal(shortfall->accepted_for, earlier->accepted_for) &&
           text_equal(file->advice, earlier->file->advice) &&
           concern_same_groups(shortfall, earlier) &&
           are_in_one_environment(file->package, earlier->file->package);
}

static bool is_not_counted(const FileShortfall *shortfall) {
    return shortfall->severity == SEVERITY_NOTE && !file_is_used(shortfall->file, shortfall->group);
}

// One note stands for all the files that are not counted for one reason.
static bool is_uncounted_with(const FileShortfall *shortfall, const FileShortfall *earlier) {
    return earlier->file->package && is_not_counted(shortfall) && is_not_counted(earlier) &&
           text_equal(shortfall->standing, earlier->standing);
}

static bool join_other_package(ShortfallCollector *collector, const FileShortfall *shortfall) {
    const InspectedFile *file = shortfall->file;
    FOR_EACH (earlier, collector->kept) {
        if (is_uncounted_with(shortfall, earlier)) {
            VEC_PUSH(earlier->alike_packages, file->package->name);
            return true;
        }
        if (!is_mended_with(shortfall, earlier))
            continue;
        if (file->package == earlier->file->package)
            VEC_PUSH(earlier->more_files, file->found->code.name);
        else if (have_one_cause(earlier, shortfall))
            VEC_PUSH(earlier->alike_packages, file->package->name);
        else
            VEC_PUSH(earlier->mended_packages, file->package->name);
        FOR_EACH (subject, shortfall->subjects)
            VEC_PUSH(earlier->subjects, *subject);
        return true;
    }
    return false;
}

static void collect_shortfalls(ShortfallCollector *collector, const CheckedItem *item) {
    bool is_left_out[SEVERITIES] = {false};
    bool is_kept = false;
    Arena *scratch = arena_mark();
    FileShortfalls shortfalls = shortfalls_of_item(item, collector);
    FOR_EACH (shortfall, shortfalls) {
        Severity severity = shortfall->accepted_for ? SEVERITY_NOTE : shortfall->severity;
        if (item->package && join_other_package(collector, shortfall)) {
            is_kept = true;
        } else if (collector->kept_count[severity]++ < MOST_SHORTFALLS) {
            VEC_PUSH(collector->kept, *shortfall);
            is_kept = true;
        } else {
            is_left_out[severity] = true;
        }
    }
    if (is_kept)
        arena_keep(scratch);
    else
        arena_release(scratch);
    for (size_t severity = 0; severity < SEVERITIES; severity++)
        if (is_left_out[severity])
            collector->items_left_out[severity]++;
}

static void add_names_line(Strings *lines, const char *label, Strings names) {
    if (names.count)
        VEC_PUSH(*lines,
                 text_format("%s: %s", label, strings_sentence(names, "and", MOST_NAMED_ALIKE)));
}

// A line break in a file's name must not start a line.
static const char *detail_of_lines(Strings lines) {
    FOR_EACH (line, lines)
        *line = text_printable(*line);
    return lines.count ? strings_join(lines, "\n") : NULL;
}

static Strings sorted_names(Strings names) {
    strings_sort_unique(&names);
    return names;
}

// What the user must know about whose code the file is; or NULL.
static const char *standing_line(const FileShortfall *shortfall) {
    const InspectedFile *file = shortfall->file;
    if (file->only_for)
        return text_format("PyTorch needs it only for %s", file->only_for);
    if (text_equal(shortfall->standing, "outside"))
        return "it is this machine's, and no part of the environment";
    if (text_equal(shortfall->standing, "other-gpus"))
        return "the package has other code that runs there; assumed that it launches only that";
    if (file->is_own && file->package && !file->package->is_own && !file->found->is_built)
        return "it is judged as own code, since it was not found installed from an index";
    return NULL;
}

static Strings shortfall_details(const FileShortfall *shortfall, Fleet fleet) {
    const InspectedFile *file = shortfall->file;
    const Outcome *outcome = shortfall_outcome(shortfall);
    Strings lines = {0};
    Strings groups = {0};
    FOR_EACH (group, shortfall->more_groups)
        VEC_PUSH(groups, group_describe(&fleet.items[*group]));
    add_names_line(&lines, "likewise on", groups);
    if (file->package)
        VEC_PUSH(lines, text_format("package: %s", package_title(file->package)));
    add_names_line(&lines, "more of its files", sorted_names(shortfall->more_files));
    add_names_line(&lines, "likewise in", sorted_names(shortfall->alike_packages));
    add_names_line(&lines, "the same fix mends", sorted_names(shortfall->mended_packages));
    if (file->found->how == FOUND_NEEDED)
        VEC_PUSH(lines, text_format("needed by: %s", location_name(file->found->needed_by)));
    if (standing_line(shortfall))
        VEC_PUSH(lines, standing_line(shortfall));
    const char *held = targets_text(file->check.targets);
    if (!strstr(outcome->why, held))
        VEC_PUSH(lines, text_format("it holds: %s", held));
    if (outcome->judgement.verdict == VERDICT_PARTIAL)
        add_names_line(&lines, "source files that lack code for it",
                       sources_not_loaded(&file->found->code, outcome->group));
    return lines;
}

static const char *shortfall_groups_text(const FileShortfall *shortfall, Fleet fleet) {
    Strings names = {0};
    VEC_PUSH(names, fleet.items[shortfall->group].name);
    FOR_EACH (group, shortfall->more_groups)
        VEC_PUSH(names, fleet.items[*group].name);
    return strings_sentence(names, "and", MOST_NAMED_ALIKE);
}

// What does no harm gets a line or two, and no fix.
static void report_harmless(const FileShortfall *shortfall, Fleet fleet, Diagnostics *diags) {
    const InspectedFile *file = shortfall->file;
    const char *groups = shortfall_groups_text(shortfall, fleet);
    const char *message;
    if (file_is_used(file, shortfall->group))
        message = text_format("on %s, the first use of %s compiles PTX", groups,
                              text_or(file->only_for, "this file"));
    else if (file->is_outside)
        message = text_format("not counted on %s: only an optional module needs it", groups);
    else if (file->use == USE_LOOSE)
        message = text_format("not counted on %s: it is test data or loose code", groups);
    else
        message = text_format("not counted on %s, where %s does without it", groups,
                              package_title(file->package));
    Diagnostic *note = diag_add_about(diags, shortfall->code, shortfall->standing, "%s", message);
    note->place = file->found->code.path;
    Strings packages = shortfall->alike_packages;
    if (shortfall->more_files.count)
        VEC_PUSH(packages, file->package->name);
    Strings lines = {0};
    add_names_line(&lines, "likewise, on some GPUs, more files of", sorted_names(packages));
    note->detail = detail_of_lines(lines);
}

static void report_shortfall(const FileShortfall *shortfall, Fleet fleet, Diagnostics *diags) {
    if (shortfall->severity == SEVERITY_NOTE) {
        report_harmless(shortfall, fleet, diags);
        return;
    }
    Outcome outcome = file_outcome(shortfall->file, shortfall->group);
    outcome_diagnose(&outcome, shortfall->file->found->code.path, shortfall->standing, diags);
    Diagnostic *entry = VEC_LAST(*diags);
    Strings lines = shortfall_details(shortfall, fleet);
    if (entry->detail)
        VEC_PUSH(lines, entry->detail);
    entry->detail = detail_of_lines(lines);
    entry->subjects = shortfall->subjects;
    VEC_PUSH(entry->groups, finding_group_of(outcome.group));
    FOR_EACH (group, shortfall->more_groups)
        VEC_PUSH(entry->groups, finding_group_of(&fleet.items[*group]));
    diag_accept(entry, shortfall->accepted_for);
}

static void report_items_left_out(const ShortfallCollector *collector, Diagnostics *diags) {
    const char *fix = "the table has each verdict, and -f json each reason and fix";
    const size_t *left_out = collector->items_left_out;
    if (left_out[SEVERITY_ERROR])
        diag_add(diags, "unserved", "the errors of %zu more files or packages are left out",
                 left_out[SEVERITY_ERROR])
            ->fix = fix;
    if (left_out[SEVERITY_WARNING])
        diag_add(diags, "left-out", "the warnings of %zu more files or packages are left out",
                 left_out[SEVERITY_WARNING])
            ->fix = fix;
    if (left_out[SEVERITY_NOTE])
        diag_add(diags, "left-out/notes",
                 "the notes and accepted findings of %zu more files or packages are left out",
                 left_out[SEVERITY_NOTE]);
}

// No build could have given these members of a range a cubin, so one note stands for all files.
static void report_members_past_toolkit(const Inspection *inspection, Diagnostics *diags) {
    Strings members = {0};
    for (size_t group = 0; group < inspection->fleet.count; group++)
        FOR_EACH (file, inspection->files)
            if (is_jit_past_toolkit(&file->check.outcomes.items[group]) &&
                file_is_used(file, group))
                strings_add_unique(&members, inspection->fleet.items[group].name);
    if (members.count)
        diag_add(diags, "jit/past-toolkit",
                 "GPUs that are newer than the code's toolkit compile its PTX at first start: %s",
                 strings_sentence(members, "and", MOST_NAMED_ALIKE));
}

static bool is_torch_item(const CheckedItem *item) {
    return item->package && package_is_torch(item->package);
}

void file_findings_report(const Inspection *inspection, Diagnostics *diags) {
    ShortfallCollector collector = {.fleet = inspection->fleet, .diags = diags};
    // PyTorch goes first, so that it speaks for the packages that it brings.
    FOR_EACH (item, inspection->items)
        if (is_torch_item(item))
            collect_shortfalls(&collector, item);
    FOR_EACH (item, inspection->items)
        if (!is_torch_item(item))
            collect_shortfalls(&collector, item);

    bool needs_flags = false;
    FOR_EACH (shortfall, collector.kept) {
        report_shortfall(shortfall, inspection->fleet, diags);
        needs_flags |=
            shortfall->file->advises_source && VEC_LAST(*diags)->severity > SEVERITY_NOTE;
    }
    report_items_left_out(&collector, diags);
    report_members_past_toolkit(inspection, diags);
    if (needs_flags)
        diag_add(diags, "source-flags", "a build from source needs %s", inspection->source_flags);
}
