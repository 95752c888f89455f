// The findings about a run-time compiler: which groups it cannot serve, why, and what to do; and
// what was assumed where the files do not show the compiler.
#pragma once

#include "commands/check/compilers/surroundings.h"

// A package, or a file, that compiles at run time.
typedef struct {
    Surroundings around;
    const CompileRule *inferred_rule; // NULL where data/runtime-compilers.tsv has its rules
    bool is_in_doubt;                 // it may have another way where that rule fails
} CompilerUser;

// What becomes of it on one group.
typedef struct {
    const CompileRule *rule;
    CudaMajors majors;
    const FoundCompiler *compiler; // NULL where none was found; the outcome is then the best case
    bool another_may_serve;
    Outcome outcome;
} CompileTrial;

typedef VEC(CompileTrial) CompileTrials;
typedef VEC(Version) CompilerReleases;

// The releases of the rule's compiler that serve every group, oldest first.
CompilerReleases compiler_releases_serving(const CompileRule *rule, CudaMajors majors, Fleet fleet);
// Puts the reason of a failure in terms of the compiler, where it is in terms of stored code.
void compile_failure_describe(Outcome *outcome, const CompileRule *rule, Version release);
// "NVRTC 12.9", "the machine's nvcc" or "the driver"
const char *compile_trial_label(const CompileTrial *trial);
// `trials` has one for each group.
void compile_trials_report(const CompilerUser *user, CompileTrials trials, Diagnostics *diags);
