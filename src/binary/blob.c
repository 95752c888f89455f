#include "binary/blob.h"

#include "base/arena.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

Blob blob_in_memory(const void *bytes, size_t size) {
    return (Blob){-1, bytes, 0, size};
}

bool blob_slice(Blob blob, uint64_t offset, uint64_t size, Blob *slice) {
    if (offset > blob.size || size > blob.size - offset)
        return false;
    *slice = (Blob){blob.fd, blob.memory, blob.start + offset, size};
    return true;
}

bool blob_read(Blob blob, uint64_t offset, void *out, size_t size) {
    if (!blob_slice(blob, offset, size, &blob))
        return false;
    if (blob.fd < 0 && size)
        memcpy(out, blob.memory + blob.start, size);
    for (size_t done = 0; blob.fd >= 0 && done < size;) {
        ssize_t got = pread(blob.fd, (char *)out + done, size - done, (off_t)(blob.start + done));
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

unsigned char *blob_load(Blob blob) {
    unsigned char *bytes = heap_resize(NULL, blob.size + 1);
    bytes[blob.size] = '\0';
    if (blob_read(blob, 0, bytes, blob.size))
        return bytes;
    free(bytes);
    return NULL;
}
