// The parts of libcrypto that are called, which are the same in OpenSSL 1.1 and 3.
#pragma once

#include <stddef.h>

// clang-format off
#define CRYPTO_FUNCTIONS(X) \
    X(true, void *, EVP_MD_CTX_new, (void)) \
    X(true, void, EVP_MD_CTX_free, (void *)) \
    X(true, const void *, EVP_sha256, (void)) \
    X(true, int, EVP_DigestInit_ex, (void *, const void *, void *)) \
    X(true, int, EVP_DigestUpdate, (void *, const void *, size_t)) \
    X(true, int, EVP_DigestFinal_ex, (void *, unsigned char *, unsigned *))
// clang-format on
