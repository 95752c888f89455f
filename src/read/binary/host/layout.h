// Where a host file keeps its fat binary containers. Each host format fills this in.
#pragma once

#include "read/binary/blob.h"
#include "read/binary/code_file.h"

enum { MOST_LINKS = 256 };

// Containers back to back or, with ROLE_DATA, other data among which there may be some.
typedef struct {
    ContainerRole role;
    Blob bytes;
} Region;

typedef struct {
    Region *regions;
    size_t region_count;
    size_t region_capacity;
    uint64_t links[MOST_LINKS]; // the file offsets of the containers that a device link made
    size_t link_count;
    Region offloading; // clang's own section, which holds no containers; mostly empty

    HostCpu cpu;
    bool is_for_windows;
    uint64_t mapped_size;
} Layout;

// The runtime registers each container through a wrapper, and a section holds all of those.
enum { WRAPPER_POINTER = 8, WRAPPER_SIZE = 24 };

void layout_add_region(Layout *layout, ContainerRole role, Blob bytes);
bool layout_has_link(const Layout *layout, uint64_t file_offset);
void layout_release(Layout *layout);

// Each adds to a zeroed layout, which must be released even after a failure.
bool layout_of_elf(Layout *layout, Blob file, Damage *damage);
bool layout_of_pe(Layout *layout, Blob file, Damage *damage);
bool layout_of_coff(Layout *layout, Blob file, Damage *damage);
