#include "probe/devices.h"

#include <strings.h>

typedef enum { ENTRY_INDEX, ENTRY_GPU, ENTRY_MIG } EntryKind;

static EntryKind kind_of(const char *entry) {
    if (text_starts(entry, "GPU-"))
        return ENTRY_GPU;
    return text_starts(entry, "MIG-") ? ENTRY_MIG : ENTRY_INDEX;
}

// Text after the number is ignored: 1gpu2 is 1.
static const Device *find_by_index(Devices all, const char *entry) {
    int wanted;
    entry += *entry == '+';
    if (!text_scan_number(&entry, &wanted))
        return NULL;
    FOR_EACH (device, all)
        if (!device->is_instance && wanted-- == 0)
            return device;
    return NULL;
}

// A Jetson's UUID may lack the "GPU-".
static const Device *find_by_uuid(Devices all, const char *prefix, bool is_instance) {
    const Device *found = NULL;
    prefix += strlen("GPU-");
    FOR_EACH (device, all) {
        const char *uuid =
            device->uuid + (kind_of(device->uuid) == ENTRY_INDEX ? 0 : strlen("GPU-"));
        if (!*prefix || device->is_instance != is_instance ||
            strncasecmp(uuid, prefix, strlen(prefix)) != 0)
            continue;
        if (found)
            return NULL;
        found = device;
    }
    return found;
}

static const Device *find_entry(Devices all, const char *entry) {
    if (text_starts(entry, "MIG-GPU-")) // MIG-GPU-<the card's uuid>/<instance>/<instance>
        return find_by_uuid(all, text_until(entry + strlen("MIG-"), "/"), false);
    return kind_of(entry) == ENTRY_INDEX ? find_by_index(all, entry)
                                         : find_by_uuid(all, entry, kind_of(entry) == ENTRY_MIG);
}

Visibility devices_visible(Devices all, const char *value) {
    Visibility result = {0};
    if (!value) {
        FOR_EACH (device, all)
            if (!device->is_instance)
                VEC_PUSH(result.visible, *device);
        return result;
    }
    Strings entries = text_fields(value, ',');
    EntryKind kind = kind_of(entries.items[0]);
    FOR_EACH (entry, entries) {
        const Device *device = kind_of(*entry) == kind ? find_entry(all, *entry) : NULL;
        if (!device) {
            result.cut_at = *entry;
            break;
        }
        FOR_EACH (earlier, result.visible)
            if (earlier->index == device->index && kind != ENTRY_MIG) // a repeat hides them all
                return (Visibility){.cut_at = *entry};
        VEC_PUSH(result.visible, *device);
    }
    result.by_index = kind == ENTRY_INDEX && result.visible.count;
    return result;
}
