// The output formats of `gpuarch flags`. Only json holds any of the user's text.
#pragma once

#include "plan/plan.h"

// All that is known once a plan is made.
typedef struct {
    Request request;
    Plan plan;
    Targets torch_targets; // for the formats that set TORCH_CUDA_ARCH_LIST on the side
    const char *fleet_origin;
    bool with_features;
    const Diagnostics *diags;
} Report;

typedef enum { TORCH_UNUSED, TORCH_AS_STATED, TORCH_AS_INSTALLED } TorchUse;

typedef struct {
    const char *name;
    const char *(*list)(Targets targets);             // either one line, ...
    void (*write)(const Report *report, Buffer *out); // ... or a whole document
    Consumer consumer;
    TorchUse torch;
} Format;

const Format *format_find(const char *name);
Strings format_names(void);
void format_write(const Format *format, const Report *report, Buffer *out);

typedef struct {
    const char *name, *value;
} Variable;

typedef VEC(Variable) Variables;

// What the env format exports.
Variables format_variables(const Report *report);
