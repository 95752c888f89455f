// Reads an nvcc command line for the code that it asks for.
#pragma once

#include "core/model/target.h"

typedef enum {
    OUTPUT_LINKED, // a program, a library or a device link
    OUTPUT_UNLINKED,
    OUTPUT_ONE_PTX,
    OUTPUT_ONE_CUBIN,
    OUTPUT_ONE_LTO,
} NvccOutput;

// One piece of code that a call asks for.
typedef struct {
    Target target; // LTO code counts as the cubin that the device link will make of it
    Target from;   // the virtual architecture, which decides the features that the source may use
    bool is_lto;
} NvccCode;

typedef VEC(NvccCode) NvccCodes;

typedef struct {
    NvccCodes codes;
    Targets targets;    // of those codes
    Strings symbolic;   // native, all, all-major
    Strings unreadable; // values that nvcc refuses
    NvccOutput output;
    bool has_cubin_code; // code=sm_80
    bool has_lto_code;   // code=lto_80
    bool has_lto_option; // -dlto
    bool has_input;
    bool has_cuda_source;
    bool has_cubin_input;
    bool is_query; // --version and the like
} NvccCall;

typedef enum { ARGUMENT_OTHER, ARGUMENT_ARCH, ARGUMENT_OPTIONS_FILE, ARGUMENT_LTO } ArgumentRole;

// One option with its value, or one input file.
typedef struct {
    ArgumentRole role;
    size_t first;     // the index of its first word
    size_t count;     // how many words it has
    const char *name; // the short spelling of an option with a role
    const char *value;
} Argument;

typedef VEC(Argument) Arguments;

Arguments nvcc_args_split(Strings words);
// Options files must have been replaced by their words already.
NvccCall nvcc_args_read(Strings words);

// The place of a word in an options file, in NVCC_APPEND_FLAGS or in a pasted command.
typedef struct {
    size_t start;
    size_t end;
} Span;

typedef VEC(Span) Spans;

// Splits at blanks outside quotes. `spans` is optional, and gets each word's place in the text.
Strings nvcc_words(const char *text, Spans *spans);
