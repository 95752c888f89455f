// The cards that one source (NVML, the CUDA runtime or the PCI bus) can see.
#pragma once

#include "model/toolkit.h"
#include "os/child.h"

// Free of pointers, since it crosses a pipe from a child process.
typedef struct {
    char name[256], uuid[96], pci[32];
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
    Version level, runtime;
    bool has_libcuda;
} ProbeStatus;

typedef struct {
    ProbeStatus status;
    Devices devices;
} DeviceList;

enum { MOST_DEVICES = 1024 };

void device_list_fail(DeviceList *list, ProbeState state, const char *format, ...)
    PRINTF_LIKE(3, 4);
// Runs `fill` in a child process, and brings its list back.
DeviceList device_list_probe(void (*fill)(const void *argument, DeviceList *list),
                             const void *argument, int seconds);

// In the order of the PCI bus, and whatever CUDA_VISIBLE_DEVICES says.
DeviceList nvml_list(bool with_instances, int seconds);
// In CUDA's order, and with CUDA_VISIBLE_DEVICES applied. `start` also creates a context.
DeviceList cudart_list(const Toolkit *toolkit, bool start, int seconds);
// Needs no driver. A card that the catalogue lacks has an error.
DeviceList pci_list(void);

typedef struct {
    Devices visible;    // in CUDA's order, if that is the order of `all`
    bool by_index;      // the choice depends on the order
    const char *cut_at; // the entry that ended the list early, or NULL
} Visibility;

// Applies a value of CUDA_VISIBLE_DEVICES as the driver does. NULL means that it is unset.
Visibility devices_visible(Devices all, const char *value);
