#include "binary/kernel_body.h"

#include "base/arena.h"
#include "base/embedded.h"

enum {
    COLUMN_FROM,
    COLUMN_SIZE,
    COLUMN_BUNDLE,
    COLUMN_MASK,
    COLUMN_VALUE,
    COLUMN_EFFECT,
    COLUMN_PROLOGUE,
    COLUMN_NAME,
    COLUMN_COUNT
};
enum { HEXADECIMAL = 16 };
// A kernel that gives up does so at once, after at most a message.
enum { LONGEST_WALK = 128 };

typedef struct {
    uint64_t mask;
    uint64_t value;
    Effect effect;
    int prologue;
} Pattern;

typedef struct {
    int first_major;
    int size;
    int bundle;
    VEC(Pattern) patterns;
} Encoding;

static VEC(Encoding) encodings;

static Body body_at_exit(const BodyWalk *walk) {
    if (walk->has_called)
        return BODY_CALLS;
    if (walk->has_worked)
        return BODY_WORKS;
    return BODY_EMPTY;
}

bool body_walk_step(BodyWalk *walk, Effect effect) {
    switch (effect) {
    case EFFECT_NONE:
        break;
    case EFFECT_WORK:
        walk->has_worked = true;
        break;
    case EFFECT_CALL:
        walk->has_called = true;
        break;
    case EFFECT_BRANCH:
        walk->body = BODY_WORKS;
        break;
    case EFFECT_EXIT:
        walk->body = body_at_exit(walk);
        break;
    case EFFECT_TRAP:
        walk->body = BODY_TRAPS;
        break;
    }
    return walk->body == BODY_ABSENT;
}

bool function_traps(const char *name) {
    return text_is_among(name, "__trap __assertfail __assert_fail");
}

static Effect effect_named(const char *name) {
    static const char *const names[] = {
        [EFFECT_NONE] = "none",     [EFFECT_WORK] = "work", [EFFECT_CALL] = "call",
        [EFFECT_BRANCH] = "branch", [EFFECT_EXIT] = "exit", [EFFECT_TRAP] = "trap",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(name, names[i]))
            return (Effect)i;
    return EFFECT_WORK;
}

static void load_encodings(void) {
    Rows rows = embedded_table("data/instructions.tsv", COLUMN_COUNT);
    FOR_EACH (row, rows) {
        const char **cells = row->items;
        Encoding encoding = {0};
        text_to_number(cells[COLUMN_FROM], &encoding.first_major);
        text_to_number(cells[COLUMN_SIZE], &encoding.size);
        text_to_number(cells[COLUMN_BUNDLE], &encoding.bundle);
        if (!encodings.count || VEC_LAST(encodings)->first_major != encoding.first_major)
            VEC_PUSH(encodings, encoding);
        Pattern pattern = {
            .mask = strtoull(cells[COLUMN_MASK], NULL, HEXADECIMAL),
            .value = strtoull(cells[COLUMN_VALUE], NULL, HEXADECIMAL),
            .effect = effect_named(cells[COLUMN_EFFECT]),
        };
        text_to_number(cells[COLUMN_PROLOGUE], &pattern.prologue);
        VEC_PUSH(VEC_LAST(encodings)->patterns, pattern);
    }
}

static const Encoding *encoding_of(Capability cc) {
    static bool loaded;
    arena_load_once(&loaded, load_encodings);
    const Encoding *found = NULL;
    FOR_EACH (encoding, encodings)
        if (encoding->first_major <= cc.major)
            found = encoding;
    return found;
}

// NULL past the end of the code.
static const Pattern *pattern_at(const Encoding *encoding, Blob code, int index) {
    static const Pattern ANY_OTHER = {.effect = EFFECT_WORK};
    unsigned char bytes[sizeof(uint64_t)];
    if (!blob_read(code, (uint64_t)index * (uint64_t)encoding->size, bytes, sizeof bytes))
        return NULL;
    uint64_t instruction = read_u64(bytes);
    FOR_EACH (pattern, encoding->patterns)
        if ((instruction & pattern->mask) == pattern->value)
            return pattern;
    return &ANY_OTHER;
}

Body body_of_machine_code(Blob code, Capability cc) {
    const Encoding *encoding = encoding_of(cc);
    if (!encoding)
        return BODY_UNKNOWN;
    const Pattern *first = pattern_at(encoding, code, 0);
    if (!first)
        return BODY_UNKNOWN;
    BodyWalk walk = {0};
    for (int i = first->prologue; i < first->prologue + LONGEST_WALK; i++) {
        if (encoding->bundle && i % encoding->bundle == 0)
            continue;
        const Pattern *pattern = pattern_at(encoding, code, i);
        if (!pattern)
            return BODY_UNKNOWN;
        if (!body_walk_step(&walk, pattern->effect))
            return walk.body;
    }
    return BODY_WORKS;
}
