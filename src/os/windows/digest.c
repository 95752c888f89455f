#include "os/digest.h"

#include "os/windows/win32.h"

#include <bcrypt.h>

const char DIGEST_PACKAGE[] = "Windows' own bcrypt.dll";

Digest *digest_start(void) {
    static BCRYPT_ALG_HANDLE algorithm;
    if (!algorithm &&
        BCryptOpenAlgorithmProvider(&algorithm, BCRYPT_SHA256_ALGORITHM, NULL, 0) != 0)
        return NULL;
    BCRYPT_HASH_HANDLE hash = NULL;
    if (BCryptCreateHash(algorithm, &hash, NULL, 0, NULL, 0, 0) != 0)
        return NULL;
    return hash;
}

void digest_add(Digest *digest, const void *bytes, size_t size) {
    for (size_t done = 0; done < size; done += transfer_size(size - done))
        BCryptHashData(digest, (unsigned char *)bytes + done, transfer_size(size - done), 0);
}

void digest_finish(Digest *digest, unsigned char out[DIGEST_SIZE]) {
    BCryptFinishHash(digest, out, DIGEST_SIZE, 0);
    BCryptDestroyHash(digest);
}
