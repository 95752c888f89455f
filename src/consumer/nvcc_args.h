// Reads an nvcc command line for the code that it asks for.
#pragma once

#include "model/target.h"

typedef struct {
    Targets targets;
    Strings symbolic;    // native, all, all-major
    Strings unreadable;  // values that name no target
    bool has_cubin_code; // code=sm_80
    bool has_lto_code;   // code=lto_80
    bool has_lto_option; // -dlto
    bool has_input, has_cuda_source;
    bool is_query; // --version and the like
    bool stops_before_link;
    bool wants_one_ptx, wants_one_cubin; // -ptx or -optix-ir; -cubin
} NvccCall;

typedef enum { ARGUMENT_OTHER, ARGUMENT_ARCH, ARGUMENT_OPTIONS_FILE, ARGUMENT_LTO } ArgumentRole;

// One option with its value, or one input file.
typedef struct {
    ArgumentRole role;
    size_t first, count; // its words
    const char *name;    // the short spelling of an option with a role
    const char *value;
} Argument;

typedef VEC(Argument) Arguments;

Arguments nvcc_args_split(Strings words);
// nvcc takes -dlto beside -gencode only in a call that links and compiles nothing.
bool nvcc_call_keeps_lto_option(const NvccCall *call);
// Options files must have been replaced by their words already.
NvccCall nvcc_args_read(Strings words);

// A word of an options file, of NVCC_APPEND_FLAGS or of a pasted command.
typedef struct {
    size_t start, end;
} Span;

typedef VEC(Span) Spans;

// Splits at blanks outside quotes. `spans` gets each word's place in the text.
Strings nvcc_words(const char *text, Spans *spans);
