// Answers kept between runs. Whatever goes wrong here costs only time.
#pragma once

// $GPUARCH_CACHE_DIR, or gpuarch in the user's cache folder; NULL when there is no home.
const char *cache_folder(void);
// The key holds everything that the answer depends on. NULL unless a whole entry has that very key.
const char *cache_get(const char *key);
void cache_put(const char *key, const char *value);
