// The cards that one source (NVML, the CUDA runtime or the PCI bus) can see.
#pragma once

#include "core/model/toolkit.h"
#include "core/probe/job.h"

// Free of pointers, since it crosses a pipe from a child process.
typedef struct {
    char name[256];
    char uuid[96];
    char pci[32];
    Capability cc;
    int index;        // the source's own; for a MIG instance, its card's
    int error;        // the code with which the source refused to describe it, or 0
    bool is_instance; // a MIG instance
} Device;

typedef VEC(Device) Devices;

typedef enum {
    PROBE_OK,
    PROBE_NO_LIBRARY,
    PROBE_STUB,
    PROBE_NO_DRIVER,
    PROBE_NO_DEVICE,
    PROBE_MISMATCH,
    PROBE_OLD_DRIVER,
    PROBE_BROKEN, // a missing symbol, an unexpected error, or nonsense
    PROBE_CRASHED,
    PROBE_HUNG,
} ProbeState;

typedef struct {
    ProbeState state;
    char detail[400]; // what went wrong, as a sentence without its subject
    char driver[80];
    Version level; // the newest CUDA that the driver supports
    Version runtime;
    bool has_libcuda;
} ProbeStatus;

typedef struct {
    ProbeStatus status;
    Devices devices;
} DeviceList;

enum { MOST_DEVICES = 1024 };

void device_list_fail(DeviceList *list, ProbeState state, const char *format, ...)
    PRINTF_LIKE(3, 4);
// Has the job done in a child process, which answers with device_list_reply().
DeviceList device_list_ask(Job job, int seconds);
void device_list_reply(const DeviceList *list, Buffer *reply);

// In the order of the PCI bus, and whatever CUDA_VISIBLE_DEVICES says. A card's MIG instances
// follow it.
DeviceList nvml_devices(bool with_instances, int seconds);
// In CUDA's order, and with CUDA_VISIBLE_DEVICES applied.
DeviceList cudart_devices(const Toolkit *toolkit, int seconds);
// Whether the runtime can create a context.
ProbeStatus cudart_start(const Toolkit *toolkit, int seconds);
// Whether the driver's own libcuda can be loaded. The toolkit's stub does not count.
bool driver_library_loads(int seconds);
// Needs no driver. A card that the catalogue lacks has an error.
DeviceList pci_list(void);

typedef struct {
    Devices visible;    // in CUDA's order, if that is the order of `all`
    bool by_index;      // the choice depends on the order
    const char *cut_at; // the entry that ended the list early, or NULL
} Visibility;

// Applies a value of CUDA_VISIBLE_DEVICES as the driver does. NULL means that it is unset.
Visibility devices_visible(Devices all, const char *value);
