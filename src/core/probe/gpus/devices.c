#include "core/probe/gpus/devices.h"

#include <stdio.h>

#include "core/names/catalogue.h"
#include "core/probe/system.h"
#include "os/file.h"

enum { NVIDIA_VENDOR = 0x10de, DISPLAY_CLASS = 0x03, CLASS_SHIFT = 16, DEVICE_NUMBER_BASE = 16 };
#define GPU_PREFIX "GPU-"
#define MIG_PREFIX "MIG-"

void device_list_fail(DeviceList *list, ProbeState state, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    list->status.state = state;
    list->devices.count = 0;
    vsnprintf(list->status.detail, sizeof list->status.detail, format, arguments);
    va_end(arguments);
}

void device_list_reply(const DeviceList *list, Buffer *reply) {
    buffer_add_bytes(reply, &list->status, sizeof list->status);
    buffer_add_bytes(reply, list->devices.items, list->devices.count * sizeof(Device));
}

// A driver may leave out the NUL of a text that fills its array.
static Device read_device(const char *bytes) {
    Device device;
    memcpy(&device, bytes, sizeof device);
    device.name[sizeof device.name - 1] = '\0';
    device.uuid[sizeof device.uuid - 1] = '\0';
    device.pci[sizeof device.pci - 1] = '\0';
    return device;
}

static DeviceList read_device_reply(const Buffer *reply) {
    DeviceList list = {0};
    memcpy(&list.status, reply->data, sizeof list.status);
    list.status.driver[sizeof list.status.driver - 1] = '\0';
    for (size_t at = sizeof list.status; at + sizeof(Device) <= reply->size; at += sizeof(Device)) {
        Device device = read_device(reply->data + at);
        if (!device.error && !capability_valid(device.cc)) {
            device_list_fail(&list, PROBE_BROKEN, "gave nonsense: capability %d.%d for GPU %d",
                             device.cc.major, device.cc.minor, device.index);
            break;
        }
        VEC_PUSH(list.devices, device);
    }
    return list;
}

DeviceList device_list_ask(Job job, int seconds) {
    Child child = job_child(job);
    children_run(&child, 1, seconds);
    if (child_succeeded(&child) && child.output.size >= sizeof(ProbeStatus))
        return read_device_reply(&child.output);
    ProbeState state = child.end == CHILD_HUNG ? PROBE_HUNG : PROBE_CRASHED;
    DeviceList list = {0};
    device_list_fail(&list, state, "%s", child_failure(&child));
    return list;
}

static unsigned read_device_number(const char *device, const char *name) {
    const char *text = text_or(file_text(path_join(device, name)), "");
    return (unsigned)strtoul(text, NULL, DEVICE_NUMBER_BASE);
}

// NVSwitches and the cards' audio functions are NVIDIA's too, so the class matters.
static bool is_nvidia_gpu(const char *device) {
    return read_device_number(device, "vendor") == NVIDIA_VENDOR &&
           read_device_number(device, "class") >> CLASS_SHIFT == DISPLAY_CLASS;
}

// PCI addresses are hexadecimal and of equal width, so comparing their bytes gives the bus's order.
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
        unsigned id = read_device_number(path, "device");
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

// Reads CUDA_VISIBLE_DEVICES as the driver does.

typedef enum { ENTRY_INDEX, ENTRY_GPU, ENTRY_MIG } EntryKind;

static EntryKind kind_of_device_word(const char *entry) {
    if (text_starts(entry, GPU_PREFIX))
        return ENTRY_GPU;
    if (text_starts(entry, MIG_PREFIX))
        return ENTRY_MIG;
    return ENTRY_INDEX;
}

static Devices cards_of_devices(Devices all) {
    Devices cards = {0};
    FOR_EACH (device, all)
        if (!device->is_instance)
            VEC_PUSH(cards, *device);
    return cards;
}

// Text after the number is ignored: 1gpu2 is 1.
static const Device *find_by_index(Devices all, const char *entry) {
    Devices cards = cards_of_devices(all);
    int wanted = 0;
    if (*entry == '+')
        entry++;
    if (!text_scan_number(&entry, &wanted) || (size_t)wanted >= cards.count)
        return NULL;
    return &cards.items[wanted];
}

// A Jetson's UUID may lack the prefix.
static const char *without_uuid_prefix(const char *uuid) {
    return text_or(text_after(uuid, GPU_PREFIX), text_or(text_after(uuid, MIG_PREFIX), uuid));
}

// The entry may be the start of a UUID, so long as only one device starts that way.
static const Device *find_by_uuid(Devices all, const char *entry) {
    bool wants_instance = kind_of_device_word(entry) == ENTRY_MIG;
    const char *start = without_uuid_prefix(entry);
    if (!*start)
        return NULL;
    const Device *found = NULL;
    FOR_EACH (device, all) {
        if (device->is_instance != wants_instance)
            continue;
        if (!text_starts_nocase(without_uuid_prefix(device->uuid), start))
            continue;
        if (found)
            return NULL;
        found = device;
    }
    return found;
}

static const Device *find_entry(Devices all, const char *entry) {
    // The older spelling of an instance names its card: MIG-GPU-<uuid>/<instance>/<instance>.
    if (text_starts(entry, MIG_PREFIX GPU_PREFIX))
        return find_by_uuid(all, text_until(text_after(entry, MIG_PREFIX), "/"));
    if (kind_of_device_word(entry) == ENTRY_INDEX)
        return find_by_index(all, entry);
    return find_by_uuid(all, entry);
}

static bool holds_card(Devices devices, const Device *card) {
    FOR_EACH (device, devices)
        if (device->index == card->index)
            return true;
    return false;
}

Visibility devices_visible(Devices all, const char *value) {
    if (!value)
        return (Visibility){.visible = cards_of_devices(all)};
    Visibility result = {0};
    Strings entries = text_fields(value, ',');
    EntryKind kind = kind_of_device_word(entries.items[0]);
    FOR_EACH (entry, entries) {
        const Device *device = NULL;
        if (kind_of_device_word(*entry) == kind)
            device = find_entry(all, *entry);
        if (!device) {
            result.cut_at = *entry;
            break;
        }
        // If the variable names a card twice, the driver shows no card at all.
        if (kind != ENTRY_MIG && holds_card(result.visible, device))
            return (Visibility){.cut_at = *entry};
        VEC_PUSH(result.visible, *device);
    }
    result.by_index = kind == ENTRY_INDEX && result.visible.count > 0;
    return result;
}
