#include "core/consumer/entry_list.h"

#include "base/arena.h"
#include "core/consumer/spelling.h"

// A pattern, taken apart at its braces.
typedef struct {
    const char *before;
    const char *example; // 90, 9.0 or HOPPER90
    const char *after;
} EntryPattern;

static EntryPattern entry_pattern_of(const char *text) {
    return (EntryPattern){
        .before = text_until(text, "{"),
        .example = text_until(text_past(text, "{"), "}"),
        .after = text_past(text, "}"),
    };
}

static const char *spell_entry(EntryPattern pattern, Target target) {
    const char *middle = target_number(target);
    if (strchr(pattern.example, '.'))
        middle = target_dotted(target);
    else if (is_letter(*pattern.example))
        middle = text_format("%s%s", text_upper(architecture_of(target.cc)->generation), middle);
    return text_format("%s%s%s", pattern.before, middle, pattern.after);
}

// The entry matches if the pattern spells the target at its first digit in just that way.
static bool entry_matches(EntryPattern pattern, const char *entry, Target *target) {
    const char *digits = entry + strcspn(entry, DIGITS);
    if (!target_scan_dotted(&digits, target) && !target_scan(&digits, target))
        return false;
    return text_equal_nocase(spell_entry(pattern, *target), entry);
}

static bool has_allowed_suffix(const Notation *notation, Target target) {
    if (target.variant == VARIANT_SPECIFIC)
        return strchr(notation->suffixes, 'a') != NULL;
    if (target.variant == VARIANT_FAMILY)
        return strchr(notation->suffixes, 'f') != NULL;
    return true;
}

// Whether the notation has an entry of this capability, with any suffix.
static bool knows_capability(const Notation *notation, Capability cc) {
    Strings entries = text_words(notation->entries, " ");
    FOR_EACH (entry, entries) {
        const char *limit = text_after(*entry, "..");
        const char *number = text_or(limit, *entry);
        Target listed;
        if (!target_scan(&number, &listed))
            continue;
        int order = capability_compare(cc, listed.cc);
        if (order == 0 || (limit && order < 0))
            return true;
    }
    return !entries.count;
}

bool entry_list_accepts(const Consumer *consumer, Target target) {
    const Notation *notation = consumer->notation;
    if (!has_allowed_suffix(notation, target))
        return false;
    if (!*notation->entries || text_starts(notation->entries, ".."))
        return knows_capability(notation, target.cc);
    return text_is_among(target_number(target), notation->entries);
}

const char *entry_list_remedy(const Consumer *consumer, Target refused) {
    const Notation *notation = consumer->notation;
    if (!has_allowed_suffix(notation, refused))
        return NULL;
    const char *limit = text_after(notation->entries, "..");
    if (limit)
        return text_format("%s takes nothing above %s", consumer->name, limit);
    Strings entries = text_words(notation->entries, " ");
    return text_format("%s takes only %s", consumer->name,
                       strings_sentence(entries, "and", entries.count));
}

const char *entry_list_write(const Consumer *consumer, Targets targets) {
    const Notation *notation = consumer->notation;
    if (notation->speller)
        return consumer_write(notation->speller, targets);
    EntryPattern pattern = entry_pattern_of(text_until(notation->patterns, " "));
    Strings entries = {0};
    FOR_EACH (target, targets)
        strings_add_unique(&entries, spell_entry(pattern, *target));
    if (entries.count == 1 && notation->repeats_lone_entry)
        return text_format("%s%s%s", entries.items[0], notation->separator, entries.items[0]);
    return strings_join(entries, notation->separator);
}

static void read_list_entry(const Consumer *consumer, const char *entry, ArchList *list) {
    Strings patterns = text_words(consumer->notation->patterns, " ");
    FOR_EACH (pattern, patterns) {
        if (text_equal(*pattern, "*"))
            return;
        Target target;
        if (entry_matches(entry_pattern_of(*pattern), entry, &target)) {
            targets_add(&list->targets, target);
            return;
        }
    }
    EntryPattern written = entry_pattern_of(patterns.items[0]);
    list_add_fault(list, entry,
                   text_format("is not valid for %s, whose entries look like %s%s%s",
                               consumer->name, written.before, written.example, written.after));
}

// A typed list may have a suffix that a plan would not choose, so this asks less than `accepts`.
static void drop_unknown(const Consumer *consumer, ArchList *list) {
    const Notation *notation = consumer->notation;
    Targets known = {0};
    FOR_EACH (target, list->targets) {
        if (has_allowed_suffix(notation, *target) && knows_capability(notation, target->cc))
            targets_add(&known, *target);
        else
            list_add_fault(list, target_name(*target),
                           text_format("is not built: %s", consumer_remedy(consumer, *target)));
    }
    list->targets = known;
}

void entry_list_read(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                     ArchList *list) {
    const Notation *notation = consumer->notation;
    if (notation->speller) {
        *list = consumer_read(notation->speller, text, toolkit);
    } else {
        const char *separators =
            text_format("%s%s", notation->separator, notation->other_separators);
        Strings entries = text_words(text, separators);
        FOR_EACH (entry, entries)
            read_list_entry(consumer, *entry, list);
    }
    drop_unknown(consumer, list);
}

const Consumer *entry_list_with_separator(const Consumer *consumer, const char *separator) {
    Notation *notation = arena_alloc(sizeof *notation);
    *notation = *consumer->notation;
    notation->separator = separator;
    Consumer *separated = arena_alloc(sizeof *separated);
    *separated = *consumer;
    separated->notation = notation;
    return separated;
}

// Bare lists, 80;90 and 8.0;9.0, for a project that has no row in data/projects.tsv. Nothing is
// known of the PTX that such a project adds, so every GPU must get a cubin.

static const Notation NUMBERS = {
    .patterns = "{90}",
    .separator = ";",
    .other_separators = ", ",
    .suffixes = "a f",
    .entries = "",
};

static const Notation DOTTED = {
    .patterns = "{9.0}",
    .separator = ";",
    .other_separators = ", ",
    .suffixes = "a f",
    .entries = "",
};

const Consumer CONSUMER_NUMBERS = {
    .id = "numbers",
    .name = "a list of numbers",
    .nvcc = SEARCH_ON_PATH,
    .ptx = PTX_RULE_NONE,
    .notation = &NUMBERS,
    .read = entry_list_read,
    .write = entry_list_write,
};

const Consumer CONSUMER_DOTTED = {
    .id = "dotted",
    .name = "a list of capabilities",
    .nvcc = SEARCH_ON_PATH,
    .ptx = PTX_RULE_NONE,
    .notation = &DOTTED,
    .read = entry_list_read,
    .write = entry_list_write,
};
