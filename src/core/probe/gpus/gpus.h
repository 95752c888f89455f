// The GPUs that a CUDA program started here would see.
#pragma once

#include "base/diag.h"
#include "core/model/fleet.h"
#include "core/probe/gpus/devices.h"

typedef enum {
    LOOK_TO_COMPARE, // only to reconcile: brief, and without the PCI bus
    LOOK_TO_PLAN,
    LOOK_AT_HARDWARE, // every card, whatever CUDA_VISIBLE_DEVICES says
} LookPurpose;

enum { DRIVER_SECONDS = 20, COMPARE_SECONDS = 5 };

typedef struct LocalGpus {
    Devices all;
    Devices visible;
    Driver driver;
    Version level;
    const char *source; // "NVML", "the CUDA runtime" or "the PCI bus"
    Strings failures;   // why each source that was tried gave nothing
    ProbeState worst;   // the most telling of those failures
    bool has_libcuda;   // the driver's own library loads; only asked where NVML does not
    bool from_pci;      // the cards are known from the PCI bus alone
} LocalGpus;

// Notes and warnings about what was found go to `diags`; that nothing was found does not.
LocalGpus gpus_find(const Toolkit *toolkit, LookPurpose purpose, Diagnostics *diags);
// One group for each model among the visible ones.
Fleet gpus_fleet(const LocalGpus *gpus);
// What to do about the worst failure; NULL when the machine simply has no GPU.
const char *gpus_failure_fix(const LocalGpus *gpus);
// The error for a command that needs a visible GPU and has none.
void gpus_report_none(const LocalGpus *gpus, const char *message, const char *fix,
                      Diagnostics *diags);
