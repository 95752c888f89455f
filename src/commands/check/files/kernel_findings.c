#include "commands/check/files/kernel_findings.h"

enum { MOST_GROUPS_NAMED = 4, FIRST_FEW_KERNELS = 5 };

// The groups that lack the same kernels in one file.
typedef struct {
    FlawedKernels kernels;
    Strings groups;
} Gap;

typedef VEC(Gap) Gaps;

static bool are_same(FlawedKernels a, FlawedKernels b) {
    if (a.count != b.count)
        return false;
    for (size_t i = 0; i < a.count; i++) {
        const FlawedKernel *first = &a.items[i];
        const FlawedKernel *second = &b.items[i];
        if (first->flaw != second->flaw || target_compare(first->target, second->target) != 0 ||
            !text_equal(first->name, second->name))
            return false;
    }
    return true;
}

static bool has_flawed_kernels(const CodeFile *code) {
    FOR_EACH (shape, code->shapes)
        if (shape->flawed_kernels.count)
            return true;
    return false;
}

static Gaps find_gaps(const InspectedFile *file) {
    Gaps gaps = {0};
    for (size_t index = 0; index < file->check.outcomes.count; index++) {
        const Group *group = file->check.outcomes.items[index].group;
        FlawedKernels kernels = code_file_flawed_kernels(&file->found->code, group);
        if (!kernels.count || !file_is_used(file, index))
            continue;
        Gap *same = NULL;
        FOR_EACH (gap, gaps)
            if (are_same(gap->kernels, kernels))
                same = gap;
        if (!same) {
            VEC_PUSH(gaps, (Gap){.kernels = kernels});
            same = VEC_LAST(gaps);
        }
        VEC_PUSH(same->groups, group_describe(group));
    }
    return gaps;
}

static const char *kernel_line(const FlawedKernel *kernel) {
    static const char *const STATES[] = {
        [KERNEL_EMPTY] = "is empty",
        [KERNEL_TRAPS] = "only traps",
        [KERNEL_ABSENT] = "is absent",
    };
    const char *subject = kernel->name;
    if (kernel->source)
        subject = text_format("%s, from %s,", kernel->name, kernel->source);
    return text_format("%s %s in %s; %s has its body", subject, STATES[kernel->flaw],
                       target_name(kernel->target), target_name(kernel->working));
}

static const char *consequences(FlawedKernels kernels) {
    static const char *const RESULTS[] = {
        [KERNEL_EMPTY] = "succeed and compute nothing",
        [KERNEL_TRAPS] = "give an unspecified launch failure (719)",
        [KERNEL_ABSENT] = "give named symbol not found (500)",
    };
    Strings results = {0};
    FOR_EACH (kernel, kernels)
        strings_add_unique(&results, RESULTS[kernel->flaw]);
    return text_format("a launch would %s", strings_join(results, ", or "));
}

static const char *list_kernels(FlawedKernels kernels, size_t most) {
    Strings lines = {0};
    for (size_t i = 0; i < size_min(kernels.count, most); i++)
        VEC_PUSH(lines, kernel_line(&kernels.items[i]));
    if (kernels.count > most)
        VEC_PUSH(lines, text_format("and %zu more, which --kernels lists", kernels.count - most));
    VEC_PUSH(lines, consequences(kernels));
    return strings_join(lines, "\n");
}

static void report_gap(const InspectedFile *file, const Gap *gap, size_t most, Diagnostics *diags) {
    Diagnostic *entry = diag_add_about(diags, "empty-kernel", file->is_own ? NULL : "published",
                                       "the code for %s lacks the body of %s",
                                       strings_sentence(gap->groups, "and", MOST_GROUPS_NAMED),
                                       text_counted(gap->kernels.count, "kernel"));
    entry->place = file->found->code.path;
    entry->detail = list_kernels(gap->kernels, most);
    if (file->is_own)
        entry->fix = "look for a test of __CUDA_ARCH__ in the source: write the kernel for these "
                     "GPUs too, or make sure that it is never launched on them";
}

static void report_file(const InspectedFile *file, size_t most, Diagnostics *diags) {
    const CodeFile *code = &file->found->code;
    if (code->unexamined_entries)
        diag_add(diags, "kernels-unread",
                 "did not look at the kernels in %zu of its entries, which could not be unpacked",
                 code->unexamined_entries)
            ->place = code->path;
    if (!has_flawed_kernels(code))
        return;
    Gaps gaps = find_gaps(file);
    FOR_EACH (gap, gaps)
        report_gap(file, gap, most, diags);
}

void kernel_findings_report(InspectedFiles files, Diagnostics *diags) {
    FOR_EACH (file, files)
        if (file->is_own)
            report_file(file, FIRST_FEW_KERNELS, diags);
}

void kernel_findings_list_all(InspectedFiles files, Diagnostics *diags) {
    FOR_EACH (file, files)
        report_file(file, SIZE_MAX, diags);
}
