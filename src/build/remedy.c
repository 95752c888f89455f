#include "build/remedy.h"

static const char *for_own_list(const BuildIntent *intent) {
    if (intent->request->toolkit.clang)
        return "change the project's own list; `gpuarch -f clang` gives clang's flags";
    if (intent->project)
        return text_format("%s did not take its variable, so use --force", intent->project);
    return "set the project's own variable with --for PROJECT (see `gpuarch --for list`), or "
           "override its list with --force";
}

static bool has_other_toolkit(const Piece *piece) {
    FOR_EACH (outcome, piece->outcomes) {
        Obstacle obstacle = outcome->judgement.obstacle;
        if (obstacle == OBSTACLE_DRIVER_TOO_OLD || obstacle == OBSTACLE_PTX_TOO_NEW)
            return true;
    }
    return false;
}

static bool lacks_no_target(const Piece *piece, const Plan *plan) {
    FOR_EACH (planned, plan->targets)
        if (!targets_contain(piece->targets, *planned))
            return false;
    return true;
}

static const char *under_force(const Piece *piece, const BuildIntent *intent) {
    if (targets_are_specialised(piece->targets))
        return "its sources name only a or f targets, which --force leaves alone: turn on the "
               "project's general kernels, or leave the other GPUs out of the fleet";
    if (intent->request->toolkit.clang)
        return "--force stands in front of nvcc alone: change the project's list, or build with "
               "nvcc";
    if (piece->is_per_target && intent->stand_in_was_reached)
        return "a cubin takes one architecture: have the build make one for each GPU, or a fat "
               "binary with -fatbin";
    if (intent->forced->rule == FORCE_RULE_NARROW && intent->stand_in_was_reached)
        return "--force=narrow adds no target: add it to the project's own list, or use --force";
    return "part of it did not go through --force: build in a clean folder, and give the build "
           "$CUDACXX wherever it names nvcc by its full path";
}

static const char *for_ready_made(const Piece *piece) {
    if (piece->kind == PIECE_INSTALLED || strstr(piece->name, ".whl!"))
        return "nothing was compiled, so it came from a wheel, a cache or an earlier build: remove "
               "the project's build folder, and give pip --no-cache-dir and --force-reinstall "
               "--no-deps";
    return "nvcc did not run under exec: for clang, take the flags of `gpuarch -f clang`; for "
           "SCons "
           "or Bazel, pass the environment on; for old objects or a cache, build in a clean folder";
}

const char *remedy_for(const Piece *piece, const Built *built, const BuildIntent *intent) {
    if (has_other_toolkit(piece) && lacks_no_target(piece, intent->plan))
        return text_format("it was not built with %s: build in a clean folder, and choose the "
                           "toolkit with --nvcc",
                           toolkit_name(&intent->request->toolkit));
    bool ran_no_compiler =
        built->was_watched && !built->saw_compile && !intent->request->toolkit.clang;
    const char *cause = NULL;
    if (piece->kind == PIECE_UP_TO_DATE)
        cause = "the build kept it from an earlier run: build in a clean folder";
    else if (piece->kind != PIECE_CONFIGURED && ran_no_compiler)
        cause = for_ready_made(piece);
    if (intent->forced)
        return text_or(cause, under_force(piece, intent));
    if (cause)
        return text_format("%s; if it stays, %s", cause, for_own_list(intent));
    if (built->uses_cmake_folder)
        return text_format("configure a clean folder, since CMake keeps its first list; if it "
                           "stays, %s there",
                           for_own_list(intent));
    return text_format("%s; build in a clean folder", for_own_list(intent));
}
