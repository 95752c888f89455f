// Goes through the containers of a file, with the offset and size of each entry. It holds one
// container at a time, and takes nothing from the arena.
#pragma once

#include "read/binary/fatbin/container.h"
#include "read/binary/host/layout.h"
#include "read/binary/kind.h"

typedef struct Index Index;

// NULL when the file is damaged. A cubin or PTX file has no containers.
// The blobs that come from an index must not be read once it is closed.
Index *index_open(Blob file, BinaryKind kind, Damage *damage);
void index_close(Index *index);
const HostLayout *index_layout(const Index *index);

// The next container in the sections that are meant for them, which is valid until the next call.
// NULL at the end, and at damage.
const Container *index_next(Index *index, Damage *damage);
// The same for the containers among ordinary data, where cuFFT and programs that use the driver
// API keep their code. This reads all of that data. What does not parse is taken for other data.
const Container *index_next_in_data(Index *index);
