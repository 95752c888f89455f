// What `exec` says when its command has ended. judgement.c gives the evidence of a build to the
// code of `check`, so that both commands have one verdict, and verdict.c compares that with the
// plan.
#pragma once

#include "commands/exec/evidence/evidence.h"

// A file with GPU code, or the compiles that are configured with one list.
typedef struct {
    const char *name;      // for people
    const BuildFile *file; // NULL for compiles
    const char *path;      // absolute
    size_t compile_count;
    Targets targets;
    VEC(Targets) lists; // of each kind of container in it
    Outcomes outcomes;  // without the groups that load an alternative in its place
    Version toolkit;
    bool is_alternative;
    bool is_refused;
} JudgedCode;

typedef VEC(JudgedCode) JudgedCodes;

typedef struct {
    const ExecRun *build;
    const BuildEvidence *evidence;
    Fleet fleet;
    JudgedCodes judged;
    Diagnostics findings; // of `check`
} BuildJudgement;

// Warnings of other GPU code go to `diags` at once.
BuildJudgement judgement_make(const ExecRun *build, const BuildEvidence *evidence,
                              Diagnostics *diags);
// The lines that say what was judged, and each group's verdict.
Strings describe_judgement(const BuildJudgement *judgement);
// NULL where the outcomes have none for a group of this name and capability.
const Outcome *outcome_for_group(Outcomes outcomes, const Group *group);

// For a command that succeeded. Returns the lines that say what was judged, and each group's
// verdict.
Strings verdict_on_build(const ExecRun *build, const BuildEvidence *evidence, Diagnostics *diags);
// For a command that failed, or that --fail-fast stopped: one finding.
void verdict_on_failure(const ExecRun *build, Diagnostics *diags);
