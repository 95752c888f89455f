#include "standin.h"

#include "core/probe/cuda_abi.h"

static Card cards[MOST_CARDS];

int cudaGetDeviceCount(int *count) {
    *count = is_set_to("FAKE_CUDART", "nonsense") ? -3 : read_visible_cards(cards);
    int error = act_out("FAKE_CUDART");
    return error || *count ? error : ABI_CUDA_NO_DEVICE;
}

#ifndef LACKING
int cudaDeviceGetAttribute(int *value, int attribute, int index) {
    *value = attribute == ABI_CUDA_ATTRIBUTE_MAJOR ? cards[index].major : cards[index].minor;
    return 0;
}
#endif

int cudaDriverGetVersion(int *level) {
    *level = number_setting("FAKE_LEVEL", "13000");
    return 0;
}

int cudaRuntimeGetVersion(int *version) {
    *version = 13000;
    return 0;
}

int cudaDeviceGetPCIBusId(char *id, int size, int index) {
    snprintf(id, (size_t)size, "0000:%02X:00.0", 0x1a + cards[index].index);
    return 0;
}

int cudaGetDeviceProperties(CudaDeviceProperties *properties, int index) {
    memcpy(properties->name, cards[index].name, sizeof cards[index].name);
    properties->uuid[0] = (unsigned char)(0xa0 + cards[index].index);
    return 0;
}
