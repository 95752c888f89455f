#include "commands/slim/jobs.h"

#include "base/arena.h"
#include "base/map.h"
#include "commands/slim/slim.h"

enum { SLIM_SECONDS = 3600 };
// Below this much GPU code, a process of its own would gain nothing.
enum { LEAST_BYTES = 16 << 20 };

// The files of one package, which go in turn because they share its RECORD.
typedef struct {
    SlimOrders orders;
    uint64_t bytes;
} Batch;

typedef VEC(Batch *) Batches;

static void add_needs(Job *job, const Needs *needs) {
    job_add_number(job, (int)needs->policy->ptx);
    job_add_text(job, targets_text(needs->policy->ptx_targets));
    job_add_number(job, (int)needs->fleet.count);
    FOR_EACH (group, needs->fleet) {
        job_add_text(job, group->name);
        job_add_bytes(job, &group->cc, sizeof group->cc);
        job_add_bytes(job, &group->cuda, sizeof group->cuda);
        job_add_text(job, text_or(group->driver.text, ""));
    }
}

static Needs next_needs(Job *job) {
    Policy *policy = arena_alloc(sizeof *policy);
    policy->ptx = (PtxMode)job_next_number(job);
    policy->ptx_targets = targets_from_text(job_next_text(job));
    Needs needs = {.policy = policy};
    for (int left = job_next_number(job); left > 0; left--) {
        Group group = {.name = job_next_text(job)};
        job_next_struct(job, &group.cc, sizeof group.cc);
        job_next_struct(job, &group.cuda, sizeof group.cuda);
        if (!driver_parse(job_next_text(job), &group.driver))
            group.driver = (Driver){0};
        VEC_PUSH(needs.fleet, group);
    }
    return needs;
}

static Child child_for(const Batch *batch, const Needs *needs) {
    Job job = job_new(JOB_SLIM);
    add_needs(&job, needs);
    job_add_number(&job, (int)batch->orders.count);
    FOR_EACH (order, batch->orders) {
        job_add_text(&job, order->result->path);
        job_add_bytes(&job, &order->result->bytes_before, sizeof(uint64_t));
        job_add_number(&job, order->result->failing_groups);
        job_add_list(&job, order->names);
    }
    return job_child(job);
}

void slim_serve(Job *job, Buffer *reply) {
    Needs needs = next_needs(job);
    for (int left = job_next_number(job); left > 0; left--) {
        SlimResult result = {.path = job_next_text(job)};
        job_next_struct(job, &result.bytes_before, sizeof(uint64_t));
        result.failing_groups = job_next_number(job);
        Strings names = job_next_list(job);
        Arena *scratch = arena_mark();
        in_place_slim(names, &needs, &result);
        arena_release(scratch);
        buffer_add_bytes(reply, &result, sizeof result);
    }
}

static void read_slim_reply(const Child *child, const Batch *batch) {
    if (!child_succeeded(child) || child->output.size != batch->orders.count * sizeof(SlimResult))
        return;
    for (size_t i = 0; i < batch->orders.count; i++) {
        SlimResult *result = batch->orders.items[i].result;
        SlimResult answer;
        memcpy(&answer, child->output.data + i * sizeof answer, sizeof answer);
        // These pointed into the other process.
        answer.path = result->path;
        answer.package = result->package;
        *result = answer;
    }
}

// The files that are in no known package may still share a RECORD, so they are one batch too.
static Batches batches_of(SlimOrders orders) {
    Batches batches = {0};
    Map by_package = {0};
    FOR_EACH (order, orders) {
        const char *package = text_or(order->result->package, "");
        Batch *batch = map_get(&by_package, package);
        if (!batch) {
            batch = arena_alloc(sizeof *batch);
            map_set(&by_package, package, batch);
            VEC_PUSH(batches, batch);
        }
        VEC_PUSH(batch->orders, *order);
        batch->bytes += order->result->bytes_before;
    }
    return batches;
}

void slim_jobs_run(SlimOrders orders, const Needs *needs) {
    Batches all = batches_of(orders);
    Batches large = {0};
    FOR_EACH (batch, all)
        if ((*batch)->bytes >= LEAST_BYTES)
            VEC_PUSH(large, *batch);
    if (large.count < 2)
        return;
    Child *children = arena_array(large.count, sizeof *children);
    for (size_t i = 0; i < large.count; i++)
        children[i] = child_for(large.items[i], needs);
    children_run(children, large.count, SLIM_SECONDS);
    for (size_t i = 0; i < large.count; i++)
        read_slim_reply(&children[i], large.items[i]);
}
