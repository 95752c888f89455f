// SHA-256, by the system's own library: OpenSSL's libcrypto, and bcrypt.dll on Windows.
#pragma once

#include <stddef.h>

enum { DIGEST_SIZE = 32 };

typedef struct Digest Digest;

// What to install where the library is missing.
extern const char DIGEST_PACKAGE[];

// NULL when the library is missing.
Digest *digest_start(void);
void digest_add(Digest *digest, const void *bytes, size_t size);
// Also frees it.
void digest_finish(Digest *digest, unsigned char out[DIGEST_SIZE]);
