// What a program or a shared library has to do with CUDA at run time: whether it is a compiler,
// calls one, or opens CUDA's libraries. Its bytes tell this, and it is never loaded or run.
#pragma once

#include "core/model/version.h"
#include "read/binary/host/linkage.h"

typedef enum {
    CUDA_TOOL_NONE,
    CUDA_TOOL_NVRTC,
    CUDA_TOOL_NVJITLINK,
    CUDA_TOOL_PTXAS,
    CUDA_TOOL_NVCC,
} CudaTool;

// A library whose name carries the major version of its toolkit: libcublas.so.12, cublas64_12.dll.
typedef struct {
    const char *name; // "cublas"
    int major;
} VersionedLibrary;

typedef VEC(VersionedLibrary) VersionedLibraries;

typedef struct {
    CudaTool compiler; // that the file is, or has linked in
    Version release;   // of that compiler; unknown where its bytes do not say

    // What the file asks of NVRTC.
    bool takes_ptx;
    bool takes_cubins;

    VersionedLibrary identity; // its name is NULL unless the file is such a library
    VersionedLibraries wanted; // those that it needs, or opens by name
} CudaTies;

// NULL for a file that has no such tie, as nearly all have none.
const CudaTies *cuda_ties_read(Blob file, BinaryKind kind, const char *name, const Linkage *linkage,
                               bool holds_gpu_code);
// "NVRTC", "ptxas"
const char *compiler_title(CudaTool kind);
// The reverse, in any letter case. Any other word gives CUDA_TOOL_NONE.
CudaTool compiler_titled(const char *title);
