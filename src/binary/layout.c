#include "binary/layout.h"

#include "base/arena.h"

enum { WRAPPER_MAGIC = 0x466243b1, WRAPPER_VERSION = 4, VERSION_DEVICE_LINKED = 2 };
enum { FIRST_CAPACITY = 16 };

bool wrapper_is_of_a_link(const unsigned char *wrapper) {
    return read_u32(wrapper) == WRAPPER_MAGIC &&
           read_u32(wrapper + WRAPPER_VERSION) == VERSION_DEVICE_LINKED;
}

void layout_add_region(Layout *layout, ContainerRole role, Blob bytes) {
    if (layout->region_count == layout->region_capacity) {
        layout->region_capacity = layout->region_capacity * 2 + FIRST_CAPACITY;
        layout->regions = heap_resize(layout->regions, layout->region_capacity * sizeof(Region));
    }
    layout->regions[layout->region_count++] = (Region){role, bytes};
}

void layout_add_link(Layout *layout, uint64_t file_offset) {
    if (layout->link_count < MOST_LINKS)
        layout->links[layout->link_count++] = file_offset;
}

bool layout_has_link(const Layout *layout, uint64_t file_offset) {
    for (size_t i = 0; i < layout->link_count; i++)
        if (layout->links[i] == file_offset)
            return true;
    return false;
}

void layout_release(Layout *layout) {
    free(layout->regions);
}
