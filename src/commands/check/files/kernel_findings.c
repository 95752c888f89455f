// Reports the kernels that are empty, only trap or are absent in the code that a group loads.
#include "commands/check/files/stages.h"

#include "core/inventory/accept.h"

enum { MOST_GROUPS_IN_GAP = 4, FIRST_FEW_KERNELS = 5 };

// The groups that lack the same kernels in one file.
typedef struct {
    FlawedKernels kernels;
    VEC(const Group *) groups;
} KernelGap;

typedef VEC(KernelGap) KernelGaps;

static bool are_same_flaws(FlawedKernels a, FlawedKernels b) {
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
        if (shape->flawed_kernels.count || shape->bodiless_kernels.count)
            return true;
    return false;
}

static KernelGaps find_kernel_gaps(const InspectedFile *file) {
    KernelGaps gaps = {0};
    for (size_t index = 0; index < file->check.outcomes.count; index++) {
        const Group *group = file->check.outcomes.items[index].group;
        FlawedKernels kernels = code_file_flawed_kernels(&file->found->code, group);
        FlawedKernels bodiless = code_file_bodiless_kernels(&file->found->code, group);
        FOR_EACH (kernel, bodiless)
            if (file->is_own && !kernel_is_meant_to_idle(kernel))
                VEC_PUSH(kernels, *kernel);
        if (!kernels.count || !file_is_used(file, index))
            continue;
        KernelGap *same = NULL;
        FOR_EACH (gap, gaps)
            if (are_same_flaws(gap->kernels, kernels))
                same = gap;
        if (!same) {
            VEC_PUSH(gaps, (KernelGap){.kernels = kernels});
            same = VEC_LAST(gaps);
        }
        VEC_PUSH(same->groups, group);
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
    const char *working =
        capability_valid(kernel->working.cc) ? target_name(kernel->working) : "no other target";
    return text_format("%s %s in %s; %s has its body", subject, STATES[kernel->flaw],
                       target_name(kernel->target), working);
}

static const char *consequences_of_launch(FlawedKernels kernels) {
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
    VEC_PUSH(lines, consequences_of_launch(kernels));
    return strings_join(lines, "\n");
}

// A package that data/ knows launches such kernels only where they work. Of another, nobody knows.
static const char *standing_of_kernels(const InspectedFile *file) {
    bool is_known = file->library || (file->package && package_is_known(file->package));
    return is_known && !file->is_own ? "published" : NULL;
}

static void report_kernel_gap(const InspectedFile *file, const KernelGap *gap, size_t most,
                              Diagnostics *diags) {
    Strings names = {0};
    FindingGroups groups = {0};
    FOR_EACH (group, gap->groups) {
        VEC_PUSH(names, group_describe(*group));
        VEC_PUSH(groups, finding_group_of(*group));
    }
    Diagnostic *entry = diag_add_about(diags, "empty-kernel", standing_of_kernels(file),
                                       "the code for %s lacks the body of %s",
                                       strings_sentence(names, "and", MOST_GROUPS_IN_GAP),
                                       text_counted(gap->kernels.count, "kernel"));
    entry->place = file->found->code.path;
    entry->detail = list_kernels(gap->kernels, most);
    entry->groups = groups;
    VEC_PUSH(entry->subjects, file_as_subject(file));
    if (file->is_own)
        entry->fix = "look for a test of __CUDA_ARCH__ in the source: write the kernel for these "
                     "GPUs too, or make sure that it is never launched on them";
}

static void report_kernels_of_file(const InspectedFile *file, size_t most, Diagnostics *diags) {
    const CodeFile *code = &file->found->code;
    if (code->unexamined_entries)
        diag_add(diags, "kernels-unread",
                 "did not look at the kernels in %zu of its entries, which could not be unpacked",
                 code->unexamined_entries)
            ->place = code->path;
    if (!has_flawed_kernels(code))
        return;
    KernelGaps gaps = find_kernel_gaps(file);
    FOR_EACH (gap, gaps)
        report_kernel_gap(file, gap, most, diags);
}

void kernel_findings_report(InspectedFiles files, bool lists_every_kernel, Diagnostics *diags) {
    FOR_EACH (file, files)
        if (file->is_own || lists_every_kernel)
            report_kernels_of_file(file, lists_every_kernel ? SIZE_MAX : FIRST_FEW_KERNELS, diags);
}
