#include "slim/edits.h"

#include "binary/slim_mark.h"

// A payload may not be empty, so an entry that loses its code keeps this many zeros.
enum { SHORTEST_PAYLOAD = 8 };

// An edit, and the place that its container offers for the object's mark.
typedef struct {
    Edit edit;
    bool has_bearer;
    size_t bearer; // the first cubin or PTX among the kept entries
    bool has_spare;
    KeptEntry spare; // of an emptied container among ordinary data, which no other tool reads
} Draft;

typedef VEC(Draft) Drafts;

typedef struct {
    Drafts drafts;
    SlimRecords records; // with those of an earlier slimming, whose mark may be dropped
    uint64_t bytes;
} ObjectDraft;

uint64_t kept_payload_size(const KeptEntry *entry) {
    if (entry->loses_its_code)
        return SHORTEST_PAYLOAD;
    return entry->payload_size;
}

static uint64_t kept_size(const KeptEntry *entry) {
    return entry->header_size + entry->mark.size + kept_payload_size(entry);
}

uint64_t edit_new_size(const Edit *edit) {
    uint64_t size = CONTAINER_HEADER_SIZE;
    FOR_EACH (entry, edit->kept)
        size += kept_size(entry);
    return size;
}

static SlimRecord record_of(const Container *container, const Choice *choice) {
    SlimRecord record = {0};
    for (size_t i = 0; i < container->code_count; i++) {
        size_t entry = (size_t)(container_entry_of(container, i) - container->entries);
        if (choice->keeps[entry])
            targets_add(&record.kept, container->codes[i].target);
        else
            targets_add(&record.dropped, container->codes[i].target);
    }
    return record;
}

static Draft draft_of(const Container *container, const Choice *choice) {
    Draft draft = {.edit = {.offset = container->bytes.start, .old_size = container->bytes.size}};
    for (size_t i = 0; i < container->entry_count; i++) {
        const Entry *entry = &container->entries[i];
        KeptEntry kept = {entry->offset, entry->header_size, entry->payload_size};
        bool is_plain = entry->kind == ENTRY_CUBIN || entry->kind == ENTRY_PTX;
        if (choice->keeps[i] && is_plain && !draft.has_bearer) {
            draft.has_bearer = true;
            draft.bearer = draft.edit.kept.count;
        }
        if (choice->keeps[i]) {
            VEC_PUSH(draft.edit.kept, kept);
        } else if (is_plain && container->role == ROLE_DATA) {
            draft.has_spare = true;
            draft.spare = kept;
            draft.spare.loses_its_code = true;
        }
    }
    return draft;
}

static ObjectDraft draft_object(const Object *object, const Needs *needs, Reach reach) {
    ObjectDraft whole = {0};
    Index *index = index_open(object->bytes, object->kind, &(Damage){0});
    if (!index)
        return whole;
    const Container *container;
    while ((container = next_within_reach(index, reach))) {
        whole.bytes += container->bytes.size;
        Choice choice;
        choice_make(&choice, container, needs);
        if (object->is_unlinked && container->role == ROLE_RELOCATABLE)
            choice_keep_runnable(&choice, container, needs->fleet);
        bool bears_a_mark = slim_mark_read(container, &whole.records);
        bool feeds_a_link = container->role == ROLE_LINKED || container->role == ROLE_RELOCATABLE;
        if (reach == REACH_USUAL || bears_a_mark || feeds_a_link)
            choice_keep_one(&choice, container);
        SlimRecord record = record_of(container, &choice);
        if (record.dropped.count == 0)
            continue;
        slimmed_add(&whole.records, record);
        VEC_PUSH(whole.drafts, draft_of(container, &choice));
    }
    index_close(index);
    return whole;
}

static bool place_on_kept_entry(Draft *draft, Buffer mark) {
    if (!draft->has_bearer || edit_new_size(&draft->edit) + mark.size > draft->edit.old_size)
        return false;
    draft->edit.kept.items[draft->bearer].mark = mark;
    return true;
}

static bool place_on_spare_entry(Draft *draft, Buffer mark) {
    KeptEntry spare = draft->spare;
    spare.mark = mark;
    if (!draft->has_spare || draft->edit.kept.count > 0 ||
        edit_new_size(&draft->edit) + kept_size(&spare) > draft->edit.old_size)
        return false;
    VEC_PUSH(draft->edit.kept, spare);
    return true;
}

static bool place_mark(Drafts drafts, Buffer mark) {
    if (mark.size == 0)
        return false;
    FOR_EACH (draft, drafts)
        if (place_on_kept_entry(draft, mark))
            return true;
    FOR_EACH (draft, drafts)
        if (place_on_spare_entry(draft, mark))
            return true;
    return false;
}

static int compare_offsets(const void *a, const void *b) {
    uint64_t first = ((const Edit *)a)->offset;
    uint64_t second = ((const Edit *)b)->offset;
    return (first > second) - (first < second);
}

// Each object gets a mark of its own, since a link may take it without the others. One that would
// not free the room for its mark has nothing worth taking, and stays as it is.
EditList edits_for(Objects objects, const Needs *needs, Reach reach) {
    EditList list = {0};
    FOR_EACH (object, objects) {
        ObjectDraft whole = draft_object(object, needs, reach);
        list.bytes_before += whole.bytes;
        if (!place_mark(whole.drafts, slim_mark_of(whole.records)))
            continue;
        FOR_EACH (draft, whole.drafts)
            VEC_PUSH(list.edits, draft->edit);
    }
    VEC_SORT(list.edits, compare_offsets);
    list.bytes_after = list.bytes_before;
    FOR_EACH (edit, list.edits)
        list.bytes_after -= edit->old_size - edit_new_size(edit);
    return list;
}
