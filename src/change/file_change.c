#include "change/file_change.h"

#include "change/record.h"
#include "os/file.h"

typedef VEC(FolderLock *) FolderLocks;

// For a system call that has just failed, in the step that `doing` completes.
static bool change_failed(FileChange *change, const char *doing) {
    const char *cause = os_error_text();
    change->trouble = text_format("cannot %s: %s", doing, cause);
    return false;
}

bool change_open(FileChange *change, Strings names) {
    *change = (FileChange){.names = names, .old_file = file_open(names.items[0])};
    if (!change->old_file || !file_info(change->old_file, &change->old_info))
        return change_failed(change, "read it");
    change->old = blob_in_file(change->old_file, change->old_info.size);
    change->has_other_names = change->old_info.link_count > names.count;
    return true;
}

File *change_start_writing(FileChange *change) {
    change->replacement = replacement_start(change->names.items[0]);
    if (change->replacement)
        return replacement_file(change->replacement);
    change_failed(change, "make a new file beside it");
    return NULL;
}

void change_close(FileChange *change) {
    replacement_close(change->replacement);
    file_close(change->old_file);
}

static bool is_as_it_was(const char *path, const FileInfo *before) {
    FileInfo now;
    return path_entry_info(path, &now) && now.identity.device == before->identity.device &&
           now.identity.number == before->identity.number && now.size == before->size &&
           now.modified_ns == before->modified_ns && now.changed_ns == before->changed_ns;
}

static bool old_file_is_unchanged(FileChange *change) {
    FOR_EACH (name, change->names) {
        if (!is_as_it_was(*name, &change->old_info)) {
            change->trouble = "another program changed it meanwhile";
            change->was_overtaken = true;
            return false;
        }
    }
    return true;
}

static bool make_new_file_ready(FileChange *change) {
    if (!replacement_inherit(change->replacement, change->old_file))
        return change_failed(change, "give the new file the old one's owner and attributes");
    // Windows does not replace a file that is open.
    file_close(change->old_file);
    change->old_file = NULL;
    return replacement_flush(change->replacement) || change_failed(change, "write the new file");
}

static bool compare_and_rename(FileChange *change) {
    if (!old_file_is_unchanged(change))
        return false;
    change->names_changed = replacement_put(change->replacement, change->names);
    if (change->names_changed < change->names.count)
        change_failed(change, "put the new file in its place");
    return change->names_changed > 0;
}

// The fields that the RECORD has for the file. NULL when it no longer lists the file.
static const char *listed_fields(const RecordListing *listing) {
    return record_fields_in(text_or(file_text(listing->record), ""), listing->name);
}

// The RECORD is a user's file too, and is changed by the same steps. The caller holds the lock.
static const char *set_listed_fields(const RecordListing *listing, const char *fields) {
    Strings names = {0};
    VEC_PUSH(names, text_or(path_real(listing->record), listing->record));
    FileChange change;
    File *output = change_open(&change, names) ? change_start_writing(&change) : NULL;
    if (output) {
        const char *text =
            record_with_fields(text_or(file_text(listing->record), ""), listing->name, fields);
        if (!text)
            change.trouble = "another program changed it meanwhile";
        else if (!file_write(output, text, strlen(text)))
            change_failed(&change, "write the new file");
        else if (make_new_file_ready(&change))
            compare_and_rename(&change);
    }
    change_close(&change);
    return change.trouble;
}

static FolderLocks lock_folders_of(Strings names, RecordListings listings) {
    Strings folders = {0};
    FOR_EACH (name, names)
        VEC_PUSH(folders, path_parent(*name));
    FOR_EACH (listing, listings)
        VEC_PUSH(folders, path_parent(text_or(path_real(listing->record), listing->record)));
    strings_sort_unique(&folders);
    FolderLocks locks = {0};
    FOR_EACH (folder, folders) {
        VEC_PUSH(locks, folder_lock(*folder));
        change_remove_leftovers(*folder);
    }
    return locks;
}

static void unlock_folders(FolderLocks locks) {
    FOR_EACH (lock, locks)
        folder_unlock(*lock);
}

static bool has_new_file(const FileChange *change, const char *name) {
    Strings changed = {.items = change->names.items, .count = change->names_changed};
    return strings_contain(changed, name);
}

// A RECORD may leave a hash out. It does so while the file is exchanged, and so is never wrong.
static void exchange_with_records(FileChange *change, RecordListings listings,
                                  const char *new_fields) {
    if (!old_file_is_unchanged(change))
        return;
    Strings old_fields = {0};
    FOR_EACH (listing, listings) {
        const char *listed = listed_fields(listing);
        const char *trouble = set_listed_fields(listing, RECORD_EMPTY_FIELDS);
        if (trouble) {
            change->trouble = text_format("%s: %s", listing->record, trouble);
            break;
        }
        VEC_PUSH(old_fields, listed);
    }
    if (!change->trouble)
        compare_and_rename(change);
    for (size_t i = 0; i < old_fields.count; i++) {
        const RecordListing *listing = &listings.items[i];
        const char *fields = has_new_file(change, listing->file) ? new_fields : old_fields.items[i];
        // An installer that replaced the file meanwhile has written its own hash.
        if (text_equal(listed_fields(listing), RECORD_EMPTY_FIELDS) &&
            set_listed_fields(listing, fields))
            change->record_lacks_hash = true;
    }
}

static const char *fields_of_file(File *file, const char **trouble) {
    FileInfo info;
    if (file_info(file, &info))
        return record_fields_of(blob_in_file(file, info.size), trouble);
    *trouble = os_error_text();
    return NULL;
}

bool change_commit(FileChange *change) {
    RecordListings listings = {0};
    FOR_EACH (name, change->names)
        record_find_listings(*name, &listings);
    const char *fields = NULL;
    if (listings.count)
        fields = fields_of_file(replacement_file(change->replacement), &change->trouble);
    if (change->trouble || !make_new_file_ready(change))
        return false;

    FolderLocks locks = lock_folders_of(change->names, listings);
    exchange_with_records(change, listings, fields);
    unlock_folders(locks);
    return change->names_changed > 0;
}

static bool fill_in_hash(const RecordListing *listing) {
    if (!text_equal(listed_fields(listing), RECORD_EMPTY_FIELDS))
        return true;
    const char *trouble = NULL;
    File *file = file_open(listing->file);
    const char *fields = file ? fields_of_file(file, &trouble) : NULL;
    file_close(file);
    return fields && !set_listed_fields(listing, fields);
}

bool change_repair_record(const char *real_path) {
    Strings names = {.items = &real_path, .count = 1};
    RecordListings listings = {0};
    record_find_listings(real_path, &listings);
    // A change that is under way holds the lock, and has filled in its hash when it lets go.
    FolderLocks locks = lock_folders_of(names, listings);
    bool ok = true;
    FOR_EACH (listing, listings)
        ok &= fill_in_hash(listing);
    unlock_folders(locks);
    return ok;
}

void change_remove_leftovers(const char *folder) {
    Strings leftovers = folder_find(folder, REPLACEMENT_PREFIX);
    FOR_EACH (path, leftovers)
        replacement_remove_if_abandoned(*path);
}
