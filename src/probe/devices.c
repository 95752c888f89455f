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

void device_list_reply(const DeviceList *list, Buffer *reply) {
    buffer_add_bytes(reply, &list->status, sizeof list->status);
    buffer_add_bytes(reply, list->devices.items, list->devices.count * sizeof(Device));
}

// A driver may fill a text to its last byte.
static Device read_device(const char *bytes) {
    Device device;
    memcpy(&device, bytes, sizeof device);
    device.name[sizeof device.name - 1] = '\0';
    device.uuid[sizeof device.uuid - 1] = '\0';
    device.pci[sizeof device.pci - 1] = '\0';
    return device;
}

static DeviceList read_reply(const Buffer *reply) {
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
        return read_reply(&child.output);
    ProbeState state = PROBE_CRASHED;
    if (child.end == CHILD_HUNG)
        state = PROBE_HUNG;
    DeviceList list = {0};
    device_list_fail(&list, state, "%s", child_failure(&child));
    return list;
}
