// Where a host file keeps its fat binary containers. Each host format fills this in.
#pragma once

#include "read/binary/blob.h"
#include "read/binary/code_file.h"

enum { MOST_DEVICE_LINKS = 256 };

// Containers back to back or, with ROLE_DATA, other data among which there may be some.
typedef struct {
    ContainerRole role;
    Blob bytes;
} HostRegion;

typedef struct {
    HostRegion *regions;
    size_t region_count;
    size_t region_capacity;
    uint64_t links[MOST_DEVICE_LINKS]; // the file offsets of the containers that a device link made
    size_t link_count;
    HostRegion offloading; // clang's own section, which holds no containers; mostly empty

    HostCpu cpu;
    bool is_for_windows;
    uint64_t mapped_size;
} HostLayout;

// The runtime registers each container through a wrapper, and a section holds all of those.
enum { WRAPPER_POINTER = 8, WRAPPER_SIZE = 24 };

void layout_add_region(HostLayout *layout, ContainerRole role, Blob bytes);
bool layout_has_link(const HostLayout *layout, uint64_t file_offset);
void layout_release(HostLayout *layout);

// Each adds to a zeroed layout, which must be released even after a failure.
bool layout_of_elf(HostLayout *layout, Blob file, Damage *damage);
bool layout_of_pe(HostLayout *layout, Blob file, Damage *damage);
bool layout_of_coff(HostLayout *layout, Blob file, Damage *damage);
