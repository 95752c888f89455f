#include "standin.h"

#include "core/probe/cuda_abi.h"

static Card cards[MOST_CARDS], instances[MOST_CARDS];

int nvmlInit_v2(void) {
    return act_out("FAKE_NVML");
}

int nvmlDeviceGetCount_v2(unsigned *count) {
    *count = (unsigned)read_cards(cards);
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, Card **handle) {
    *handle = &cards[index];
    return (int)index == number_setting("FAKE_BAD_GPU", "-1")
               ? number_setting("FAKE_BAD_GPU_ERROR", "15")
               : 0;
}

#ifndef LACKING
int nvmlDeviceGetCudaComputeCapability(const Card *card, int *major, int *minor) {
    *major = is_set_to("FAKE_NVML", "nonsense") ? -7 : card->major;
    *minor = card->minor;
    return 0;
}
#endif

int nvmlDeviceGetName(const Card *card, char *name, unsigned size) {
    snprintf(name, size, "%s", card->name);
    return 0;
}

int nvmlDeviceGetUUID(const Card *card, char *uuid, unsigned size) {
    snprintf(uuid, size, "%s-%02x000000-0000-0000-0000-000000000000", *card->name ? "GPU" : "MIG",
             0xa0 + card->index);
    return 0;
}

int nvmlDeviceGetPciInfo_v3(const Card *card, NvmlPciInfo *pci) {
    pci->bus = 0x1a + (unsigned)card->index;
    return 0;
}

int nvmlDeviceGetMaxMigDeviceCount(const Card *card, unsigned *count) {
    *count = card->major >= 8;
    return 0;
}

int nvmlDeviceGetMigDeviceHandleByIndex(const Card *card, unsigned index, Card **handle) {
    *handle = &instances[card->index];
    (*handle)->index = card->index;
    return (int)index;
}

int nvmlSystemGetDriverVersion(char *version, unsigned size) {
    snprintf(version, size, "%s", setting("FAKE_DRIVER", "580.95.05"));
    return 0;
}

int nvmlSystemGetCudaDriverVersion_v2(int *level) {
    *level = number_setting("FAKE_LEVEL", "13000");
    return 0;
}
