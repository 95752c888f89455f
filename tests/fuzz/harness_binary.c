#include "harness_binary.h"

#include "read/binary/host/linkage.h"
#include "read/binary/index.h"
#include "read/binary/kind.h"
#include "read/binary/reading.h"

static Group groups[] = {{"a", .cc = {8, 0}}, {"b", .cc = {9, 0}, .cuda = {12, 4}}};

// Whoever moves entries relies on this: they fill their container, and each code has its entry.
static void check_container(const Container *container, size_t file_size) {
    uint64_t offset = container->bytes.start + CONTAINER_HEADER_SIZE;
    size_t codes = 0;
    for (size_t i = 0; i < container->entry_count; i++) {
        const FatbinEntry *entry = &container->entries[i];
        REQUIRE(entry->offset == offset && entry->first_code == codes);
        offset += entry->header_size + entry->payload_size;
        codes += entry->code_count;
    }
    REQUIRE(offset == container->bytes.start + container->bytes.size && offset <= file_size);
    REQUIRE(codes == container->code_count);

    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        Judgement judgement = compat_judge(container_codes(container), (Version){0}, &groups[i]);
        if (judgement.verdict != VERDICT_FAILS)
            REQUIRE(compat_may_choose(container_codes(container), judgement.chosen, &groups[i]));
    }
}

static void check_index(Blob file, BinaryKind kind) {
    Damage damage = {0};
    Index *index = index_open(file, kind, &damage);
    REQUIRE((index == NULL) == (damage.what != NULL));
    if (!index)
        return;
    const Container *container;
    while ((container = index_next(index, &damage)))
        check_container(container, file.size);
    while ((container = index_next_in_data(index)))
        check_container(container, file.size);
    index_close(index);
}

static void check_reading(Blob file, BinaryKind kind) {
    Reading reading = {.fleet = {groups, COUNT_OF(groups), 0}, .depth = DEPTH_KERNELS};
    bool ok = binary_read(&reading, file, kind);
    REQUIRE(ok == (reading.damage == NULL));
    reading_finish(&reading);

    FOR_EACH (group, reading.fleet) {
        FlawedKernels kernels = code_file_flawed_kernels(&reading.file, group);
        FOR_EACH (kernel, kernels) {
            REQUIRE(kernel->name && compat_target_fits(kernel->target, group->cc));
            REQUIRE(target_compare(kernel->target, kernel->working) != 0);
        }
    }
}

void fuzz_binary(BinaryKind kind, const uint8_t *bytes, size_t size) {
    Blob file = blob_in_memory(bytes, size);
    check_index(file, kind);
    check_reading(file, kind);
    Linkage linkage;
    if (binary_linkage(file, kind, &linkage))
        FOR_EACH (name, linkage.needed)
            REQUIRE(strlen(*name) < size);
    if (binary_is_signed(file, kind))
        REQUIRE(kind == BINARY_PE);
}
