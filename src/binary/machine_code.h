// Reads a kernel's instructions in a cubin, by data/instructions.tsv. The code is in memory.
#pragma once

#include "binary/blob.h"
#include "binary/kernel_body.h"
#include "model/capability.h"

typedef struct Encoding Encoding;

// NULL for a capability whose instructions are not known.
const Encoding *encoding_of(Capability cc);
// RUN_GOES_ON when the code ends before the run does.
RunEnd machine_code_run(const Encoding *encoding, Blob code);
// Leaves calls out, since an instruction does not say what it calls.
Traces machine_code_traces(const Encoding *encoding, Blob code);
