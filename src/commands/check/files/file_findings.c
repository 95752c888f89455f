#include "commands/check/files/file_findings.h"

#include "commands/check/files/file_check.h"

enum {
    MOST_NAMED = 6,
    MOST_GROUPS_APART = 4, // a file that fails more groups than this reports alike ones together
    MOST_FINDINGS = 50,    // of one severity; the rest are counted
    SEVERITIES = SEVERITY_ERROR + 1,
};

// One diagnostic: a file and a group, and all that is like them.
typedef struct {
    const InspectedFile *file;
    size_t group;
    Severity severity;
    VEC(size_t) more_groups;
    size_t more_files; // of the same package
    Strings more_packages;
} Finding;

typedef VEC(Finding) Findings;

typedef struct {
    const Inspection *inspection;
    const Diagnostics *diags; // which grades the findings
    Findings findings;
    size_t kept[SEVERITIES];
    size_t left_out[SEVERITIES]; // subjects
} Collector;

static const Judgement *judgement_of(const InspectedFile *file, size_t group) {
    return &file->check.outcomes.items[group].judgement;
}

static bool is_worth_a_word(const Judgement *judgement) {
    return judgement->verdict >= VERDICT_JIT ||
           (judgement->verdict == VERDICT_COMPATIBLE && judgement->assumes_orin_takes_it);
}

// Whose code the file is, as data/findings.tsv has it.
static const char *owner_of(const InspectedFile *file, size_t group) {
    bool was_slimmed_away =
        file->found->code.slimmed.count && judgement_of(file, group)->verdict > VERDICT_JIT;
    return file_is_extra(file) && !was_slimmed_away ? "extra" : NULL;
}

static Severity severity_of(const InspectedFile *file, size_t group, const Diagnostics *diags) {
    const char *code = verdict_finding_code(judgement_of(file, group)->verdict);
    return diag_severity_of(diags, code, owner_of(file, group));
}

static bool is_graver(const Finding *finding, const Finding *other) {
    if (finding->severity != other->severity)
        return finding->severity > other->severity;
    Verdict verdict = judgement_of(finding->file, finding->group)->verdict;
    Verdict other_verdict = judgement_of(other->file, other->group)->verdict;
    if (verdict != other_verdict)
        return verdict > other_verdict;
    return finding->file->check.bytes > other->file->check.bytes;
}

// The gravest problem that the subject has on one group. Its file is NULL when there is none.
static Finding gravest_finding(const Subject *subject, size_t group, const Diagnostics *diags) {
    Finding gravest = {0};
    size_t failing_files = 0;
    FOR_EACH (each, subject->files) {
        Verdict verdict = judgement_of(*each, group)->verdict;
        if (!is_worth_a_word(judgement_of(*each, group)) || !file_is_used(*each, group))
            continue;
        if (verdict > VERDICT_JIT)
            failing_files++;
        Finding finding = {*each, group, severity_of(*each, group, diags)};
        if (!gravest.file || is_graver(&finding, &gravest))
            gravest = finding;
    }
    if (failing_files)
        gravest.more_files = failing_files - 1;
    return gravest;
}

static bool have_one_cause(const Finding *a, const Finding *b) {
    const Judgement *first = judgement_of(a->file, a->group);
    const Judgement *second = judgement_of(b->file, b->group);
    return a->severity == b->severity && first->verdict == second->verdict &&
           first->obstacle == second->obstacle && text_equal(a->file->advice, b->file->advice);
}

static Findings fold_groups(Findings apart) {
    Findings folded = {0};
    FOR_EACH (finding, apart) {
        Finding *alike = NULL;
        FOR_EACH (earlier, folded)
            if (earlier->file == finding->file && have_one_cause(earlier, finding))
                alike = earlier;
        if (alike)
            VEC_PUSH(alike->more_groups, finding->group);
        else
            VEC_PUSH(folded, *finding);
    }
    return folded;
}

static Findings findings_of(const Subject *subject, const Collector *collector) {
    Findings findings = {0};
    for (size_t group = 0; group < collector->inspection->fleet.count; group++) {
        Finding finding = gravest_finding(subject, group, collector->diags);
        if (finding.file)
            VEC_PUSH(findings, finding);
    }
    if (subject->package || findings.count > MOST_GROUPS_APART)
        return fold_groups(findings);
    return findings;
}

static bool concern_same_groups(const Finding *a, const Finding *b) {
    if (a->group != b->group || a->more_groups.count != b->more_groups.count)
        return false;
    for (size_t i = 0; i < a->more_groups.count; i++)
        if (a->more_groups.items[i] != b->more_groups.items[i])
            return false;
    return true;
}

static bool speaks_for(const Finding *earlier, const Finding *finding) {
    if (!concern_same_groups(earlier, finding))
        return false;
    if (have_one_cause(earlier, finding))
        return true;
    // What only came along with PyTorch fails with a lesser severity, but is mended with it.
    return file_is_extra(finding->file) && earlier->severity == SEVERITY_ERROR &&
           judgement_of(finding->file, finding->group)->verdict > VERDICT_JIT &&
           text_equal(earlier->file->advice, finding->file->advice);
}

// Packages that one step mends, as a PyTorch and NVIDIA's libraries with it, share a finding.
static bool join_other_package(Collector *collector, const Finding *finding) {
    FOR_EACH (earlier, collector->findings) {
        if (earlier->file->package && speaks_for(earlier, finding)) {
            VEC_PUSH(earlier->more_packages, finding->file->package->name);
            strings_sort_unique(&earlier->more_packages);
            return true;
        }
    }
    return false;
}

static void keep_finding(Collector *collector, const Finding *finding) {
    Finding kept = *finding;
    memset(&kept.more_groups, 0, sizeof kept.more_groups);
    FOR_EACH (group, finding->more_groups)
        VEC_PUSH(kept.more_groups, *group);
    VEC_PUSH(collector->findings, kept);
    collector->kept[finding->severity]++;
}

static void collect(Collector *collector, const Subject *subject) {
    bool is_left_out[SEVERITIES] = {false};
    Arena *outer = arena_current();
    Arena *scratch = arena_mark();
    Findings findings = findings_of(subject, collector);
    arena_use(outer);
    FOR_EACH (finding, findings) {
        if (subject->package && join_other_package(collector, finding))
            continue;
        if (collector->kept[finding->severity] < MOST_FINDINGS)
            keep_finding(collector, finding);
        else
            is_left_out[finding->severity] = true;
    }
    arena_release(scratch);
    for (size_t severity = 0; severity < SEVERITIES; severity++)
        if (is_left_out[severity])
            collector->left_out[severity]++;
}

static const char *package_line(const Finding *finding) {
    const char *title = package_title(finding->file->package);
    if (!finding->more_files)
        return text_format("package: %s", title);
    return text_format("package: %s, with %zu more of its files", title, finding->more_files);
}

static const char *more_groups_line(const Finding *finding, Fleet fleet) {
    Strings names = {0};
    FOR_EACH (group, finding->more_groups)
        VEC_PUSH(names, group_describe(&fleet.items[*group]));
    return text_format("likewise on: %s", strings_sentence(names, "and", MOST_NAMED));
}

static Strings detail_lines(const Finding *finding, const Outcome *outcome, Fleet fleet) {
    const InspectedFile *file = finding->file;
    const char *held = targets_text(file->check.targets);
    Strings lines = {0};
    if (finding->more_groups.count)
        VEC_PUSH(lines, more_groups_line(finding, fleet));
    if (file->package)
        VEC_PUSH(lines, package_line(finding));
    if (finding->more_packages.count)
        VEC_PUSH(lines, text_format("likewise in: %s",
                                    strings_sentence(finding->more_packages, "and", MOST_NAMED)));
    if (file->found->how == FOUND_NEEDED)
        VEC_PUSH(lines, text_format("needed by: %s", location_name(file->found->needed_by)));
    if (file_is_extra(file))
        VEC_PUSH(lines, text_format("PyTorch needs it only for %s", file->library->only_for));
    if (!strstr(outcome->why, held))
        VEC_PUSH(lines, text_format("it holds: %s", held));
    if (outcome->judgement.verdict == VERDICT_PARTIAL) {
        if (!file->is_own)
            VEC_PUSH(lines, "it may launch those only where they load: --allow-partial assumes so");
        Strings sources = sources_required_in_vain(&file->found->code, outcome->group);
        if (sources.count)
            VEC_PUSH(lines, text_format("source files that lack code for it: %s",
                                        strings_sentence(sources, "and", MOST_NAMED)));
    }
    return lines;
}

// A first start that compiles a library which few programs call is worth one line.
static void report_extra_jit(const Finding *finding, Fleet fleet, Diagnostics *diags) {
    Strings names = {0};
    VEC_PUSH(names, fleet.items[finding->group].name);
    FOR_EACH (group, finding->more_groups)
        VEC_PUSH(names, fleet.items[*group].name);
    diag_add(diags, "jit/extra", "on %s, the first use of %s compiles PTX",
             strings_sentence(names, "and", MOST_NAMED), finding->file->library->only_for)
        ->place = finding->file->found->code.path;
}

static void report_finding(const Finding *finding, Fleet fleet, Diagnostics *diags) {
    if (finding->severity == SEVERITY_NOTE) {
        report_extra_jit(finding, fleet, diags);
        return;
    }
    Outcome outcome = file_outcome(finding->file, finding->group);
    outcome_diagnose(&outcome, finding->file->found->code.path,
                     owner_of(finding->file, finding->group), diags);
    Diagnostic *entry = VEC_LAST(*diags);
    Strings lines = detail_lines(finding, &outcome, fleet);
    if (entry->detail)
        VEC_PUSH(lines, entry->detail);
    if (lines.count)
        entry->detail = strings_join(lines, "\n");
}

static void report_left_out(const Collector *collector, Diagnostics *diags) {
    const char *fix = "the table has each verdict, and -f json each reason and fix";
    size_t failing = collector->left_out[SEVERITY_ERROR];
    size_t doubtful = collector->left_out[SEVERITY_WARNING];
    if (failing)
        diag_add(diags, "unserved", "the errors of %zu more files or packages are left out",
                 failing)
            ->fix = fix;
    if (doubtful)
        diag_add(diags, "left-out", "the warnings of %zu more files or packages are left out",
                 doubtful)
            ->fix = fix;
}

static bool is_torch(const Subject *subject) {
    return subject->package && package_is_torch(subject->package);
}

void file_findings_report(const Inspection *inspection, Diagnostics *diags) {
    Collector collector = {.inspection = inspection, .diags = diags};
    // PyTorch goes first, so that it speaks for the packages that it brings.
    FOR_EACH (subject, inspection->subjects)
        if (is_torch(subject))
            collect(&collector, subject);
    FOR_EACH (subject, inspection->subjects)
        if (!is_torch(subject))
            collect(&collector, subject);
    FOR_EACH (finding, collector.findings)
        report_finding(finding, inspection->fleet, diags);
    report_left_out(&collector, diags);
}
