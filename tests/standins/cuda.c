// A launch reports the number that the stand-in NVRTC wrote into the image, or FAKE_RAN.
#include "standin.h"

#include "core/probe/cuda_abi.h"

static Card cards[MOST_CARDS];
static int architecture;

int cuInit(void) {
    return act_out("FAKE_CUDA");
}

int cuDeviceGetCount(int *count) {
    *count = read_visible_cards(cards);
    return 0;
}

int cuDeviceGet(int *device, int index) {
    *device = index;
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    *value = attribute == ABI_CUDA_ATTRIBUTE_MAJOR ? cards[device].major : cards[device].minor;
    return 0;
}

int cuModuleLoadData(void **module, const char *image) {
    *module = NULL;
    architecture = 10 * (int)strtol(strrchr(image, '_') + 1, NULL, 10);
    return number_setting("FAKE_LOAD_ERROR", "0");
}

int cuMemcpyDtoH_v2(int *result) {
    *result = getenv("FAKE_RAN") ? number_setting("FAKE_RAN", "0") : architecture;
    return 0;
}

int cuDevicePrimaryCtxRetain(void) {
    return 0;
}
int cuCtxSetCurrent(void) {
    return 0;
}
int cuModuleGetFunction(void) {
    return 0;
}
int cuMemAlloc_v2(void) {
    return 0;
}

#ifndef LACKING
int cuLaunchKernel(void) {
    return 0;
}
#endif
