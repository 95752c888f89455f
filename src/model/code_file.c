#include "model/code_file.h"

static bool runs(const Shape *shape, const Group *group, Judgement *judgement) {
    *judgement = compat_judge(shape->codes, (Version){0}, group);
    return judgement->verdict != VERDICT_FAILS;
}

// Where the result of the device link loads, the driver never looks at the pieces.
static bool loads_linked_code(const CodeFile *file, const Group *group) {
    Judgement judgement;
    FOR_EACH (shape, file->shapes)
        if (shape->role == ROLE_LINKED && runs(shape, group, &judgement))
            return true;
    return false;
}

FlawedKernels code_file_flawed_kernels(const CodeFile *file, const Group *group) {
    FlawedKernels found = {0};
    FOR_EACH (shape, file->shapes) {
        Judgement judgement;
        if (!shape->flawed_kernels.count || !runs(shape, group, &judgement))
            continue;
        if (shape->role == ROLE_RELOCATABLE && loads_linked_code(file, group))
            continue;
        FOR_EACH (kernel, shape->flawed_kernels)
            if (target_compare(kernel->target, judgement.code.target) == 0)
                VEC_PUSH(found, *kernel);
    }
    return found;
}

static Shape copy_shape(const Shape *shape) {
    Shape copy = *shape;
    copy.codes = (Codes){0};
    FOR_EACH (code, shape->codes)
        VEC_PUSH(copy.codes, *code);
    copy.sources = (Strings){0};
    FOR_EACH (source, shape->sources)
        VEC_PUSH(copy.sources, text_copy(*source));
    copy.flawed_kernels = (FlawedKernels){0};
    FOR_EACH (kernel, shape->flawed_kernels) {
        FlawedKernel own = *kernel;
        own.name = text_copy(kernel->name);
        own.source = text_copy_optional(kernel->source);
        VEC_PUSH(copy.flawed_kernels, own);
    }
    return copy;
}

CodeFile code_file_copy(const CodeFile *file) {
    CodeFile copy = *file;
    copy.path = text_copy_optional(file->path);
    copy.shapes = (Shapes){0};
    FOR_EACH (shape, file->shapes)
        VEC_PUSH(copy.shapes, copy_shape(shape));
    copy.slimmed = slimmed_copy(file->slimmed);
    copy.empty_link_targets = (Targets){0};
    FOR_EACH (target, file->empty_link_targets)
        VEC_PUSH(copy.empty_link_targets, *target);
    copy.unknown_kinds = (EntryKinds){0};
    FOR_EACH (kind, file->unknown_kinds)
        VEC_PUSH(copy.unknown_kinds, *kind);
    return copy;
}

const char *kernel_flaw_name(KernelFlaw flaw) {
    static const char *const names[] = {
        [KERNEL_EMPTY] = "empty",
        [KERNEL_TRAPS] = "traps",
        [KERNEL_ABSENT] = "absent",
    };
    return names[flaw];
}
