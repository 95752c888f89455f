#include "os/digest.h"

#include "base/arena.h"
#include "base/vec.h"
#include "os/library.h"
#include "os/posix/crypto_abi.h"

typedef struct {
    CRYPTO_FUNCTIONS(LIBRARY_FIELD)
} Crypto;

const char DIGEST_PACKAGE[] = "libssl3 (Debian, Ubuntu) or openssl-libs (Fedora, RHEL)";

static Crypto crypto;
static bool is_loaded;

static void load_crypto(void) {
    static const char *const NAMES[] = {"libcrypto.so.3", "libcrypto.so.4", "libcrypto.so.1.1"};
    Crypto *api = &crypto;
    const LibrarySymbol symbols[] = {CRYPTO_FUNCTIONS(LIBRARY_SYMBOL)};
    for (size_t i = 0; i < COUNT_OF(NAMES) && !is_loaded; i++) {
        const char *error = NULL;
        void *library = library_open(NAMES[i], &error);
        is_loaded = library && !library_bind(library, symbols, COUNT_OF(symbols));
    }
}

Digest *digest_start(void) {
    static bool tried;
    arena_load_once(&tried, load_crypto);
    if (!is_loaded)
        return NULL;
    void *context = crypto.EVP_MD_CTX_new();
    if (context && crypto.EVP_DigestInit_ex(context, crypto.EVP_sha256(), NULL))
        return context;
    crypto.EVP_MD_CTX_free(context);
    return NULL;
}

void digest_add(Digest *digest, const void *bytes, size_t size) {
    crypto.EVP_DigestUpdate(digest, bytes, size);
}

void digest_finish(Digest *digest, unsigned char out[DIGEST_SIZE]) {
    crypto.EVP_DigestFinal_ex(digest, out, NULL);
    crypto.EVP_MD_CTX_free(digest);
}
