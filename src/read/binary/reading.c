#include "read/binary/reading.h"

#include "base/arena.h"
#include "base/map.h"
#include "core/model/toolkit.h"
#include "read/binary/fatbin/code_facts.h"
#include "read/binary/fatbin/container.h"
#include "read/binary/fatbin/slim_mark.h"
#include "read/binary/fatbin/unpack.h"
#include "read/binary/index.h"
#include "read/binary/kernels/flaws.h"
#include "read/binary/kernels/names.h"
#include "read/binary/plain_code.h"
#include "read/binary/sources.h"

enum { LARGEST_INSPECTED = 16 << 20 };
enum { MOST_SHAPES = 1024 };
enum { MOST_SOURCES = 8, MOST_UNKNOWN_KINDS = 8 };

typedef enum { CONTENT_NONE, CONTENT_SOME, CONTENT_DAMAGED } ContainerContent;

static void note_toolkit(Reading *reading, Version toolkit) {
    reading->file.toolkit = version_newer(reading->file.toolkit, toolkit);
}

// Tells a container that holds kernels from a stub, and learns which toolkit built the file.

// A cubin tells the toolkit, and the smallest is the quickest to look into.
static size_t choose_sample(const Container *container) {
    size_t sample = 0;
    for (size_t i = 1; i < container->code_count; i++) {
        CodeKind kind = container->codes[i].target.kind;
        bool is_better = kind == CODE_CUBIN;
        if (kind == container->codes[sample].target.kind)
            is_better = container->places[i].size < container->places[sample].size;
        if (is_better)
            sample = i;
    }
    return sample;
}

static bool can_look_into(const Container *container, size_t index, Reading *reading) {
    const FatbinEntry *entry = container_entry_of(container, index);
    if (entry->packing == PACKING_OBFUSCATED)
        return false;
    if (entry->unpacked_size > LARGEST_INSPECTED || entry->packed.size > LARGEST_INSPECTED)
        return false;
    if (entry->packing == PACKING_ZSTD && !unpack_has_zstd()) {
        reading->file.lacked_zstd = true;
        return false;
    }
    return true;
}

static bool look_into(const Container *container, size_t index, CodeFacts *facts, Damage *damage) {
    if (code_facts_in_container(container, index, facts))
        return true;
    return damage_at(damage, container_entry_of(container, index)->packed, 0,
                     "the code in a fat binary entry cannot be read");
}

// One target holds nothing. Another may still hold kernels that a guard kept from that one.
static ContainerContent content_of_the_rest(const Container *container, size_t sample,
                                            Reading *reading, Damage *damage) {
    for (size_t i = 0; i < container->code_count; i++) {
        if (i == sample)
            continue;
        if (!can_look_into(container, i, reading))
            return CONTENT_SOME;
        CodeFacts facts;
        if (!look_into(container, i, &facts, damage))
            return CONTENT_DAMAGED;
        if (facts.has_kernel)
            return CONTENT_SOME;
    }
    return CONTENT_NONE;
}

// What cannot be looked into counts as holding kernels.
static ContainerContent container_content(const Container *container, Reading *reading,
                                          Damage *damage) {
    if (container->entry_count == 0)
        return CONTENT_NONE;
    if (container->code_count == 0)
        return CONTENT_SOME;
    size_t sample = choose_sample(container);
    bool is_cubin = container->codes[sample].target.kind == CODE_CUBIN;
    bool may_be_stub =
        container->role != ROLE_DATA && container->places[sample].size <= LARGEST_STUB;
    bool may_tell_toolkit = is_cubin && !reading->saw_cubin;
    if (!(may_be_stub || may_tell_toolkit) || !can_look_into(container, sample, reading))
        return CONTENT_SOME;

    CodeFacts facts;
    if (!look_into(container, sample, &facts, damage))
        return CONTENT_DAMAGED;
    if (is_cubin)
        reading->saw_cubin = true;
    note_toolkit(reading, facts.toolkit);
    if (facts.has_content || !may_be_stub)
        return CONTENT_SOME;
    return content_of_the_rest(container, sample, reading, damage);
}

// Sorts a file's containers by what they hold, since a library has thousands of a few shapes.

static int compare_shape_codes(const void *first, const void *second) {
    const Code *a = first;
    const Code *b = second;
    int order = target_compare(a->target, b->target);
    if (order != 0)
        return order;
    if (a->form != b->form)
        return (int)a->form - (int)b->form;
    if (a->form == FORM_TILE_IR)
        return version_compare(a->tile_ir, b->tile_ir);
    return version_compare(a->ptx, b->ptx);
}

static bool is_same_shape(const Shape *a, const Shape *b) {
    if (a->role != b->role || a->has_unknown_entries != b->has_unknown_entries ||
        a->codes.count != b->codes.count)
        return false;
    for (size_t i = 0; i < a->codes.count; i++)
        if (compare_shape_codes(&a->codes.items[i], &b->codes.items[i]) != 0)
            return false;
    return true;
}

static Shape *add_sorted_shape(Shapes *shapes, const Shape *own) {
    FOR_EACH (shape, *shapes) {
        if (!is_same_shape(shape, own))
            continue;
        shape->count++;
        for (size_t i = 0; i < own->codes.count; i++)
            shape->codes.items[i].size += own->codes.items[i].size;
        return shape;
    }
    if (shapes->count == MOST_SHAPES)
        return NULL;
    Shape added = *own;
    added.count = 1;
    added.codes = (Codes){0};
    FOR_EACH (code, own->codes)
        VEC_PUSH(added.codes, *code);
    VEC_PUSH(*shapes, added);
    return VEC_LAST(*shapes);
}

// Counts a container, which `own` describes, under its shape. Its codes are copied, and are at
// most MOST_CODES. Returns NULL past the limit on different shapes.
static Shape *shapes_add(Shapes *shapes, const Shape *own) {
    Code room[MOST_CODES];
    for (size_t i = 0; i < own->codes.count; i++)
        room[i] = own->codes.items[i];
    Shape sorted = *own;
    sorted.codes.items = room;
    VEC_SORT(sorted.codes, compare_shape_codes);
    return add_sorted_shape(shapes, &sorted);
}

// What is held while the containers of one file are read.
typedef struct {
    SourceFinder sources;
    Unpacker unpacker;
} ContainerTools;

static void note_unknown_kind(CodeFile *file, unsigned kind) {
    file->unknown_entries++;
    FOR_EACH (known, file->unknown_kinds)
        if (*known == kind)
            return;
    if (file->unknown_kinds.count < MOST_UNKNOWN_KINDS)
        VEC_PUSH(file->unknown_kinds, kind);
}

// Returns whether any of them is of an unknown kind.
static bool note_entries_without_code(CodeFile *file, const Container *container) {
    size_t unknown_before = file->unknown_entries;
    for (size_t i = 0; i < container->entry_count; i++) {
        const FatbinEntry *entry = &container->entries[i];
        if (entry->kind == ENTRY_LTO)
            file->unread_entries++;
        else if (entry->code_count == 0)
            note_unknown_kind(file, entry->kind);
    }
    return file->unknown_entries > unknown_before;
}

// A program's PTX was written by the toolkit whose runtime it is linked with.
static void note_dialects(Reading *reading, Codes codes) {
    FOR_EACH (code, codes) {
        if (version_known(code->ptx))
            note_toolkit(reading, release_first_with_ptx(code->ptx));
        note_toolkit(reading, code->tile_ir);
    }
}

static const char *container_source(const Reading *reading, ContainerTools *tools,
                                    const Container *container) {
    const char *source = text_or(sources_find(&tools->sources, container), reading->object_name);
    return source ? name_for_showing(source) : NULL;
}

static bool fails_somewhere(const Shape *shape, Fleet fleet) {
    FOR_EACH (group, fleet)
        if (compat_judge(shape->codes, (Version){0}, group).verdict == VERDICT_FAILS)
            return true;
    return false;
}

static void name_source(Reading *reading, Shape *shape, ContainerTools *tools,
                        const Container *container) {
    if (shape->count > MOST_SOURCES || shape->role == ROLE_DATA ||
        !fails_somewhere(shape, reading->fleet))
        return;
    const char *source = container_source(reading, tools, container);
    if (source)
        strings_add_unique(&shape->sources, source);
}

static void set_sources_from(FlawedKernels kernels, size_t first, const char *source) {
    for (size_t i = first; i < kernels.count; i++)
        kernels.items[i].source = source;
}

static void examine_container_kernels(Reading *reading, Shape *shape, ContainerTools *tools,
                                      const Container *container) {
    size_t flawed_before = shape->flawed_kernels.count;
    size_t bodiless_before = shape->bodiless_kernels.count;
    bool is_picked_at_run_time = reading->file.is_loose || shape->role == ROLE_DATA;
    KernelInquiry inquiry = {
        .fleet = reading->fleet,
        .wants_kernel_set =
            !reading->only_compares && (is_picked_at_run_time || reading->wants_kernel_sets),
        .only_compares = reading->only_compares,
    };
    reading->file.unexamined_entries +=
        container_examine_kernels(container, inquiry, &tools->unpacker, shape);
    if (shape->flawed_kernels.count == flawed_before &&
        shape->bodiless_kernels.count == bodiless_before)
        return;
    const char *source = container_source(reading, tools, container);
    set_sources_from(shape->flawed_kernels, flawed_before, source);
    set_sources_from(shape->bodiless_kernels, bodiless_before, source);
}

static void note_empty_link(Reading *reading, const Container *container) {
    reading->has_empty_link = true;
    Codes codes = container_codes(container);
    FOR_EACH (code, codes)
        targets_add(&reading->file.empty_link_targets, code->target);
}

static bool add_container(Reading *reading, ContainerTools *tools, const Container *container,
                          Damage *damage) {
    slim_mark_read(container, &reading->file.slimmed);
    ContainerContent content = container_content(container, reading, damage);
    if (content == CONTENT_DAMAGED)
        return false;
    if (content == CONTENT_NONE) {
        if (container->role == ROLE_LINKED)
            note_empty_link(reading, container);
        return true;
    }
    Codes codes = container_codes(container);
    if (!reading->file.is_bare)
        note_dialects(reading, codes);
    Shape own = {.role = container->role, .codes = codes};
    own.has_unknown_entries = note_entries_without_code(&reading->file, container);
    Shape *shape = shapes_add(&reading->file.shapes, &own);
    if (!shape)
        return damage_at(damage, container->bytes, 0,
                         "the file holds more different sets of targets than any real one");
    reading->containers++;
    name_source(reading, shape, tools, container);
    if (reading->depth == DEPTH_KERNELS)
        examine_container_kernels(reading, shape, tools, container);
    return true;
}

static void add_offloaded(Reading *reading, ContainerTools *tools, HostRegion region,
                          Damage *damage) {
    if (region.bytes.size == 0)
        return;
    Container *container = heap_resize(NULL, sizeof(Container));
    container->role = region.role;
    uint64_t offset = 0;
    while (offset < region.bytes.size)
        if (!offload_read(container, region.bytes, &offset, damage) ||
            !add_container(reading, tools, container, damage))
            break;
    free(container);
}

// A cubin or a piece of PTX that stands alone is examined as a container with one plain entry.
static void examine_lone_kernels(Reading *reading, Shape *shape, Code code, Blob file) {
    Container *container = heap_resize(NULL, sizeof *container);
    container->entry_count = container->code_count = 1;
    container->entries[0] =
        (FatbinEntry){.packed = file, .unpacked_size = file.size, .code_count = 1};
    container->codes[0] = code;
    container->places[0] = (CodeSpan){.size = file.size};
    Unpacker unpacker = {0};
    KernelInquiry inquiry = {.fleet = reading->fleet, .wants_kernel_set = true};
    reading->file.unexamined_entries +=
        container_examine_kernels(container, inquiry, &unpacker, shape);
    unpacker_release(&unpacker);
    free(container);
}

static void add_plain_code(Reading *reading, const HostLayout *layout) {
    for (size_t i = 0; i < layout->region_count; i++) {
        if (layout->regions[i].role != ROLE_DATA)
            continue;
        PlainCodes pieces = plain_code_in(layout->regions[i].bytes);
        FOR_EACH (piece, pieces) {
            Shape own = {.role = ROLE_DATA, .codes = {&piece->code, 1, 1}};
            Shape *shape = shapes_add(&reading->file.shapes, &own);
            if (shape && !reading->only_compares)
                examine_lone_kernels(reading, shape, piece->code, piece->bytes);
        }
    }
}

// Among ordinary data, what turns out not to be code is no damage.
static void add_code_in_data(Reading *reading, ContainerTools *tools, Index *index) {
    size_t before = reading->containers;
    Damage only_data;
    const Container *container;
    while ((container = index_next_in_data(index)))
        add_container(reading, tools, container, &only_data);
    // The code in those containers would be found once more.
    if (reading->containers == before && reading->depth == DEPTH_KERNELS)
        add_plain_code(reading, index_layout(index));
}

static void add_containers(Reading *reading, ContainerTools *tools, Index *index, Damage *damage) {
    size_t before = reading->containers;
    const Container *container;
    while ((container = index_next(index, damage)))
        if (!add_container(reading, tools, container, damage))
            return;
    if (!damage->what)
        add_offloaded(reading, tools, index_layout(index)->offloading, damage);
    if (damage->what || reading->skips_data)
        return;
    // Reading all of the data takes long, so in published code it is only the last resort.
    if (reading->containers == before || reading->depth == DEPTH_KERNELS)
        add_code_in_data(reading, tools, index);
}

static void read_containers(Reading *reading, Blob file, BinaryKind kind, Damage *damage) {
    Index *index = index_open(file, kind, damage);
    if (!index)
        return;
    const HostLayout *layout = index_layout(index);
    reading->file.cpu = layout->cpu;
    reading->file.is_for_windows = layout->is_for_windows;
    reading->file.mapped_size = layout->mapped_size;
    ContainerTools tools = {.sources = {.file = file, .kind = kind}};
    add_containers(reading, &tools, index, damage);
    unpacker_release(&tools.unpacker);
    sources_release(&tools.sources);
    index_close(index);
}

static void add_lone_code(Reading *reading, const CodeFacts *facts, Blob file) {
    Code code = facts->code;
    code.size = file.size;
    note_toolkit(reading, facts->toolkit);
    if (!facts->has_content)
        return;
    Shape *shape =
        shapes_add(&reading->file.shapes, &(Shape){.role = ROLE_LOADED, .codes = {&code, 1, 1}});
    if (shape && reading->depth == DEPTH_KERNELS)
        examine_lone_kernels(reading, shape, code, file);
}

static void read_cubin_file(Reading *reading, Blob file, Damage *damage) {
    ElfFile cubin;
    if (elf_open(&cubin, file, damage)) {
        CodeFacts facts = cubin_facts(&cubin);
        if (capability_valid(facts.code.target.cc))
            add_lone_code(reading, &facts, file);
        else
            damage_at(damage, file, ELF_FLAGS_FIELD, "the cubin names no architecture");
    }
    elf_close(&cubin);
}

static void read_ptx_file(Reading *reading, Blob file) {
    CodeFacts facts;
    if (code_facts_of_image(file, CODE_PTX, &facts))
        add_lone_code(reading, &facts, file);
    else
        reading->is_of_unknown_kind = true;
}

bool binary_read(Reading *reading, Blob bytes, BinaryKind kind) {
    Damage damage = {0};
    if (kind == BINARY_FATBIN || kind == BINARY_PTX)
        reading->file.is_bare = true;
    reading->file.is_loose = reading->file.is_bare || kind == BINARY_CUBIN;
    if (kind == BINARY_CUBIN)
        read_cubin_file(reading, bytes, &damage);
    else if (kind == BINARY_PTX)
        read_ptx_file(reading, bytes);
    else if (kind == BINARY_LTO_IR)
        reading->file.unread_entries++;
    else
        read_containers(reading, bytes, kind, &damage);
    if (damage.what && !reading->damage)
        reading->damage = damage_text(damage);
    return !damage.what;
}

static void settle_shapes(Reading *reading) {
    bool has_pieces = false;
    bool has_link = false;
    FOR_EACH (shape, reading->file.shapes) {
        if (shape->role == ROLE_RELOCATABLE && shape->codes.count)
            has_pieces = true;
        if (shape->role == ROLE_LINKED)
            has_link = true;
    }
    // Intermediate code alone is only a gap where the driver would have to link it.
    Shapes kept = reading->file.shapes;
    kept.count = 0;
    FOR_EACH (shape, reading->file.shapes)
        if (shape->codes.count || shape->has_unknown_entries ||
            (shape->role == ROLE_RELOCATABLE && has_link))
            VEC_PUSH(kept, *shape);
    // An empty link result is a stub in most programs, but the whole result of linking PTX alone.
    if (has_pieces && !has_link && reading->has_empty_link)
        VEC_PUSH(kept, (Shape){.role = ROLE_LINKED, .count = 1});
    else
        reading->file.empty_link_targets = (Targets){0};
    reading->file.shapes = kept;
}

// The result of a device link names no source, but the piece that a kernel came from may.
static void lend_sources_to_links(Shapes shapes) {
    Map source_by_name = {0};
    FOR_EACH (shape, shapes)
        FOR_EACH (kernel, shape->flawed_kernels)
            if (shape->role == ROLE_RELOCATABLE && kernel->source)
                map_set(&source_by_name, kernel->name, (void *)kernel->source);
    FOR_EACH (shape, shapes)
        FOR_EACH (kernel, shape->flawed_kernels)
            if (shape->role == ROLE_LINKED && map_get(&source_by_name, kernel->name))
                kernel->source = map_get(&source_by_name, kernel->name);
}

void reading_finish(Reading *reading) {
    reading->file.kernels_examined = reading->depth == DEPTH_KERNELS;
    settle_shapes(reading);
    lend_sources_to_links(reading->file.shapes);
}
