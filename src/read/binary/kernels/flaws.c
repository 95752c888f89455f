#include "read/binary/kernels/flaws.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "base/text.h"

#include "read/binary/fatbin/code_facts.h"
#include "read/binary/kernels/names.h"
#include "read/binary/kernels/table.h"

// The code that the groups load is listed first. The other targets are unpacked only as far as
// they may hold a body that this code lacks, which in a large library is seldom.

enum { LARGEST_EXAMINED = 512 << 20 };
enum { SHORTEST_WORTH_A_LOOK = 128 << 10 }; // a shorter cubin is unpacked in one step anyway
enum { IDLE_NAME, IDLE_PURPOSE, IDLE_COLUMNS };

typedef struct {
    const Container *container;
    Unpacker *unpacker;
    bool is_loaded[MOST_CODES];        // by some group
    bool is_listed[MOST_CODES];        // in the table
    Capability built_from[MOST_CODES]; // the virtual architecture of a listed cubin, if it tells
    bool is_done[MOST_ENTRIES];
    KernelTable table;
    size_t unexamined;
} KernelSurvey;

// A cubin and PTX of one target come from the same text, so neither has what the other lacks.
static bool is_same_compile(const Code *a, const Code *b) {
    return capability_compare(a->target.cc, b->target.cc) == 0 &&
           a->target.variant == b->target.variant;
}

// Returns whether a group loads code that the inquiry is about.
static bool mark_loaded(KernelSurvey *survey, KernelInquiry inquiry) {
    Codes codes = container_codes(survey->container);
    bool is_worth_a_look = false;
    FOR_EACH (group, inquiry.fleet) {
        Judgement judgement = compat_judge(codes, (Version){0}, group);
        if (judgement.verdict == VERDICT_FAILS || judgement.code.form == FORM_TILE_IR)
            continue;
        survey->is_loaded[judgement.chosen] = true;
        FOR_EACH (code, codes)
            if (!inquiry.only_compares || !is_same_compile(code, &judgement.code))
                is_worth_a_look = true;
    }
    return is_worth_a_look;
}

static bool is_code_wanted(const KernelSurvey *survey, size_t index) {
    Codes codes = container_codes(survey->container);
    const Code *code = &codes.items[index];
    if (code->form == FORM_TILE_IR)
        return false;
    if (survey->is_loaded[index] || code->target.kind == CODE_CUBIN)
        return true;
    FOR_EACH (other, codes)
        if (other->target.kind == CODE_CUBIN && is_same_compile(other, code))
            return false;
    return true;
}

static bool list_code_kernels(KernelSurvey *survey, size_t index, const unsigned char *unpacked) {
    Target target = survey->container->codes[index].target;
    CodeSpan place = survey->container->places[index];
    Blob bytes = blob_in_memory(unpacked + place.offset, place.size);
    if (target.kind == CODE_PTX)
        return kernel_table_add_ptx(&survey->table, index, bytes);
    CodeFacts facts;
    if (survey->is_loaded[index] && code_facts_of_image(bytes, CODE_CUBIN, &facts))
        survey->built_from[index] = facts.built_from;
    return kernel_table_add_cubin(&survey->table, index, bytes, target.cc);
}

static bool is_entry_too_large(const FatbinEntry *entry) {
    return entry->unpacked_size > LARGEST_EXAMINED || entry->packed.size > LARGEST_EXAMINED;
}

static bool is_entry_wanted(const KernelSurvey *survey, const FatbinEntry *entry) {
    for (size_t i = 0; i < entry->code_count; i++)
        if (is_code_wanted(survey, entry->first_code + i))
            return true;
    return false;
}

static void list_entry_kernels(KernelSurvey *survey, const FatbinEntry *entry) {
    const unsigned char *unpacked = NULL;
    if (is_entry_wanted(survey, entry) && !is_entry_too_large(entry))
        unpacked = unpack_whole(survey->unpacker, entry);
    for (size_t i = entry->first_code; i < entry->first_code + entry->code_count; i++) {
        if (!is_code_wanted(survey, i))
            continue;
        survey->is_listed[i] = unpacked && list_code_kernels(survey, i, unpacked);
        if (!survey->is_listed[i])
            survey->unexamined++;
    }
}

static bool is_idle_on_purpose(const char *name) {
    Rows rows = embedded_table("data/idle-kernels.tsv", IDLE_COLUMNS);
    FOR_EACH (row, rows)
        if (strstr(name, row->items[IDLE_NAME]))
            return true;
    return false;
}

// False when the kernel has its body in the code at this index, or no group loads that code.
static bool find_flaw(const KernelSurvey *survey, const KernelRow *row, size_t index,
                      KernelFlaw *flaw) {
    if (!survey->is_loaded[index] || !survey->is_listed[index])
        return false;
    KernelBody body = (KernelBody)row->bodies[index];
    if (body == BODY_ABSENT)
        *flaw = KERNEL_ABSENT;
    else if (body == BODY_EMPTY || body == BODY_IDLE || body == BODY_PRINTS)
        *flaw = KERNEL_EMPTY;
    else if (body == BODY_TRAPS || body == BODY_MAY_TRAP)
        *flaw = KERNEL_TRAPS;
    else
        return false;
    return !is_idle_on_purpose(row->name);
}

// Some kernels only print or only check, on every target. So a kernel that does more than return or
// trap at once lacks its body only beside one that surely stores.
static bool has_more_body(KernelBody body, KernelBody flawed) {
    bool is_hollow = flawed == BODY_ABSENT || flawed == BODY_EMPTY;
    switch (body) {
    case BODY_WORKS:
        return true;
    case BODY_UNCLEAR:
    case BODY_PRINTS:
        return is_hollow || flawed == BODY_TRAPS;
    case BODY_MAY_TRAP:
        return is_hollow;
    case BODY_UNKNOWN:
        return flawed == BODY_ABSENT;
    default:
        return false;
    }
}

// The lowest listed target that has what the code at this index lacks, or NULL.
static const Code *find_working(const KernelSurvey *survey, const KernelRow *row, size_t index) {
    const Code *codes = survey->container->codes;
    const Code *working = NULL;
    for (size_t i = 0; i < survey->container->code_count; i++) {
        if (!survey->is_listed[i] || is_same_compile(&codes[i], &codes[index]))
            continue;
        if (!has_more_body((KernelBody)row->bodies[i], (KernelBody)row->bodies[index]))
            continue;
        if (!working || target_compare(codes[i].target, working->target) < 0)
            working = &codes[i];
    }
    return working;
}

// Whether all is known about this kernel, so that no further target can change what is reported.
static bool is_kernel_settled(const KernelSurvey *survey, const char *name) {
    KernelRow row = {name, map_get(&survey->table.bodies_by_name, name)};
    if (!row.bodies)
        return false;
    KernelFlaw flaw;
    for (size_t i = 0; i < survey->container->code_count; i++)
        if (find_flaw(survey, &row, i, &flaw) && !find_working(survey, &row, i))
            return false;
    return true;
}

static const char *unpacked_name_at(const Unpacker *unpacker, size_t offset) {
    return (const char *)unpacker->unpacked.bytes + offset;
}

static bool are_kernels_settled(const KernelSurvey *survey, NameOffsets names) {
    FOR_EACH (name, names)
        if (!is_kernel_settled(survey, unpacked_name_at(survey->unpacker, *name)))
            return false;
    return true;
}

// Unpacks the entry that was begun up to this part.
static bool read_up_to(CubinPart part, CubinStart *start, Unpacker *unpacker) {
    while (!cubin_start_read(start, unpacker->unpacked.bytes, unpacker->size, part))
        if (start->is_unfamiliar || !unpack_step(unpacker))
            return false;
    return true;
}

// Whether the start of a cubin tells all that its whole would. Mostly its names show that there is
// nothing to look for, or its symbols that it has the bodies that are looked for.
static bool settle_by_start(KernelSurvey *survey, const FatbinEntry *entry) {
    if (entry->kind != ENTRY_CUBIN || entry->unpacked_size < SHORTEST_WORTH_A_LOOK ||
        is_entry_too_large(entry))
        return false;
    Unpacker *unpacker = survey->unpacker;
    unpack_begin(unpacker, entry);
    CubinStart start = {0};
    if (!read_up_to(PART_SYMBOL_NAMES, &start, unpacker))
        return false;
    if (are_kernels_settled(survey, start.functions))
        return true;

    if (!read_up_to(PART_REST, &start, unpacker))
        return false;
    FOR_EACH (name, start.long_kernels)
        kernel_table_set(&survey->table, unpacked_name_at(unpacker, *name), entry->first_code,
                         BODY_UNCLEAR);
    survey->is_listed[entry->first_code] = true;
    return are_kernels_settled(survey, start.functions);
}

static void list_loaded(KernelSurvey *survey) {
    const Container *container = survey->container;
    for (size_t i = 0; i < container->code_count; i++) {
        const FatbinEntry *entry = container_entry_of(container, i);
        bool *is_done = &survey->is_done[entry - container->entries];
        if (survey->is_loaded[i] && !*is_done) {
            list_entry_kernels(survey, entry);
            *is_done = true;
        }
    }
}

// The largest entry is the likeliest to have the bodies. NULL when all are done.
static const FatbinEntry *take_largest(KernelSurvey *survey) {
    const Container *container = survey->container;
    const FatbinEntry *largest = NULL;
    for (size_t i = 0; i < container->entry_count; i++) {
        const FatbinEntry *entry = &container->entries[i];
        if (!survey->is_done[i] && (!largest || entry->unpacked_size > largest->unpacked_size))
            largest = entry;
    }
    if (largest)
        survey->is_done[largest - container->entries] = true;
    return largest;
}

static void add_flaws(const KernelSurvey *survey, size_t index, Shape *shape) {
    FOR_EACH (row, survey->table.rows) {
        FlawedKernel kernel = {.target = survey->container->codes[index].target};
        if (!find_flaw(survey, row, index, &kernel.flaw))
            continue;
        const Code *working = find_working(survey, row, index);
        KernelBody body = (KernelBody)row->bodies[index];
        if (!working && body != BODY_EMPTY && body != BODY_TRAPS)
            continue;
        kernel.name = demangle(row->name);
        if (working) {
            kernel.working = working->target;
            VEC_PUSH(shape->flawed_kernels, kernel);
        } else {
            VEC_PUSH(shape->bodiless_kernels, kernel);
        }
    }
}

static void note_virtual_architecture(const KernelSurvey *survey, size_t index, Shape *shape) {
    Target cubin = survey->container->codes[index].target;
    Capability built_from = survey->built_from[index];
    if (!capability_valid(built_from) ||
        capability_compare(built_from, shape_virtual_architecture(shape, cubin)) >= 0)
        return;
    VEC_PUSH(shape->lowered_cubins, (LoweredCubin){cubin, built_from});
}

static void note_kernel_set(const KernelTable *table, Shape *shape) {
    uint64_t digest = 0;
    FOR_EACH (row, table->rows)
        digest += bytes_hash(row->name, strlen(row->name));
    FOR_EACH (known, shape->kernel_sets)
        if (*known == digest)
            return;
    if (table->rows.count)
        VEC_PUSH(shape->kernel_sets, digest);
}

size_t container_examine_kernels(const Container *container, KernelInquiry inquiry,
                                 Unpacker *unpacker, Shape *shape) {
    KernelSurvey survey = {
        .container = container, .unpacker = unpacker, .table.columns = container->code_count};
    if (!mark_loaded(&survey, inquiry) && !inquiry.wants_kernel_set)
        return 0;
    Arena *outer = arena_current();
    Arena *scratch = arena_mark();
    list_loaded(&survey);
    const FatbinEntry *entry;
    while ((entry = take_largest(&survey)))
        if (!settle_by_start(&survey, entry))
            list_entry_kernels(&survey, entry);

    arena_use(outer);
    for (size_t i = 0; i < container->code_count; i++) {
        add_flaws(&survey, i, shape);
        note_virtual_architecture(&survey, i, shape);
    }
    if (inquiry.wants_kernel_set)
        note_kernel_set(&survey.table, shape);
    arena_release(scratch);
    return survey.unexamined;
}
