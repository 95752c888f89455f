#include "read/binary/plain_code.h"

#include "os/bytes.h"
#include "read/binary/fatbin/code_facts.h"

#define PTX_TARGET "\n.target sm_"
#define PTX_VERSION ".version "
#define PTX_ENTRY ".entry "

// The line with the version comes just before that with the target.
enum { PTX_HEADER_REACH = 64 };
// Each false start may cost a long read.
enum { MOST_FALSE_CUBINS = 16 };

// Of the first occurrence from this offset on, or the blob's size.
static uint64_t offset_of(Blob blob, uint64_t offset, const char *pattern, size_t pattern_size) {
    const unsigned char *block;
    size_t size;
    while ((block = blob_peek(blob, offset, pattern_size, &size))) {
        const unsigned char *found = bytes_find(block, size, pattern, pattern_size);
        if (found)
            return offset + (uint64_t)(found - block);
        // The next block overlaps this one, since the pattern may straddle the two.
        offset += size - (pattern_size - 1);
    }
    return blob.size;
}

static uint64_t offset_of_text(Blob blob, uint64_t offset, const char *text) {
    return offset_of(blob, offset, text, strlen(text));
}

static bool starts_as_cubin(Blob rest) {
    unsigned char start[ELF_HEADER_SIZE];
    return elf_start_is_cubin(start, blob_read_some(rest, 0, start, sizeof start));
}

// Returns how many bytes the cubin takes, or 0 when it is none.
static uint64_t add_cubin(PlainCodes *codes, Blob rest) {
    ElfFile cubin;
    Damage damage;
    uint64_t size = 0;
    if (elf_open(&cubin, rest, &damage)) {
        CodeFacts facts = cubin_facts(&cubin);
        size = cubin.table_end;
        facts.code.size = size;
        // The program headers come after the section table, and are not needed.
        Blob bytes = rest;
        blob_slice(rest, 0, size, &bytes);
        if (facts.has_kernel && capability_valid(facts.code.target.cc))
            VEC_PUSH(*codes, (PlainCode){facts.code, bytes});
    }
    elf_close(&cubin);
    return size;
}

static void add_cubins(PlainCodes *codes, Blob region) {
    size_t false_starts = 0;
    uint64_t at = offset_of_text(region, 0, ELF_MAGIC);
    while (at < region.size && false_starts < MOST_FALSE_CUBINS) {
        Blob rest;
        blob_slice(region, at, region.size - at, &rest);
        uint64_t size = 0;
        if (starts_as_cubin(rest)) {
            size = add_cubin(codes, rest);
            if (size == 0)
                false_starts++;
        }
        at = offset_of_text(region, at + size_max(size, 1), ELF_MAGIC);
    }
}

static bool read_ptx_header(Blob region, uint64_t target, CodeFacts *facts) {
    char text[2 * PTX_HEADER_REACH + 1];
    size_t before = size_min(target, PTX_HEADER_REACH);
    size_t size = blob_read_some(region, target - before, text, before + PTX_HEADER_REACH);
    text[size] = '\0';
    const char *version =
        bytes_find(text, size_min(size, before), PTX_VERSION, strlen(PTX_VERSION));
    return version && ptx_facts(version, facts);
}

// A piece ends with a NUL, or where the next one starts: Rust puts its texts back to back.
static void add_ptx(PlainCodes *codes, Blob region) {
    uint64_t at = offset_of_text(region, 0, PTX_TARGET);
    while (at < region.size) {
        uint64_t next = offset_of_text(region, at + 1, PTX_TARGET);
        Blob text;
        blob_slice(region, at, next - at, &text);
        text.size = offset_of(text, 0, "", 1);
        CodeFacts facts;
        if (offset_of_text(text, 0, PTX_ENTRY) < text.size && read_ptx_header(region, at, &facts)) {
            facts.code.size = text.size;
            VEC_PUSH(*codes, (PlainCode){facts.code, text});
        }
        at = next;
    }
}

PlainCodes plain_code_in(Blob region) {
    PlainCodes codes = {0};
    add_cubins(&codes, region);
    add_ptx(&codes, region);
    return codes;
}
