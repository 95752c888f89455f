// How a package compiles at run time, from data/runtime-compilers.tsv, and what a compiler of a
// given release then makes for a GPU.
#pragma once

#include "core/model/compat.h"

typedef enum { MAKES_CUBIN, MAKES_CAPPED_CUBIN, MAKES_PTX } CompileProduct;

// The table describes the fields. A text that it leaves out is NULL.
typedef struct {
    const char *packages;
    const char *compiler;
    const char *file;
    Strings looks_in;
    const char *variable;
    const char *major_of;
    CompileProduct makes;
    bool always_has_ptx; // its ptx_until is "any"
    Version ptx_until;
    Capability lowest;
    Capability supported;
    const char *what;
} CompileRule;

typedef VEC(const CompileRule *) CompileRules;

CompileRules compile_rules_all(void);
// The rule by which this release of a package compiles for the GPU, or NULL where the table has
// none. `release` may be NULL.
const CompileRule *compile_rule_find(const char *package, const char *release, Capability gpu);
// What the package has a compiler of this release make for the group. There is nothing where the
// compiler refuses the target.
Targets compile_rule_targets(const CompileRule *rule, Version compiler, const Group *group);
bool compile_rule_serves(const CompileRule *rule, Version compiler, const Group *group);
// A package's name as an index compares it: "Cupy_Cuda12x" is "cupy-cuda12x".
const char *package_name_normalised(const char *name);
