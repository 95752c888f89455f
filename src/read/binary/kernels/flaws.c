#include "read/binary/kernels/flaws.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "base/text.h"
#include "os/library.h"
#include "read/binary/fatbin/code_facts.h"
#include "read/binary/kernels/table.h"

typedef char *(*Demangler)(const char *name, char *buffer, size_t *size, int *status);

static Demangler find_demangler(void) {
    static Demangler demangler;
    static bool tried;
    if (tried)
        return demangler;
    tried = true;
    const char *error;
    void *library = library_open("libstdc++.so.6", &error);
    const LibrarySymbol symbol = {"__cxa_demangle", &demangler, true};
    if (library)
        library_bind(library, &symbol, 1);
    return demangler;
}

// Under -rdc, nvcc makes the name of a static kernel unique: "__nv_static_27__ID__Z1kPi", where
// the number is the length of what stands between it and the name.
static const char *without_prefix(const char *name) {
    const char *rest = text_after(name, "__nv_static_");
    int length;
    if (!rest || !text_scan_number(&rest, &length))
        return name;
    size_t skipped = (size_t)length + strlen("__");
    if (strlen(rest) <= skipped)
        return name;
    return rest + skipped;
}

const char *demangle(const char *name) {
    name = without_prefix(name);
    // The runtime would take a plain name such as "f" for a type.
    if (!text_starts(name, "_Z") || !find_demangler())
        return text_copy(name);
    int status;
    char *plain = find_demangler()(name, NULL, NULL, &status);
    const char *copy = text_copy(text_or(plain, name));
    free(plain);
    return copy;
}

// The code that the groups load is listed first. The other targets are unpacked only as far as
// they may hold a body that this code lacks, which in a large library is seldom.

enum { LARGEST_EXAMINED = 512 << 20 };
enum { SHORTEST_WORTH_A_LOOK = 128 << 10 }; // a shorter cubin is unpacked in one step anyway
enum { IDLE_NAME, IDLE_PURPOSE, IDLE_COLUMNS };

typedef struct {
    const Container *container;
    Unpacker *unpacker;
    bool is_loaded[MOST_CODES]; // by some group
    bool is_listed[MOST_CODES]; // in the table
    bool is_done[MOST_ENTRIES];
    KernelTable table;
    size_t unexamined;
} Survey;

// A cubin and PTX of one target come from the same text, so neither has what the other lacks.
static bool is_same_compile(const Code *a, const Code *b) {
    return capability_compare(a->target.cc, b->target.cc) == 0 &&
           a->target.variant == b->target.variant;
}

// Returns whether a group loads code that the container has something to compare with.
static bool mark_loaded(Survey *survey, Fleet fleet) {
    Codes codes = container_codes(survey->container);
    bool can_compare = false;
    FOR_EACH (group, fleet) {
        Judgement judgement = compat_judge(codes, (Version){0}, group);
        if (judgement.verdict == VERDICT_FAILS || judgement.code.form == FORM_TILE_IR)
            continue;
        survey->is_loaded[judgement.chosen] = true;
        FOR_EACH (code, codes)
            if (!is_same_compile(code, &judgement.code))
                can_compare = true;
    }
    return can_compare;
}

static bool is_wanted(const Survey *survey, size_t index) {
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

static bool list_code(Survey *survey, size_t index, const unsigned char *unpacked) {
    Target target = survey->container->codes[index].target;
    Place place = survey->container->places[index];
    Blob bytes = blob_in_memory(unpacked + place.offset, place.size);
    if (target.kind == CODE_PTX)
        return kernel_table_add_ptx(&survey->table, index, bytes);
    return kernel_table_add_cubin(&survey->table, index, bytes, target.cc);
}

static bool is_too_large(const Entry *entry) {
    return entry->unpacked_size > LARGEST_EXAMINED || entry->packed.size > LARGEST_EXAMINED;
}

static bool is_entry_wanted(const Survey *survey, const Entry *entry) {
    for (size_t i = 0; i < entry->code_count; i++)
        if (is_wanted(survey, entry->first_code + i))
            return true;
    return false;
}

static void list_entry(Survey *survey, const Entry *entry) {
    const unsigned char *unpacked = NULL;
    if (is_entry_wanted(survey, entry) && !is_too_large(entry))
        unpacked = unpack_whole(survey->unpacker, entry);
    for (size_t i = entry->first_code; i < entry->first_code + entry->code_count; i++) {
        if (!is_wanted(survey, i))
            continue;
        survey->is_listed[i] = unpacked && list_code(survey, i, unpacked);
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
static bool find_flaw(const Survey *survey, const KernelRow *row, size_t index, KernelFlaw *flaw) {
    if (!survey->is_loaded[index] || !survey->is_listed[index])
        return false;
    Body body = (Body)row->bodies[index];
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
static bool has_more(Body body, Body flawed) {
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
static const Code *find_working(const Survey *survey, const KernelRow *row, size_t index) {
    const Code *codes = survey->container->codes;
    const Code *working = NULL;
    for (size_t i = 0; i < survey->container->code_count; i++) {
        if (!survey->is_listed[i] || is_same_compile(&codes[i], &codes[index]))
            continue;
        if (!has_more((Body)row->bodies[i], (Body)row->bodies[index]))
            continue;
        if (!working || target_compare(codes[i].target, working->target) < 0)
            working = &codes[i];
    }
    return working;
}

// Whether all is known about this kernel, so that no further target can change what is reported.
static bool is_settled(const Survey *survey, const char *name) {
    KernelRow row = {name, map_get(&survey->table.bodies_by_name, name)};
    if (!row.bodies)
        return false;
    KernelFlaw flaw;
    for (size_t i = 0; i < survey->container->code_count; i++)
        if (find_flaw(survey, &row, i, &flaw) && !find_working(survey, &row, i))
            return false;
    return true;
}

static const char *name_at(const Unpacker *unpacker, size_t offset) {
    return (const char *)unpacker->unpacked.bytes + offset;
}

static bool are_settled(const Survey *survey, NameOffsets names) {
    FOR_EACH (name, names)
        if (!is_settled(survey, name_at(survey->unpacker, *name)))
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
static bool settle_by_start(Survey *survey, const Entry *entry) {
    if (entry->kind != ENTRY_CUBIN || entry->unpacked_size < SHORTEST_WORTH_A_LOOK ||
        is_too_large(entry))
        return false;
    Unpacker *unpacker = survey->unpacker;
    unpack_begin(unpacker, entry);
    CubinStart start = {0};
    if (!read_up_to(PART_SYMBOL_NAMES, &start, unpacker))
        return false;
    if (are_settled(survey, start.functions))
        return true;

    if (!read_up_to(PART_REST, &start, unpacker))
        return false;
    FOR_EACH (name, start.long_kernels)
        kernel_table_set(&survey->table, name_at(unpacker, *name), entry->first_code, BODY_UNCLEAR);
    survey->is_listed[entry->first_code] = true;
    return are_settled(survey, start.functions);
}

static void list_loaded(Survey *survey) {
    const Container *container = survey->container;
    for (size_t i = 0; i < container->code_count; i++) {
        const Entry *entry = container_entry_of(container, i);
        bool *is_done = &survey->is_done[entry - container->entries];
        if (survey->is_loaded[i] && !*is_done) {
            list_entry(survey, entry);
            *is_done = true;
        }
    }
}

// The largest entry is the likeliest to have the bodies. NULL when all are done.
static const Entry *take_largest(Survey *survey) {
    const Container *container = survey->container;
    const Entry *largest = NULL;
    for (size_t i = 0; i < container->entry_count; i++) {
        const Entry *entry = &container->entries[i];
        if (!survey->is_done[i] && (!largest || entry->unpacked_size > largest->unpacked_size))
            largest = entry;
    }
    if (largest)
        survey->is_done[largest - container->entries] = true;
    return largest;
}

static void add_flaws(const Survey *survey, size_t index, FlawedKernels *flawed) {
    FOR_EACH (row, survey->table.rows) {
        FlawedKernel kernel = {.target = survey->container->codes[index].target};
        if (!find_flaw(survey, row, index, &kernel.flaw))
            continue;
        const Code *working = find_working(survey, row, index);
        if (!working)
            continue;
        kernel.working = working->target;
        kernel.name = demangle(row->name);
        VEC_PUSH(*flawed, kernel);
    }
}

size_t container_find_flaws(const Container *container, Fleet fleet, Unpacker *unpacker,
                            FlawedKernels *flawed) {
    Survey survey = {
        .container = container, .unpacker = unpacker, .table.columns = container->code_count};
    if (!mark_loaded(&survey, fleet))
        return 0;
    Arena *outer = arena_current();
    Arena *scratch = arena_mark();
    list_loaded(&survey);
    const Entry *entry;
    while ((entry = take_largest(&survey)))
        if (!settle_by_start(&survey, entry))
            list_entry(&survey, entry);

    arena_use(outer);
    for (size_t i = 0; i < container->code_count; i++)
        add_flaws(&survey, i, flawed);
    arena_release(scratch);
    return survey.unexamined;
}
