// Compiles with a toolkit's NVRTC. Its compiles run side by side only across processes.
#pragma once

#include "core/model/toolkit.h"
#include "os/child.h"

typedef struct {
    const char *library; // a path, or a name for the loader
    Version version;     // the one it must have; unknown to take any
    const char *name;
    const char *source;
    Strings options;
    bool is_probe; // needs no header, so the compiler may skip its own
    Target target;
} NvrtcJob;

typedef enum {
    NVRTC_COMPILED = 'c',
    NVRTC_REJECTED = 'r',
    NVRTC_UNUSABLE = 'u', // missing, of another version, or lacking a symbol
    NVRTC_FAULTY = 'f',   // it crashed, hung or gave nonsense
} NvrtcEnd;

typedef struct {
    NvrtcEnd end;
    const char *text; // the cubin or PTX, the compiler's log, or what is wrong with NVRTC
    size_t size;      // of the cubin or PTX
} NvrtcResult;

// A job for the toolkit's own NVRTC, still without a source or a target.
NvrtcJob nvrtc_job_for(const Toolkit *toolkit);
Child nvrtc_child(const NvrtcJob *compile);
NvrtcResult nvrtc_result(const Child *child);
// Its version, as the text of a result that compiled.
NvrtcResult nvrtc_ask_version(const char *library);
