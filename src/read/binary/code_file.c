#include "read/binary/code_file.h"

static bool are_same_targets(Targets a, Targets b) {
    FOR_EACH (target, a)
        if (!targets_contain(b, *target))
            return false;
    return a.count == b.count;
}

void slimmed_add(SlimRecords *records, SlimRecord record) {
    FOR_EACH (other, *records)
        if (are_same_targets(other->kept, record.kept) &&
            are_same_targets(other->dropped, record.dropped))
            return;
    VEC_PUSH(*records, record);
}

Targets slimmed_targets_before(SlimRecords records, Targets held) {
    if (records.count == 0)
        return held;
    Targets before = {0};
    targets_add_all(&before, held);
    // A file that was slimmed twice has the earlier records first.
    for (size_t i = records.count; i > 0; i--) {
        const SlimRecord *record = &records.items[i - 1];
        if (are_same_targets(record->kept, held) || are_same_targets(record->kept, before))
            targets_add_all(&before, record->dropped);
    }
    return before;
}

bool slimmed_first_choice(Targets targets, Capability gpu, Target *chosen) {
    Judgement judgement = compat_judge_targets(targets, (Version){0}, &(Group){.cc = gpu});
    *chosen = judgement.code.target;
    return judgement.obstacle != OBSTACLE_NO_CODE;
}

bool slimmed_lost_code(SlimRecords records, Capability gpu, Target *lost) {
    FOR_EACH (record, records) {
        Targets before = {0};
        targets_add_all(&before, record->kept);
        targets_add_all(&before, record->dropped);
        if (slimmed_first_choice(before, gpu, lost) && !targets_contain(record->kept, *lost))
            return true;
    }
    return false;
}

static bool shape_runs_on(const Shape *shape, const Group *group, Judgement *judgement) {
    *judgement = compat_judge(shape->codes, (Version){0}, group);
    return judgement->verdict != VERDICT_FAILS;
}

// Where the result of the device link loads, the driver never looks at the pieces.
static bool loads_linked_code(const CodeFile *file, const Group *group) {
    Judgement judgement;
    FOR_EACH (shape, file->shapes)
        if (shape->role == ROLE_LINKED && shape_runs_on(shape, group, &judgement))
            return true;
    return false;
}

static FlawedKernels kernels_loaded_by(const CodeFile *file, const Group *group, bool bodiless) {
    FlawedKernels found = {0};
    FOR_EACH (shape, file->shapes) {
        FlawedKernels kernels = bodiless ? shape->bodiless_kernels : shape->flawed_kernels;
        Judgement judgement;
        if (!kernels.count || !shape_runs_on(shape, group, &judgement))
            continue;
        if (shape->role == ROLE_RELOCATABLE && loads_linked_code(file, group))
            continue;
        FOR_EACH (kernel, kernels)
            if (target_compare(kernel->target, judgement.code.target) == 0)
                VEC_PUSH(found, *kernel);
    }
    return found;
}

FlawedKernels code_file_flawed_kernels(const CodeFile *file, const Group *group) {
    return kernels_loaded_by(file, group, false);
}

FlawedKernels code_file_bodiless_kernels(const CodeFile *file, const Group *group) {
    return kernels_loaded_by(file, group, true);
}

// Each later entry for a target is older than the one before it.
Capability shape_virtual_architecture(const Shape *shape, Target target) {
    Capability oldest = target.cc;
    FOR_EACH (lowered, shape->lowered_cubins)
        if (target_compare(lowered->cubin, target) == 0)
            oldest = lowered->built_from;
    return oldest;
}

const char *kernel_flaw_name(KernelFlaw flaw) {
    static const char *const names[] = {
        [KERNEL_EMPTY] = "empty",
        [KERNEL_TRAPS] = "traps",
        [KERNEL_ABSENT] = "absent",
    };
    return names[flaw];
}

// Its name stays mangled where the system has no C++ runtime.
bool kernel_is_meant_to_idle(const FlawedKernel *kernel) {
    return text_ends(kernel->name, "()") ||
           (text_starts(kernel->name, "_Z") && text_ends(kernel->name, "v"));
}
