#include "base/accept.h"

#include "base/glob.h"

#define PATH_SEPARATORS "/!"
#define REASON_TO_REPLACE "say why"

// pip takes Flash_Attn, flash.attn and flash-attn for one name.
static const char *comparable_package_name(const char *name) {
    char *plain = text_lower(name);
    for (char *letter = plain; *letter; letter++)
        if (is_one_of(*letter, "_."))
            *letter = '-';
    return plain;
}

static bool package_pattern_fits(const char *pattern, const FindingSubject *subject) {
    if (!subject->package)
        return false;
    const char *title = subject->package;
    if (strchr(pattern, ' '))
        title = text_format("%s %s", subject->package, text_or(subject->version, ""));
    return glob_matches(comparable_package_name(pattern), comparable_package_name(title));
}

// One inventory serves Linux and Windows.
static char *with_forward_slashes(const char *path) {
    char *copy = text_copy(path);
    for (char *letter = copy; *letter; letter++)
        if (*letter == '\\')
            *letter = '/';
    return copy;
}

// The pattern must fit a run of whole parts of the path.
static bool file_pattern_fits(const char *pattern, const char *path) {
    if (!path)
        return false;
    char *wanted = text_copy(text_or(text_after(pattern, "./"), pattern));
    if (strlen(wanted) > 1 && text_ends(wanted, "/"))
        wanted[strlen(wanted) - 1] = '\0';
    char *parts = with_forward_slashes(path);
    for (size_t end = strlen(parts); end > 0; end--) {
        if (parts[end] && !is_one_of(parts[end], PATH_SEPARATORS))
            continue;
        parts[end] = '\0';
        for (size_t start = 0; start < end; start++)
            if ((!start || is_one_of(parts[start - 1], PATH_SEPARATORS)) &&
                glob_matches(wanted, parts + start))
                return true;
    }
    return false;
}

static bool group_words_fit(Strings words, const FindingGroup *group) {
    if (!group)
        return false;
    FOR_EACH (word, words)
        if (text_equal(*word, group->name) || strings_contain(group->tags, *word))
            return true;
    return false;
}

bool acceptance_covers(const Acceptance *entry, const char *code, const FindingSubject *subject,
                       const FindingGroup *group) {
    if (entry->code && !text_equal(entry->code, code))
        return false;
    if (entry->groups.count && !group_words_fit(entry->groups, group))
        return false;
    if (entry->package && !package_pattern_fits(entry->package, subject))
        return false;
    return !entry->file || file_pattern_fits(entry->file, subject->file);
}

const char *acceptance_to_paste(const char *code, const FindingSubject *subject,
                                FindingGroups groups) {
    Buffer line = {0};
    buffer_add(&line, "- {");
    if (subject->package)
        buffer_printf(&line, "package: %s, ", text_double_quoted(glob_escaped(subject->package)));
    if (subject->file)
        buffer_printf(&line, "file: %s, ",
                      text_double_quoted(glob_escaped(with_forward_slashes(subject->file))));
    Strings names = {0};
    FOR_EACH (group, groups)
        strings_add_unique(&names, text_double_quoted(group->name));
    if (names.count)
        buffer_printf(&line, "groups: [%s], ", strings_join(names, ", "));
    buffer_printf(&line, "code: %s, reason: %s}", code, REASON_TO_REPLACE);
    return buffer_text(&line);
}
