// The part of os/child.h that is the same on every system: who runs when, and for how long.
#include "os/child.h"

#include "os/env.h"
#include "os/native.h"
#include "os/process.h"

#include <errno.h>

enum { CHILDREN_PER_PROCESSOR = 2, DEADLINE_MS_PER_SECOND = 1000 };
enum { LONG_WINDED_OUTPUT_LIMIT = 512 << 20 };

// This follows a reply. It shows that the reply is whole, and sets it apart from anything that was
// printed before main(), as by a preloaded library.
typedef struct {
    uint64_t reply_size;
    uint64_t mark;
} ReplyEnd;

static const uint64_t REPLY_MARK = 0x796c706572617067;

typedef struct {
    Child *child; // NULL when the slot is free
    int64_t deadline;
} ChildSlot;

typedef struct {
    Child *children;
    size_t count;
    size_t next; // the first child that has not been started
    size_t running;
    int seconds;
    ChildSlot slots[MOST_CHILDREN_AT_ONCE];
} Run;

Strings command_of(const char *program, ...) {
    Strings command = {0};
    va_list words;
    va_start(words, program);
    for (const char *word = program; word; word = va_arg(words, const char *))
        VEC_PUSH(command, word);
    va_end(words);
    return command;
}

Child child_restart(const char *argument, Buffer request) {
    Strings command = process_own_command();
    if (env_get("GPUARCH_SELF"))
        command = command_of(env_get("GPUARCH_SELF"), NULL);
    VEC_PUSH(command, argument);
    return (Child){.command = command, .request = request};
}

_Noreturn void child_serve(void (*answer)(Buffer request, Buffer *reply)) {
    Buffer request = {0};
    file_read_to_end(file_standard_input(), SIZE_MAX, &request);
    File *parent = native_take_standard_output();
    Buffer reply = {0};
    answer(request, &reply);
    ReplyEnd end = {reply.size, REPLY_MARK};
    buffer_add_bytes(&reply, &end, sizeof end);
    if (!parent || !file_write(parent, reply.data, reply.size))
        native_exit_now(EXIT_FAILURE);
    native_exit_now(EXIT_SUCCESS);
}

// Cuts the output down to the reply. Returns false when it does not end in a whole one.
static bool keep_reply(Buffer *output) {
    ReplyEnd end;
    if (output->size < sizeof end)
        return false;
    size_t size_before_end = output->size - sizeof end;
    memcpy(&end, output->data + size_before_end, sizeof end);
    if (end.mark != REPLY_MARK || end.reply_size > size_before_end)
        return false;
    memmove(output->data, output->data + size_before_end - end.reply_size, end.reply_size);
    output->size = end.reply_size;
    output->data[output->size] = '\0';
    return true;
}

static void start_next(Run *run, size_t slot) {
    Child *child = &run->children[run->next++];
    if (!native_child_start(slot, child)) {
        child->end = CHILD_NOT_STARTED;
        child->code = errno;
        return;
    }
    int64_t deadline = clock_milliseconds() + (int64_t)run->seconds * DEADLINE_MS_PER_SECOND;
    run->slots[slot] = (ChildSlot){child, deadline};
    run->running++;
}

static void mark_hung(Child *child, int seconds) {
    child->end = CHILD_HUNG;
    child->code = seconds;
}

size_t child_output_limit(const Child *child) {
    return child->is_long_winded ? LONG_WINDED_OUTPUT_LIMIT : CHILD_OUTPUT_LIMIT;
}

static void check_on(Run *run, size_t slot) {
    Child *child = run->slots[slot].child;
    bool has_ended = native_child_poll(slot, child);
    if (child->output.size > child_output_limit(child)) {
        child->end = CHILD_FLOODED;
    } else if (has_ended) {
        if (child->request.size && child->end == CHILD_EXITED && !keep_reply(&child->output)) {
            child->end = CHILD_CRASHED;
            child->code = 0;
        }
    } else if (clock_milliseconds() > run->slots[slot].deadline) {
        mark_hung(child, run->seconds);
        while (run->next < run->count)
            mark_hung(&run->children[run->next++], run->seconds);
    } else {
        return;
    }
    native_child_finish(slot);
    run->slots[slot].child = NULL;
    run->running--;
}

static int seconds_allowed(int usual) {
    const char *setting = env_get("GPUARCH_TIMEOUT");
    int chosen = 0;
    if (setting && text_to_number(setting, &chosen) && chosen > 0)
        return chosen;
    return usual;
}

void children_run(Child *children, size_t count, int seconds) {
    if (!children)
        return;
    Run run = {.children = children, .count = count, .seconds = seconds_allowed(seconds)};
    // More children run than there are processors, so that none is idle near the end. With one
    // each, three equal jobs on two processors would take as long as four.
    size_t slot_count =
        size_min(CHILDREN_PER_PROCESSOR * native_processor_count(), MOST_CHILDREN_AT_ONCE);
    native_children_begin();
    while (run.next < run.count || run.running) {
        for (size_t slot = 0; slot < slot_count; slot++) {
            if (run.slots[slot].child)
                check_on(&run, slot);
            if (!run.slots[slot].child && run.next < run.count)
                start_next(&run, slot);
        }
        if (run.running)
            native_children_wait();
    }
    native_children_end();
}

bool child_succeeded(const Child *child) {
    return child->end == CHILD_EXITED && child->code == 0;
}

const char *child_failure(const Child *child) {
    switch (child->end) {
    case CHILD_CRASHED:
        if (!child->code)
            return "crashed (it ended the process)";
        return text_format("crashed (%s)", native_crash_text(child->code));
    case CHILD_HUNG:
        return text_format("hung: no answer in %d s", child->code);
    case CHILD_FLOODED:
        return "printed without end";
    case CHILD_NOT_STARTED:
        return text_format("could not be started (%s)", strerror(child->code));
    case CHILD_EXITED:
        break;
    }
    return text_format("exited with status %d: %s", child->code,
                       text_excerpt(buffer_text(&child->output)));
}
