#include "probe/cache.h"

#include "os/file.h"

#include <inttypes.h>

// An entry is a line with the checksum of the rest, a heading with the key, and then the value.
enum { CHECKSUM_LINE_SIZE = 17 };

const char *cache_folder(void) {
    const char *chosen = env_get("GPUARCH_CACHE_DIR");
    if (chosen)
        return path_absolute(chosen);
    const char *caches = folder_for_caches();
    if (!caches)
        return NULL;
    return path_join(caches, "gpuarch");
}

static const char *hash_text(const char *text) {
    return text_format("%016" PRIx64, bytes_hash(text, strlen(text)));
}

static const char *heading_of(const char *key) {
    return text_format("gpuarch " GPUARCH_VERSION " %zu\n%s\n", strlen(key), key);
}

const char *cache_get(const char *key) {
    const char *folder = cache_folder();
    if (!folder)
        return NULL;
    const char *heading = heading_of(key);
    const char *entry = file_text(path_join(folder, hash_text(heading)));
    if (!entry || strlen(entry) < CHECKSUM_LINE_SIZE)
        return NULL;
    const char *body = entry + CHECKSUM_LINE_SIZE;
    if (!text_starts(entry, hash_text(body)))
        return NULL;
    return text_after(body, heading);
}

void cache_put(const char *key, const char *value) {
    const char *folder = cache_folder();
    if (!folder || !folder_create(folder))
        return;
    const char *heading = heading_of(key);
    const char *body = text_format("%s%s", heading, value);
    Buffer entry = {0};
    buffer_printf(&entry, "%s\n%s", hash_text(body), body);
    file_replace(path_join(folder, hash_text(heading)), &entry, FILE_DISPOSABLE);
}
