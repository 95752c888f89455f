// Replaces the files in the named paths with their slimmed selves.
#include "base/arena.h"
#include "base/map.h"
#include "change/file_change.h"
#include "commands/slim/slim.h"
#include "os/progress.h"
#include "read/archive/members.h"
#include "read/scan/loader/root.h"

#include <stdio.h>

enum { MOST_SLIM_TRIES = 3 };

// Where a named path may be changed, or NULL. A symbolic link that leads out of its own folder may
// lead into a cache that others use.
static const char *changeable_place(const char *named) {
    const char *located = root_folder_locate(named);
    if (!located || !link_read(named))
        return located;
    const char *folder = path_real(path_parent(named));
    const char *target = path_real(located);
    if (!folder || !target || !text_starts(target, path_join(folder, "")))
        return NULL;
    return located;
}

void in_place_remove_leftovers(Strings paths) {
    FOR_EACH (path, paths) {
        const char *place = changeable_place(*path);
        if (place && path_is_file(place))
            change_remove_leftovers(path_parent(text_or(path_real(place), place)));
        if (!place || !path_is_folder(place))
            continue;
        Members *members = members_of_folder(place);
        Member member;
        while (members_next(members, &member))
            if (member.kind == MEMBER_FILE && strstr(member.name, REPLACEMENT_PREFIX))
                replacement_remove_if_abandoned(member.name);
        members_close(members);
    }
}

// `names_by_file` has a list for the identity of each file whose names are wanted.
static Strings *names_of_file(const Map *names_by_file, const char *path) {
    FileInfo info;
    if (!path_info(path, &info))
        return NULL;
    Arena *scratch = arena_mark();
    Strings *names = map_get(names_by_file, file_identity_key(info.identity));
    arena_release(scratch);
    return names;
}

static void add_name_of_file(const Map *names_by_file, const char *path) {
    Strings *names = names_of_file(names_by_file, path);
    const char *real = names ? path_real(path) : NULL;
    if (real && !text_starts(path_name(real), REPLACEMENT_PREFIX))
        strings_add_unique(names, real);
}

// Looks through a file or a folder. A symbolic link is followed only when it is the path itself.
static void collect_names(const Map *names_by_file, const char *path) {
    if (!path_is_folder(path)) {
        add_name_of_file(names_by_file, path);
        return;
    }
    Members *members = members_of_folder(path);
    Member member;
    while (members_next(members, &member))
        if (member.kind == MEMBER_FILE)
            add_name_of_file(names_by_file, member.name);
    members_close(members);
}

SlimOrders in_place_orders(const Slimming *slimming, SlimResults results) {
    Map names_by_file = {0};
    Strings *names = arena_array(results.count + 1, sizeof *names);
    for (size_t i = 0; i < results.count; i++) {
        FileInfo info;
        if (results.items[i].end != SLIM_NOT_SERVED && path_info(results.items[i].path, &info))
            map_set(&names_by_file, file_identity_key(info.identity), &names[i]);
    }
    FOR_EACH (path, slimming->paths) {
        const char *place = changeable_place(*path);
        if (place)
            collect_names(&names_by_file, place);
    }

    SlimOrders orders = {0};
    for (size_t i = 0; i < results.count; i++)
        if (names[i].count)
            VEC_PUSH(orders, (SlimOrder){names[i], &results.items[i]});
    return orders;
}

// Close the change even after a failure.
static bool prepare_in_place(FileChange *change, Task *task, Strings names, const Needs *needs,
                             SlimResult *result) {
    if (!change_open(change, names))
        return result_left(result, SLIM_FAILED, change->trouble);
    if (!task_prepare(task, needs, change->old, result))
        return false;
    if (file_has_outer_signature(change->old_file))
        return result_left(result, SLIM_SIGNED, "");
    result->has_links_elsewhere = change->has_other_names;
    return true;
}

static void foresee_in_place(Strings names, const Needs *needs, SlimResult *result) {
    FileChange change;
    prepare_in_place(&change, &(Task){0}, names, needs, result);
    change_close(&change);
}

const char *in_place_first_loss(SlimOrders orders, const Needs *needs, const Group *gpu) {
    Needs with_gpu = {.policy = needs->policy};
    FOR_EACH (group, needs->fleet)
        VEC_PUSH(with_gpu.fleet, *group);
    VEC_PUSH(with_gpu.fleet, *gpu);
    FOR_EACH (order, orders) {
        SlimResult without = *order->result;
        SlimResult with = *order->result;
        Arena *scratch = arena_mark();
        foresee_in_place(order->names, needs, &without);
        foresee_in_place(order->names, &with_gpu, &with);
        arena_release(scratch);
        if (with.bytes_after > without.bytes_after)
            return order->result->path;
    }
    return NULL;
}

static void write_and_commit(FileChange *change, const Task *task, SlimResult *result) {
    File *output = change_start_writing(change);
    if (output && !task_write(task, output))
        return;
    if (!output || !change_commit(change))
        result_left(result, SLIM_FAILED, change->trouble);
    else if (change->trouble)
        snprintf(result->cause, sizeof result->cause, "its hard link %s keeps the old content: %s",
                 change->names.items[change->names_changed], change->trouble);
    result->record_lacks_hash = change->record_lacks_hash;
}

void in_place_slim(Strings names, const Needs *needs, SlimResult *result) {
    bool was_overtaken = true;
    for (int tries = 0; was_overtaken && tries < MOST_SLIM_TRIES; tries++) {
        FileChange change;
        Task task = {0};
        *result->cause = '\0';
        if (prepare_in_place(&change, &task, names, needs, result))
            write_and_commit(&change, &task, result);
        was_overtaken = change.was_overtaken;
        change_close(&change);
    }
    if (result->end != SLIM_NOTHING_TO_DROP)
        return;
    FOR_EACH (name, names)
        result->record_lacks_hash |= !change_repair_record(*name);
}

void in_place_run(const Slimming *slimming, SlimOrders orders) {
    if (!slimming->is_dry_run)
        slim_jobs_run(orders, &slimming->needs);
    FOR_EACH (order, orders) {
        SlimResult *result = order->result;
        // A disk that had no room for several new files at once may have room for one.
        if (result->end != SLIM_OUT_OF_REACH && result->end != SLIM_FAILED)
            continue;
        Arena *scratch = arena_mark();
        progress_line_show("slimming", (size_t)(order - orders.items) + 1, result->path);
        if (slimming->is_dry_run)
            foresee_in_place(order->names, &slimming->needs, result);
        else
            in_place_slim(order->names, &slimming->needs, result);
        arena_release(scratch);
    }
    progress_line_clear();
}
