#include "probe/devices.h"

#include <stdio.h>

void device_list_fail(DeviceList *list, ProbeState state, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    list->status.state = state;
    list->devices.count = 0;
    vsnprintf(list->status.detail, sizeof list->status.detail, format, arguments);
    va_end(arguments);
}

typedef struct {
    void (*fill)(const void *argument, DeviceList *list);
    const void *argument;
} Job;

static void fill_and_reply(const void *argument, Buffer *reply) {
    const Job *job = argument;
    DeviceList list = {0};
    job->fill(job->argument, &list);
    buffer_add_bytes(reply, &list.status, sizeof list.status);
    buffer_add_bytes(reply, list.devices.items, list.devices.count * sizeof(Device));
}

DeviceList device_list_probe(void (*fill)(const void *argument, DeviceList *list),
                             const void *argument, int seconds) {
    Child child = {.function = fill_and_reply, .argument = &(Job){fill, argument}};
    DeviceList list = {0};
    children_run(&child, 1, seconds);
    if (!child_succeeded(&child) || child.output.size < sizeof list.status) {
        device_list_fail(&list, child.end == CHILD_HUNG ? PROBE_HUNG : PROBE_CRASHED, "%s",
                         child_failure(&child));
        return list;
    }
    memcpy(&list.status, child.output.data, sizeof list.status);
    list.status.driver[sizeof list.status.driver - 1] = '\0';
    for (size_t at = sizeof list.status; at + sizeof(Device) <= child.output.size;
         at += sizeof(Device)) {
        Device device;
        memcpy(&device, child.output.data + at, sizeof device);
        device.name[sizeof device.name - 1] = device.uuid[sizeof device.uuid - 1] =
            device.pci[sizeof device.pci - 1] = '\0';
        if (!device.error && !capability_valid(device.cc)) {
            device_list_fail(&list, PROBE_BROKEN, "gave nonsense: capability %d.%d for GPU %d",
                             device.cc.major, device.cc.minor, device.index);
            break;
        }
        VEC_PUSH(list.devices, device);
    }
    return list;
}
