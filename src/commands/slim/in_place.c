#include "commands/slim/in_place.h"

#include "commands/slim/record.h"
#include "os/file.h"
#include "os/replacement.h"

typedef struct {
    Strings names;
    const char *stamp; // from before the file was read
    File *old;
    Task task;
} Subject;

// Close subject->old even after a failure.
static bool prepare(Subject *subject, const Needs *needs, SlimResult *result) {
    subject->stamp = file_stamp(subject->names.items[0]);
    subject->old = file_open(subject->names.items[0]);
    FileInfo info;
    if (!subject->old || !file_info(subject->old, &info))
        return result_failed(result, "read it");
    if (!task_prepare(&subject->task, needs, blob_in_file(subject->old, info.size), result))
        return false;
    if (file_has_outer_signature(subject->old))
        return result_left(result, SLIM_SIGNED, "");
    result->has_links_elsewhere = info.link_count > subject->names.count;
    return true;
}

static bool take_the_old_ones_place(Subject *subject, Replacement *replacement) {
    SlimResult *result = subject->task.result;
    if (!replacement_inherit(replacement, subject->old))
        return result_failed(result, "give the new file the old one's owner and attributes");
    // Windows does not replace a file that is open.
    file_close(subject->old);
    subject->old = NULL;
    if (!text_equal(file_stamp(subject->names.items[0]), subject->stamp))
        return result_left(result, SLIM_FAILED, "another program changed it meanwhile");
    if (!replacement_finish(replacement, subject->names))
        return result_failed(result, "put the new file in its place");
    return true;
}

// A RECORD may leave a hash out. It does while the file is exchanged, and so is never wrong.
static void exchange_with_records(Subject *subject, Replacement *replacement, Listings listings,
                                  const char *new_fields) {
    SlimResult *result = subject->task.result;
    Strings old_fields = {0};
    FOR_EACH (listing, listings) {
        const char *listed = record_listed_fields(listing);
        if (!listed || !record_update(listing, RECORD_EMPTY_FIELDS)) {
            result_failed(result, text_format("update %s", listing->path));
            break;
        }
        VEC_PUSH(old_fields, listed);
    }
    bool is_exchanged =
        old_fields.count == listings.count && take_the_old_ones_place(subject, replacement);
    for (size_t i = 0; i < old_fields.count; i++) {
        const char *fields = old_fields.items[i];
        if (is_exchanged)
            fields = new_fields;
        if (!record_update(&listings.items[i], fields))
            result->record_lacks_hash = true;
    }
}

static void exchange(Subject *subject, Replacement *replacement) {
    Listings listings = {0};
    FOR_EACH (name, subject->names)
        record_find_listings(*name, &listings);
    if (listings.count == 0) {
        take_the_old_ones_place(subject, replacement);
        return;
    }
    Blob slimmed = blob_in_file(replacement_file(replacement), subject->task.new_size);
    const char *fields = record_fields_of(slimmed, subject->task.result);
    if (fields)
        exchange_with_records(subject, replacement, listings, fields);
}

void in_place_slim(Strings names, const Needs *needs, SlimResult *result) {
    Subject subject = {.names = names};
    if (prepare(&subject, needs, result)) {
        Replacement *replacement = replacement_start(names.items[0]);
        if (!replacement)
            result_failed(result, "make a new file beside it");
        else if (task_write(&subject.task, replacement_file(replacement)))
            exchange(&subject, replacement);
        replacement_close(replacement);
    }
    file_close(subject.old);
}

void in_place_foresee(Strings names, const Needs *needs, SlimResult *result) {
    Subject subject = {.names = names};
    prepare(&subject, needs, result);
    file_close(subject.old);
}
