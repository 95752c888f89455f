// The choices that both the command line and an inventory's `policy:` can make.
#pragma once

#include "base/diag.h"
#include "core/model/feature.h"

typedef enum { PTX_HIGHEST, PTX_NONE, PTX_CHOSEN } PtxMode;
typedef enum { VERIFY_COMPILE, VERIFY_NONE, VERIFY_RUN } VerifyMode;

// A zeroed one holds the defaults.
typedef struct {
    PtxMode ptx;
    Targets ptx_targets; // for PTX_CHOSEN

    bool minimal;
    Features required;
    bool variant_chosen; // otherwise: the plainest variant that has the required features
    Variant variant;
    VerifyMode verify;
    bool allow_uncovered;
    bool allow_partial;
    bool strict;
    Version cuda;  // optional
    Version torch; // optional
} Policy;

typedef struct {
    const char *key;
    const char *value;
    const char *place; // for messages
} Setting;

typedef VEC(Setting) Settings;

// The release that is stated for a Python package, whose name is its key; otherwise unknown.
Version policy_release(const Policy *policy, const char *package);

Strings policy_keys(void);
// Reports a bad value and returns false. The key is one of policy_keys().
bool policy_apply(Policy *policy, Setting setting, Diagnostics *diags);
// Makes --strict and the --allow options count for the findings that are added from now on.
void policy_set_grading(const Policy *policy, Diagnostics *diags);
// The reverse: a setting for each choice that is not the default.
Settings policy_settings(const Policy *policy);
