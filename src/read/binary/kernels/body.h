// What a kernel does. Its first straight run of instructions shows whether it is empty or always
// traps. Failing that, all of them show whether it stores anything.
#pragma once

#include <stdbool.h>

#include "core/model/capability.h"
#include "read/binary/blob.h"

typedef enum {
    BODY_ABSENT,
    BODY_EMPTY,
    BODY_TRAPS,
    BODY_IDLE,     // it stores nothing, though it may compute
    BODY_PRINTS,   // it stores nothing, but may print
    BODY_MAY_TRAP, // it stores nothing, and traps on some path
    BODY_UNCLEAR,  // it does something, but no store was seen: a function that it calls may store
    BODY_WORKS,    // it stores something
    BODY_UNKNOWN,  // its instructions are of an encoding that data/instructions.tsv lacks
} KernelBody;

typedef enum {
    EFFECT_NONE,
    EFFECT_LOCAL,
    EFFECT_PRINT,
    EFFECT_WORK,
    EFFECT_CALL,
    EFFECT_BRANCH,
    EFFECT_EXIT,
    EFFECT_TRAP,
    EFFECT_MAY_TRAP,
} InstructionEffect;

// How a kernel's first straight run of instructions ends.
typedef enum {
    RUN_GOES_ON,
    RUN_EMPTY,
    RUN_TRAPS,
    RUN_CALLS, // it calls something, and then ends
    RUN_OTHER,
} RunEnd;

// Follows that run. A zeroed one is ready for use.
typedef struct {
    bool has_worked;
    bool has_called;
    RunEnd end;
} StraightRun;

// What is among a kernel's instructions, in any order, and among the functions that it calls.
typedef struct {
    bool stores;
    bool prints;
    bool traps;
    bool hides_more; // a call to a function that may store, or instructions that were not read
} KernelTraces;

// By its name in the tables of data/.
InstructionEffect effect_named(const char *name);
// Of a call to the device function of this name: a trap, printing, or a call like any other.
InstructionEffect effect_of_calling(const char *function);

// Takes the next instruction, unless the run has ended.
void run_step(StraightRun *run, InstructionEffect effect);
void traces_add(KernelTraces *traces, InstructionEffect effect);
KernelBody body_of(RunEnd end, KernelTraces traces);

// Reads a kernel's instructions in a cubin, by data/instructions.tsv. The code is in memory.

typedef struct InstructionEncoding InstructionEncoding;

// NULL for a capability whose instructions are not known.
const InstructionEncoding *encoding_of(Capability cc);
// RUN_GOES_ON when the code ends before the run does.
RunEnd machine_code_run(const InstructionEncoding *encoding, Blob code);
// Leaves calls out, since an instruction does not say what it calls.
KernelTraces machine_code_traces(const InstructionEncoding *encoding, Blob code);
// Whether traps stand in for the instructions that do its work, though it may still store.
bool machine_code_has_breakpoints(const InstructionEncoding *encoding, Blob code);
