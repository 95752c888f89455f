// The GPU code found in one file.
#pragma once

#include "core/model/compat.h"
#include "core/model/target.h"

// What `gpuarch slim` took out of a file. The file carries this, so that a GPU which joins the
// fleet later is not taken for served by what happens to be left.

// One record stands for all containers that kept and lost the same targets.
typedef struct {
    Targets kept;
    Targets dropped;
} SlimRecord;

typedef VEC(SlimRecord) SlimRecords;

// Passes over a record that the list has already.
void slimmed_add(SlimRecords *records, SlimRecord record);
// Whether this GPU would have loaded code that was dropped, and if so, which.
bool slimmed_lost_code(SlimRecords records, Capability gpu, Target *lost);
// What containers that hold these targets held before, as far as the records tell. The rules that
// go by a container's whole set of targets must see that, or slimming would change their verdict.
Targets slimmed_targets_before(SlimRecords records, Targets held);
// The target that the GPU takes from these, whatever its driver. False when none fits.
bool slimmed_first_choice(Targets targets, Capability gpu, Target *chosen);

typedef enum {
    ROLE_LOADED,      // loaded as it is: about one for each source file
    ROLE_LINKED,      // the result of a device link
    ROLE_RELOCATABLE, // the input of one, which the driver can link again
    ROLE_DATA,        // outside the usual sections: the program picks among these at run time
} ContainerRole;

typedef enum {
    KERNEL_EMPTY,  // it returns at once, so a launch succeeds and computes nothing
    KERNEL_TRAPS,  // it always traps, so a launch fails
    KERNEL_ABSENT, // a launch does not find it
} KernelFlaw;

// A kernel that lacks its body in the code for one target, while its container has it for another.
typedef struct {
    const char *name;   // demangled, where the system has a C++ runtime
    const char *source; // the source file, where the binary tells it; else NULL
    KernelFlaw flaw;
    Target target;
    Target working; // a target that has its body
} FlawedKernel;

typedef VEC(FlawedKernel) FlawedKernels;

// A cubin that was compiled from an older virtual architecture, as by arch=compute_80,code=sm_89.
// It has the features and the __CUDA_ARCH__ of that one.
typedef struct {
    Target cubin;
    Capability built_from;
} LoweredCubin;

// All of a file's fat binary containers that have one role and hold the same targets.
typedef struct {
    ContainerRole role;
    Codes codes; // in order; the sizes are summed over the containers
    size_t count;
    bool has_unknown_entries; // with no codes beside them, the containers serve no GPU
    // Of its first few containers, where the binary tells them. They are looked up only when
    // some group cannot load the shape.
    Strings sources;

    // The rest is known only where kernels were examined. The first three are about the code that
    // some group loads.
    FlawedKernels flawed_kernels;
    // Kernels that return or trap at once, and have a body for no other target either. Their
    // `working` is zeroed.
    FlawedKernels bodiless_kernels;
    VEC(LoweredCubin) lowered_cubins;
    // In a loose file, with ROLE_DATA, or on request: a digest of the kernels' names for each
    // container, without repeats. It is the same for all targets of one source.
    VEC(uint64_t) kernel_sets;
} Shape;

typedef VEC(Shape) Shapes;
typedef VEC(unsigned) EntryKinds;

// Unknown also for GPU code alone.
typedef enum { CPU_UNKNOWN, CPU_X86_64, CPU_AARCH64 } HostCpu;

typedef struct {
    const char *path; // for people
    const char *name; // without its folders and archives; optional
    Shapes shapes;    // without containers that hold no kernel and no variable
    Version toolkit;  // the newest that built any of it, where the code tells
    bool is_loose;    // GPU code alone: a fat binary, a cubin or PTX
    // Loose, and so with no runtime that would ask for a driver. A cubin asks for one by its
    // format.
    bool is_bare;
    HostCpu cpu;
    bool is_for_windows;
    uint64_t mapped_size;  // the span of addresses that a program or library takes; else 0
    size_t unread_entries; // of intermediate code that no driver loads, such as LTO IR
    bool lacked_zstd;      // so link stubs could not be told from kernels

    // Entries of kinds that are not understood. They never count as code.
    size_t unknown_entries;
    EntryKinds unknown_kinds;

    // The cubins of a device link that came out without a kernel. The driver loads them even so.
    Targets empty_link_targets;

    SlimRecords slimmed; // empty unless `gpuarch slim` took code out of it

    bool kernels_examined;
    size_t unexamined_entries; // whose kernels were wanted, but which could not be unpacked
} CodeFile;

typedef VEC(CodeFile) CodeFiles;

// The flawed kernels in the code that this group loads, which must be one of those that the file
// was read for.
FlawedKernels code_file_flawed_kernels(const CodeFile *file, const Group *group);
// The same for the bodiless kernels.
FlawedKernels code_file_bodiless_kernels(const CodeFile *file, const Group *group);
// A bodiless kernel that takes no arguments only warms up or times a GPU.
bool kernel_is_meant_to_idle(const FlawedKernel *kernel);
// The oldest virtual architecture that the shape's code for this target is known to be built from.
Capability shape_virtual_architecture(const Shape *shape, Target target);
const char *kernel_flaw_name(KernelFlaw flaw); // "empty", "traps" or "absent"
