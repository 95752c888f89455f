// Proves a plan with the real compilers, and on the real GPUs.
#pragma once

#include "core/plan/plan.h"
#include "core/probe/gpus/gpus.h"
#include "core/probe/toolkit/nvrtc.h"

enum { NVRTC_SECONDS = 30, USER_KERNEL_SECONDS = 300 };

// NVRTC compiles the probes for the plan's targets and for `also`, and nvcc reads the whole list.
// Where there is no NVRTC, nvcc compiles in its place, here and below. Where clang is the
// compiler, it must also get through the toolkit's headers.
void verify_compile(const Request *request, Plan *plan, Targets also, Diagnostics *diags);
// NVRTC compiles the user's file for each target. `options` are its -I and -D.
void verify_user_kernel(const Request *request, const Plan *plan, const char *path, Strings options,
                        Diagnostics *diags);
// Launches the test kernel on each visible GPU, from the code that the plan says serves it.
void verify_run(const Request *request, Plan *plan, const LocalGpus *gpus, Diagnostics *diags);
