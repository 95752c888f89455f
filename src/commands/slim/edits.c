#include "commands/slim/edits.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "os/replacement.h"
#include "read/binary/code_file.h"
#include "read/binary/fatbin/container.h"
#include "read/binary/fatbin/slim_mark.h"

enum { THOROUGH_LIBRARY, THOROUGH_PROVEN_ON, THOROUGH_COLUMNS };

typedef struct {
    bool keeps[MOST_ENTRIES]; // in the order of the container's entries
} EntryChoice;

static bool is_proven_for(const char *capabilities, Fleet fleet) {
    FOR_EACH (group, fleet)
        if (!text_is_among(capability_text(group->cc), capabilities))
            return false;
    return true;
}

Reach choice_reach(const char *name, Fleet fleet) {
    Rows rows = embedded_table("data/slim-libraries.tsv", THOROUGH_COLUMNS);
    FOR_EACH (row, rows) {
        const char *rest = text_after(name, row->items[THOROUGH_LIBRARY]);
        bool is_that_library = rest && (*rest == '\0' || *rest == '.');
        if (is_that_library && is_proven_for(row->items[THOROUGH_PROVEN_ON], fleet))
            return REACH_THOROUGH;
    }
    return REACH_USUAL;
}

const Container *next_within_reach(Index *index, Reach reach) {
    Damage damage = {0};
    const Container *container = index_next(index, &damage);
    if (container || damage.what || reach == REACH_USUAL)
        return container;
    return index_next_in_data(index);
}

static void keep_code(EntryChoice *choice, const Container *container, size_t code_index) {
    choice->keeps[container_entry_of(container, code_index) - container->entries] = true;
}

// Of several entries for one target, nothing tells which the driver takes.
static void keep_target(EntryChoice *choice, const Container *container, Target target) {
    for (size_t i = 0; i < container->code_count; i++)
        if (target_compare(container->codes[i].target, target) == 0)
            keep_code(choice, container, i);
}

static void keep_for_group(EntryChoice *choice, const Container *container, Targets targets,
                           const Group *group) {
    for (size_t i = 0; i < container->code_count; i++)
        if (compat_may_choose(container_codes(container), i, group))
            keep_target(choice, container, container->codes[i].target);
    // A driver that passes over the best code today will load it once it is upgraded.
    Target best;
    if (slimmed_first_choice(targets, group->cc, &best))
        keep_target(choice, container, best);
}

// The highest PTX that the container has up to the wanted one. `a` and `f` PTX count only as named.
static void keep_ptx_up_to(EntryChoice *choice, const Container *container, Targets ptx,
                           Target wanted) {
    const Target *highest = NULL;
    FOR_EACH (target, ptx) {
        bool is_below =
            target->variant == VARIANT_PLAIN && capability_compare(target->cc, wanted.cc) <= 0;
        if (is_below || target_compare(*target, wanted) == 0)
            highest = target;
    }
    if (highest)
        keep_target(choice, container, *highest);
}

static void keep_for_the_future(EntryChoice *choice, const Container *container, Targets targets,
                                const Policy *policy) {
    Targets ptx = targets_of_kind(targets, CODE_PTX);
    Targets wanted = policy->ptx_targets;
    if (policy->ptx == PTX_HIGHEST) {
        Targets plain = {0};
        FOR_EACH (target, ptx)
            if (target->variant == VARIANT_PLAIN)
                VEC_PUSH(plain, *target);
        wanted = targets_for_future_gpus(plain);
    }
    FOR_EACH (target, wanted)
        keep_ptx_up_to(choice, container, ptx, *target);
}

// Marks what the fleet needs, and what is not understood. That may be nothing.
static void choice_make(EntryChoice *choice, const Container *container, const Needs *needs) {
    for (size_t i = 0; i < container->entry_count; i++) {
        const FatbinEntry *entry = &container->entries[i];
        choice->keeps[i] = entry->code_count == 0 || entry->kind == ENTRY_TILE_IR;
    }
    Targets targets = codes_targets(container_codes(container));
    FOR_EACH (group, needs->fleet)
        keep_for_group(choice, container, targets, group);
    keep_for_the_future(choice, container, targets, needs->policy);
}

// Marks every cubin that some group can run. A device link takes the target that it is told to,
// which need not be the best one for any group.
static void choice_keep_runnable(EntryChoice *choice, const Container *container, Fleet fleet) {
    for (size_t i = 0; i < container->code_count; i++) {
        Target target = container->codes[i].target;
        FOR_EACH (group, fleet)
            if (target.kind == CODE_CUBIN && compat_target_fits(target, group->cc))
                keep_code(choice, container, i);
    }
}

// Marks the smallest cubin or PTX, unless one is marked already.
static void choice_keep_one(EntryChoice *choice, const Container *container) {
    const FatbinEntry *smallest = NULL;
    for (size_t i = 0; i < container->entry_count; i++) {
        const FatbinEntry *entry = &container->entries[i];
        if (entry->kind != ENTRY_CUBIN && entry->kind != ENTRY_PTX)
            continue;
        if (choice->keeps[i])
            return;
        if (!smallest || entry->payload_size < smallest->payload_size)
            smallest = entry;
    }
    if (smallest)
        choice->keeps[smallest - container->entries] = true;
}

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

static uint64_t kept_payload_size(const KeptEntry *entry) {
    return entry->loses_its_code ? SHORTEST_PAYLOAD : entry->payload_size;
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

static SlimRecord record_of(const Container *container, const EntryChoice *choice) {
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

static Draft draft_of(const Container *container, const EntryChoice *choice) {
    Draft draft = {.edit = {.offset = container->bytes.start, .old_size = container->bytes.size}};
    for (size_t i = 0; i < container->entry_count; i++) {
        const FatbinEntry *entry = &container->entries[i];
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
        EntryChoice choice;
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

enum { REWRITE_BLOCK_SIZE = 256 << 10, PAGE_SIZE = 4 << 10 };

// Edits count their offsets from the start of the file that holds `old`.
typedef struct {
    Blob old;
    File *output;
    uint64_t position;
    unsigned char *block;
} Writer;

static bool put(Writer *writer, const void *bytes, size_t size) {
    uint64_t offset = writer->position - writer->old.start;
    writer->position += size;
    return size == 0 || file_write_at(writer->output, offset, bytes, size);
}

static bool is_page_of_zeros(const unsigned char *bytes, size_t size) {
    static const unsigned char ZEROS[PAGE_SIZE];
    return size >= PAGE_SIZE && memcmp(bytes, ZEROS, PAGE_SIZE) == 0;
}

// This keeps the holes of a file that is slimmed for a second time.
static bool put_all_but_zeros(Writer *writer, const unsigned char *bytes, size_t size) {
    size_t written = 0;
    for (size_t at = 0; at < size; at += PAGE_SIZE) {
        if (!is_page_of_zeros(bytes + at, size - at))
            continue;
        if (!put(writer, bytes + written, at - written))
            return false;
        writer->position += PAGE_SIZE;
        written = at + PAGE_SIZE;
    }
    return put(writer, bytes + written, size - written);
}

static bool copy(Writer *writer, uint64_t from, uint64_t end) {
    while (from < end) {
        size_t size = REWRITE_BLOCK_SIZE;
        if (end - from < size)
            size = (size_t)(end - from);
        if (!blob_read(writer->old, from - writer->old.start, writer->block, size) ||
            !put_all_but_zeros(writer, writer->block, size))
            return false;
        from += size;
    }
    return true;
}

static bool write_entry(Writer *writer, const KeptEntry *entry) {
    unsigned char header[SHORTEST_HEADER];
    if (!blob_read(writer->old, entry->offset - writer->old.start, header, sizeof header))
        return false;
    write_u32(header + FIELD_HEADER_SIZE, (uint32_t)(entry->header_size + entry->mark.size));
    if (entry->loses_its_code) {
        write_u64(header + FIELD_PAYLOAD_SIZE, kept_payload_size(entry));
        write_u32(header + FIELD_PACKED_SIZE, 0);
    }
    uint64_t payload = entry->offset + entry->header_size;
    if (!put(writer, header, sizeof header) ||
        !copy(writer, entry->offset + sizeof header, payload) ||
        !put(writer, entry->mark.data, entry->mark.size))
        return false;
    return entry->loses_its_code || copy(writer, payload, payload + entry->payload_size);
}

static bool write_container(Writer *writer, const Edit *edit) {
    unsigned char length[sizeof(uint64_t)];
    write_u64(length, edit_new_size(edit) - CONTAINER_HEADER_SIZE);
    if (!put(writer, CONTAINER_START, CONTAINER_START_SIZE) || !put(writer, length, sizeof length))
        return false;
    FOR_EACH (entry, edit->kept)
        if (!write_entry(writer, entry))
            return false;
    writer->position = edit->offset + edit->old_size;
    return true;
}

static bool write_all(Writer *writer, Edits edits) {
    FOR_EACH (edit, edits)
        if (!copy(writer, writer->position, edit->offset) || !write_container(writer, edit))
            return false;
    return copy(writer, writer->position, writer->old.start + writer->old.size);
}

bool rewrite_with_edits(Blob old, Edits edits, File *output) {
    Writer writer = {old, output, old.start, heap_resize(NULL, REWRITE_BLOCK_SIZE)};
    bool ok = file_set_size(output, old.size) && write_all(&writer, edits);
    free(writer.block);
    return ok;
}
