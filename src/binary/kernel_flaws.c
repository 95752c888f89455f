#include "binary/kernel_flaws.h"

#include "base/arena.h"
#include "binary/demangle.h"
#include "binary/kernel_table.h"
#include "binary/unpack.h"

enum { LARGEST_EXAMINED = 512 << 20 };

typedef struct {
    const Container *container;
    bool is_loaded[MOST_CODES]; // by some group
    bool is_listed[MOST_CODES]; // in the table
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
    const Container *container = survey->container;
    const Code *code = &container->codes[index];
    if (code->form == FORM_TILE_IR)
        return false;
    if (survey->is_loaded[index] || code->target.kind == CODE_CUBIN)
        return true;
    for (size_t i = 0; i < container->code_count; i++)
        if (container->codes[i].target.kind == CODE_CUBIN &&
            is_same_compile(&container->codes[i], code))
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

static void list_entry(Survey *survey, const Entry *entry) {
    bool fits = entry->unpacked_size <= LARGEST_EXAMINED && entry->packed.size <= LARGEST_EXAMINED;
    unsigned char *unpacked = NULL;
    bool tried = false;
    for (size_t i = entry->first_code; i < entry->first_code + entry->code_count; i++) {
        if (!is_wanted(survey, i))
            continue;
        if (fits && !tried)
            unpacked = unpack_entry(entry);
        tried = true;
        survey->is_listed[i] = unpacked && list_code(survey, i, unpacked);
        if (!survey->is_listed[i])
            survey->unexamined++;
    }
    free(unpacked);
}

// The lowest target that has what the code at this index lacks, or NULL.
static const Code *find_working(const Survey *survey, const KernelRow *row, size_t index) {
    const Code *codes = survey->container->codes;
    const Code *working = NULL;
    for (size_t i = 0; i < survey->container->code_count; i++) {
        if (!survey->is_listed[i] || is_same_compile(&codes[i], &codes[index]))
            continue;
        bool is_at_least_there =
            row->bodies[i] == BODY_UNKNOWN && row->bodies[index] == BODY_ABSENT;
        if (row->bodies[i] != BODY_WORKS && !is_at_least_there)
            continue;
        if (!working || target_compare(codes[i].target, working->target) < 0)
            working = &codes[i];
    }
    return working;
}

static bool flaw_of(Body body, KernelFlaw *flaw) {
    switch (body) {
    case BODY_ABSENT:
        *flaw = KERNEL_ABSENT;
        return true;
    case BODY_EMPTY:
        *flaw = KERNEL_EMPTY;
        return true;
    case BODY_TRAPS:
        *flaw = KERNEL_TRAPS;
        return true;
    default:
        return false;
    }
}

static void add_flaws(const Survey *survey, size_t index, FlawedKernels *flawed) {
    FOR_EACH (row, survey->table.rows) {
        FlawedKernel kernel = {.target = survey->container->codes[index].target};
        if (!flaw_of((Body)row->bodies[index], &kernel.flaw))
            continue;
        const Code *working = find_working(survey, row, index);
        if (!working)
            continue;
        kernel.working = working->target;
        kernel.name = demangle(row->name);
        VEC_PUSH(*flawed, kernel);
    }
}

size_t container_find_flaws(const Container *container, Fleet fleet, FlawedKernels *flawed) {
    Survey survey = {.container = container, .table.columns = container->code_count};
    if (!mark_loaded(&survey, fleet))
        return 0;
    Arena *outer = arena_current();
    Arena *scratch = arena_mark();
    for (size_t i = 0; i < container->entry_count; i++)
        list_entry(&survey, &container->entries[i]);
    arena_use(outer);
    for (size_t i = 0; i < container->code_count; i++)
        if (survey.is_loaded[i] && survey.is_listed[i])
            add_flaws(&survey, i, flawed);
    arena_release(scratch);
    return survey.unexamined;
}
