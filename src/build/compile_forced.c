#include "build/compile_forced.h"

#include "build/shim_folder.h"

void compile_force(Compile *compile, const ForcePlan *plan) {
    Strings arguments = {.items = compile->words.items + 1, .count = compile->words.count - 1};
    NvccCall call = nvcc_args_read(arguments);
    Rewrite rewrite = rewrite_decide(&call, plan);
    if (rewrite.action != FORCE_REWRITE)
        return;
    compile->targets = rewrite.targets;
    compile->faults = (Strings){0};
    compile->is_native = false;
}

void compile_force_as_recorded(Compile *compile) {
    Shim recorded;
    if (shim_load_for_nvcc(compile->words.items[0], &recorded))
        compile_force(compile, &recorded.plan);
}
