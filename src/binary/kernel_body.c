#include "binary/kernel_body.h"

#include "base/text.h"

Effect effect_named(const char *name) {
    static const char *const names[] = {
        [EFFECT_NONE] = "none", [EFFECT_LOCAL] = "local", [EFFECT_PRINT] = "print",
        [EFFECT_WORK] = "work", [EFFECT_CALL] = "call",   [EFFECT_BRANCH] = "branch",
        [EFFECT_EXIT] = "exit", [EFFECT_TRAP] = "trap",   [EFFECT_MAY_TRAP] = "may-trap",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(name, names[i]))
            return (Effect)i;
    return EFFECT_WORK;
}

Effect effect_of_calling(const char *function) {
    if (text_is_among(function, "__trap __assertfail __assert_fail"))
        return EFFECT_TRAP;
    if (text_equal(function, "vprintf"))
        return EFFECT_PRINT;
    return EFFECT_CALL;
}

static RunEnd end_at_exit(const Run *run) {
    if (run->has_called)
        return RUN_CALLS;
    if (run->has_worked)
        return RUN_OTHER;
    return RUN_EMPTY;
}

void run_step(Run *run, Effect effect) {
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

void traces_add(Traces *traces, Effect effect) {
    if (effect == EFFECT_WORK)
        traces->stores = true;
    if (effect == EFFECT_PRINT)
        traces->prints = true;
    if (effect == EFFECT_TRAP || effect == EFFECT_MAY_TRAP)
        traces->traps = true;
    if (effect == EFFECT_CALL)
        traces->hides_more = true;
}

Body body_of(RunEnd end, Traces traces) {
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
