// Reads CUDA_VISIBLE_DEVICES as the driver does.
#include "probe/devices.h"

#define GPU_PREFIX "GPU-"
#define MIG_PREFIX "MIG-"

typedef enum { ENTRY_INDEX, ENTRY_GPU, ENTRY_MIG } EntryKind;

static EntryKind kind_of(const char *entry) {
    if (text_starts(entry, GPU_PREFIX))
        return ENTRY_GPU;
    if (text_starts(entry, MIG_PREFIX))
        return ENTRY_MIG;
    return ENTRY_INDEX;
}

static Devices cards_of(Devices all) {
    Devices cards = {0};
    FOR_EACH (device, all)
        if (!device->is_instance)
            VEC_PUSH(cards, *device);
    return cards;
}

// Text after the number is ignored: 1gpu2 is 1.
static const Device *find_by_index(Devices all, const char *entry) {
    Devices cards = cards_of(all);
    int wanted = 0;
    if (*entry == '+')
        entry++;
    if (!text_scan_number(&entry, &wanted) || (size_t)wanted >= cards.count)
        return NULL;
    return &cards.items[wanted];
}

// A Jetson's UUID may lack the prefix.
static const char *without_prefix(const char *uuid) {
    return text_or(text_after(uuid, GPU_PREFIX), text_or(text_after(uuid, MIG_PREFIX), uuid));
}

// The entry may be the start of a UUID, so long as only one device starts that way.
static const Device *find_by_uuid(Devices all, const char *entry) {
    bool wants_instance = kind_of(entry) == ENTRY_MIG;
    const char *start = without_prefix(entry);
    if (!*start)
        return NULL;
    const Device *found = NULL;
    FOR_EACH (device, all) {
        if (device->is_instance != wants_instance)
            continue;
        if (!text_starts_nocase(without_prefix(device->uuid), start))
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
    if (kind_of(entry) == ENTRY_INDEX)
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
        return (Visibility){.visible = cards_of(all)};
    Visibility result = {0};
    Strings entries = text_fields(value, ',');
    EntryKind kind = kind_of(entries.items[0]);
    FOR_EACH (entry, entries) {
        const Device *device = NULL;
        if (kind_of(*entry) == kind)
            device = find_entry(all, *entry);
        if (!device) {
            result.cut_at = *entry;
            break;
        }
        // Naming a card twice hides them all.
        if (kind != ENTRY_MIG && holds_card(result.visible, device))
            return (Visibility){.cut_at = *entry};
        VEC_PUSH(result.visible, *device);
    }
    result.by_index = kind == ENTRY_INDEX && result.visible.count > 0;
    return result;
}
