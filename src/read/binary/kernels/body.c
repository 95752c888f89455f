#include "read/binary/kernels/body.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "base/text.h"

enum {
    INSTRUCTION_COLUMN_FROM,
    INSTRUCTION_COLUMN_SIZE,
    INSTRUCTION_COLUMN_BUNDLE,
    INSTRUCTION_COLUMN_MASK,
    INSTRUCTION_COLUMN_VALUE,
    INSTRUCTION_COLUMN_EFFECT,
    INSTRUCTION_COLUMN_PROLOGUE,
    INSTRUCTION_COLUMN_NAME,
    INSTRUCTION_COLUMN_COUNT
};
enum { INSTRUCTION_MASK_BASE = 16 };
// A kernel that gives up does so at once, after at most a message.
enum { LONGEST_RUN = 128 };
enum { LONGEST_SEARCH = 1024 };

InstructionEffect effect_named(const char *name) {
    static const char *const names[] = {
        [EFFECT_NONE] = "none", [EFFECT_LOCAL] = "local", [EFFECT_PRINT] = "print",
        [EFFECT_WORK] = "work", [EFFECT_CALL] = "call",   [EFFECT_BRANCH] = "branch",
        [EFFECT_EXIT] = "exit", [EFFECT_TRAP] = "trap",   [EFFECT_MAY_TRAP] = "may-trap",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(name, names[i]))
            return (InstructionEffect)i;
    return EFFECT_WORK;
}

InstructionEffect effect_of_calling(const char *function) {
    if (text_is_among(function, "__trap __assertfail __assert_fail"))
        return EFFECT_TRAP;
    if (text_equal(function, "vprintf"))
        return EFFECT_PRINT;
    return EFFECT_CALL;
}

static RunEnd end_at_exit(const StraightRun *run) {
    if (run->has_called)
        return RUN_CALLS;
    if (run->has_worked)
        return RUN_OTHER;
    return RUN_EMPTY;
}

void run_step(StraightRun *run, InstructionEffect effect) {
    if (run->end != RUN_GOES_ON)
        return;
    switch (effect) {
    case EFFECT_NONE:
        break;
    case EFFECT_LOCAL:
    case EFFECT_PRINT:
    case EFFECT_WORK:
        run->has_worked = true;
        break;
    case EFFECT_CALL:
        run->has_called = true;
        break;
    case EFFECT_BRANCH:
    case EFFECT_MAY_TRAP:
        run->end = RUN_OTHER;
        break;
    case EFFECT_EXIT:
        run->end = end_at_exit(run);
        break;
    case EFFECT_TRAP:
        run->end = RUN_TRAPS;
        break;
    }
}

void traces_add(KernelTraces *traces, InstructionEffect effect) {
    if (effect == EFFECT_WORK)
        traces->stores = true;
    if (effect == EFFECT_PRINT)
        traces->prints = true;
    if (effect == EFFECT_TRAP || effect == EFFECT_MAY_TRAP)
        traces->traps = true;
    if (effect == EFFECT_CALL)
        traces->hides_more = true;
}

KernelBody body_of(RunEnd end, KernelTraces traces) {
    if (end == RUN_EMPTY)
        return BODY_EMPTY;
    if (end == RUN_TRAPS)
        return BODY_TRAPS;
    if (traces.stores)
        return BODY_WORKS;
    if (traces.hides_more)
        return BODY_UNCLEAR;
    if (traces.traps)
        return BODY_MAY_TRAP;
    if (traces.prints)
        return BODY_PRINTS;
    return BODY_IDLE;
}

typedef struct {
    uint64_t mask;
    uint64_t value;
    InstructionEffect effect;
    int prologue;
} InstructionPattern;

struct InstructionEncoding {
    int first_major;
    int size;
    int bundle;
    VEC(InstructionPattern) patterns;
};

static VEC(InstructionEncoding) encodings;

static void load_encodings(void) {
    Rows rows = embedded_table("data/instructions.tsv", INSTRUCTION_COLUMN_COUNT);
    FOR_EACH (row, rows) {
        const char **cells = row->items;
        InstructionEncoding encoding = {0};
        text_to_number(cells[INSTRUCTION_COLUMN_FROM], &encoding.first_major);
        text_to_number(cells[INSTRUCTION_COLUMN_SIZE], &encoding.size);
        text_to_number(cells[INSTRUCTION_COLUMN_BUNDLE], &encoding.bundle);
        if (!encodings.count || VEC_LAST(encodings)->first_major != encoding.first_major)
            VEC_PUSH(encodings, encoding);
        InstructionPattern pattern = {
            .mask = strtoull(cells[INSTRUCTION_COLUMN_MASK], NULL, INSTRUCTION_MASK_BASE),
            .value = strtoull(cells[INSTRUCTION_COLUMN_VALUE], NULL, INSTRUCTION_MASK_BASE),
            .effect = effect_named(cells[INSTRUCTION_COLUMN_EFFECT]),
        };
        text_to_number(cells[INSTRUCTION_COLUMN_PROLOGUE], &pattern.prologue);
        VEC_PUSH(VEC_LAST(encodings)->patterns, pattern);
    }
}

const InstructionEncoding *encoding_of(Capability cc) {
    static bool loaded;
    arena_load_once(&loaded, load_encodings);
    const InstructionEncoding *found = NULL;
    FOR_EACH (encoding, encodings)
        if (encoding->first_major <= cc.major)
            found = encoding;
    return found;
}

static size_t instruction_count(const InstructionEncoding *encoding, Blob code) {
    return (size_t)code.size / (size_t)encoding->size;
}

static const InstructionPattern *pattern_at(const InstructionEncoding *encoding, Blob code,
                                            size_t index) {
    static const InstructionPattern SCHEDULE = {.effect = EFFECT_NONE};
    static const InstructionPattern ANY_OTHER = {.effect = EFFECT_WORK};
    if (encoding->bundle && index % (size_t)encoding->bundle == 0)
        return &SCHEDULE;
    uint64_t instruction = read_u64(blob_bytes(code) + index * (size_t)encoding->size);
    FOR_EACH (pattern, encoding->patterns)
        if ((instruction & pattern->mask) == pattern->value)
            return pattern;
    return &ANY_OTHER;
}

// The index of the first instruction that is the kernel's own.
static size_t first_own(const InstructionEncoding *encoding, Blob code) {
    if (instruction_count(encoding, code) == 0)
        return 0;
    return (size_t)pattern_at(encoding, code, 0)->prologue;
}

RunEnd machine_code_run(const InstructionEncoding *encoding, Blob code) {
    size_t first = first_own(encoding, code);
    size_t count = instruction_count(encoding, code);
    StraightRun run = {0};
    for (size_t i = first; i < count && run.end == RUN_GOES_ON; i++) {
        if (i - first == LONGEST_RUN)
            return RUN_OTHER;
        run_step(&run, pattern_at(encoding, code, i)->effect);
    }
    return run.end;
}

// It goes backwards, since most kernels store their result last.
KernelTraces machine_code_traces(const InstructionEncoding *encoding, Blob code) {
    size_t first = first_own(encoding, code);
    size_t count = instruction_count(encoding, code);
    KernelTraces traces = {0};
    for (size_t left = count; left > first && !traces.stores; left--) {
        if (count - left == LONGEST_SEARCH) {
            traces.hides_more = true;
            break;
        }
        InstructionEffect effect = pattern_at(encoding, code, left - 1)->effect;
        if (effect != EFFECT_CALL)
            traces_add(&traces, effect);
    }
    return traces;
}

// The compiler puts no code after a __trap(), so two in a row are __brkpt(). Libraries put that in
// place of each instruction that an architecture lacks, and leave the rest of the kernel as it is.
bool machine_code_has_breakpoints(const InstructionEncoding *encoding, Blob code) {
    uint64_t mask = 0;
    uint64_t value = 1;
    FOR_EACH (pattern, encoding->patterns) {
        if (pattern->effect == EFFECT_TRAP) {
            mask = pattern->mask;
            value = pattern->value;
        }
    }
    const unsigned char *bytes = blob_bytes(code);
    size_t size = (size_t)encoding->size;
    for (size_t at = size; at + size <= code.size; at += size)
        if ((read_u64(bytes + at) & mask) == value && (read_u64(bytes + at - size) & mask) == value)
            return true;
    return false;
}
