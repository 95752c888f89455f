#include "model/catalogue.h"
#include "os/file.h"
#include "probe/devices.h"
#include "probe/system.h"

#include <stdio.h>

enum { NVIDIA_VENDOR = 0x10de, DISPLAY_CLASS = 0x03, CLASS_SHIFT = 16, HEXADECIMAL = 16 };

static unsigned read_number(const char *device, const char *name) {
    const char *text = text_or(file_text(path_join(device, name)), "");
    return (unsigned)strtoul(text, NULL, HEXADECIMAL);
}

// NVSwitches and the cards' audio functions are NVIDIA's too, so the class matters.
static bool is_nvidia_gpu(const char *device) {
    return read_number(device, "vendor") == NVIDIA_VENDOR &&
           read_number(device, "class") >> CLASS_SHIFT == DISPLAY_CLASS;
}

// They are hexadecimal and of one width, so the order of their bytes is that of the bus.
static int compare_addresses(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

DeviceList pci_list(void) {
    DeviceList list = {0};
    const char *folder = system_path("/sys/bus/pci/devices");
    Strings addresses = {0};
    folder_list(folder, &addresses);
    VEC_SORT(addresses, compare_addresses);
    FOR_EACH (address, addresses) {
        const char *path = path_join(folder, *address);
        if (!is_nvidia_gpu(path))
            continue;
        unsigned id = read_number(path, "device");
        Model model = {text_format("PCI device 10de:%04x", id), {0}};
        Device device = {.index = (int)list.devices.count,
                         .error = !catalogue_find_pci(id, &model)};
        device.cc = model.cc;
        snprintf(device.name, sizeof device.name, "%s", model.name);
        snprintf(device.pci, sizeof device.pci, "%s", *address);
        VEC_PUSH(list.devices, device);
    }
    if (!list.devices.count)
        device_list_fail(&list, PROBE_NO_DEVICE, "has no NVIDIA GPU");
    return list;
}
