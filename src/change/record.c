#include "change/record.h"

#include "base/arena.h"
#include "os/digest.h"
#include "os/file.h"
#include "os/folder.h"

#include "core/probe/python_sites.h"
#include "read/archive/contents.h"
#include "read/packages/wheel_record.h"

#include <inttypes.h>

enum { DIGEST_BLOCK_SIZE = 256 << 10, BITS_IN_A_DIGIT = 6, DIGIT_MASK = 63 };

// Base64 for URLs, without padding.
static const char *spell_digest(const unsigned char *digest) {
    static const char ALPHABET[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    Buffer text = {0};
    buffer_add(&text, "sha256=");
    unsigned pending = 0;
    int bits = 0;
    for (size_t i = 0; i < DIGEST_SIZE; i++) {
        pending = pending << 8 | digest[i];
        for (bits += 8; bits >= BITS_IN_A_DIGIT; bits -= BITS_IN_A_DIGIT)
            buffer_add_char(&text, ALPHABET[(pending >> (bits - BITS_IN_A_DIGIT)) & DIGIT_MASK]);
    }
    buffer_add_char(&text, ALPHABET[(pending << (BITS_IN_A_DIGIT - bits)) & DIGIT_MASK]);
    return buffer_text(&text);
}

// Reading a hole would fill the system's cache with zeros, which costs more than hashing them.
static bool add_to_digest(Digest *digest, Blob contents) {
    unsigned char *block = heap_resize(NULL, DIGEST_BLOCK_SIZE);
    uint64_t offset = 0;
    size_t size = 0;
    do {
        size = size_at_most(blob_hole_at(contents, offset), DIGEST_BLOCK_SIZE);
        if (size > 0)
            memset(block, 0, size);
        else
            size = blob_read_some(contents, offset, block, DIGEST_BLOCK_SIZE);
        digest_add(digest, block, size);
        offset += size;
    } while (size > 0);
    free(block);
    return offset == contents.size;
}

const char *record_fields_of(Blob contents, const char **trouble) {
    Digest *digest = digest_start();
    if (!digest) {
        *trouble = text_format("its package's RECORD needs SHA-256; install %s", DIGEST_PACKAGE);
        return NULL;
    }
    bool is_whole = add_to_digest(digest, contents);
    unsigned char sum[DIGEST_SIZE];
    digest_finish(digest, sum);
    if (is_whole)
        return text_format("%s,%" PRIu64, spell_digest(sum), contents.size);
    *trouble = text_format("cannot read the new file back: %s", os_error_text());
    return NULL;
}

const char *record_fields_in(const char *text, const char *name) {
    RecordRow row;
    if (!wheel_record_find(text, name, &row))
        return NULL;
    return text_slice(row.fields, row.fields_size);
}

const char *record_with_fields(const char *text, const char *name, const char *fields) {
    RecordRow row;
    if (!wheel_record_find(text, name, &row))
        return NULL;
    return text_format("%.*s%s%s", (int)(row.fields - text), text, fields,
                       row.fields + row.fields_size);
}

static void search_site_packages(const char *folder, const char *name, RecordListings *listings) {
    Strings entries = {0};
    folder_list(folder, &entries);
    FOR_EACH (entry, entries) {
        if (!text_ends(*entry, ".dist-info"))
            continue;
        const char *path = path_join(path_join(folder, *entry), "RECORD");
        Arena *scratch = arena_mark();
        const char *text = file_text(path);
        bool lists_it = text && wheel_record_find(text, name, &(RecordRow){0});
        arena_release(scratch);
        if (lists_it)
            VEC_PUSH(*listings, (RecordListing){.record = path, .name = name});
    }
}

// The way from one folder to a file, where both are given from the same folder above them.
static const char *path_between(const char *folder, const char *file) {
    Strings from = text_words(folder, "/");
    size_t shared = 0;
    while (shared < from.count && text_starts(file, text_format("%s/", from.items[shared])))
        file += strlen(from.items[shared++]) + strlen("/");
    for (size_t i = shared; i < from.count; i++)
        file = path_join("..", file);
    return file;
}

// A package may also put files into the bin and lib folders of its environment.
static void search_prefix(const char *prefix, const char *name, RecordListings *listings) {
    Strings sites = python_sites_under(prefix);
    FOR_EACH (site, sites) {
        const char *listed = path_between(*site + strlen(prefix), name);
        if (text_starts(listed, "../"))
            search_site_packages(*site, listed, listings);
    }
}

// A package may bundle another with its RECORD. That one must stay as the outer RECORD lists it.
void record_find_listings(const char *real_path, RecordListings *listings) {
    RecordListings outermost = {0};
    const char *name = path_name(real_path);
    const char *folder = path_parent(real_path);
    while (true) {
        RecordListings here = {0};
        search_site_packages(folder, name, &here);
        search_prefix(folder, name, &here);
        if (here.count > 0)
            outermost = here;
        if (text_equal(path_parent(folder), folder))
            break;
        name = path_join(path_name(folder), name);
        folder = path_parent(folder);
    }
    FOR_EACH (listing, outermost) {
        listing->file = real_path;
        VEC_PUSH(*listings, *listing);
    }
}
