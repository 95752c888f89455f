#include "read/compiles/shell_script.h"

#include "core/consumer/nvcc_args.h"
#include "os/env.h"
#include "os/path.h"
#include "read/compiles/build_names.h"

// By the rules of the C runtime, backslashes are special only before a double quote. There each
// pair stands for one, and an odd one makes the quote a plain character.
static const char *add_backslashes(Buffer *posix, const char *first) {
    size_t count = strspn(first, "\\");
    bool precedes_quote = first[count] == '"';
    size_t separators = count;
    if (precedes_quote)
        separators = count / 2;
    for (size_t i = 0; i < separators; i++)
        buffer_add_char(posix, '/');
    if (precedes_quote && count % 2)
        buffer_add_char(posix, '\\');
    return first + count;
}

const char *windows_line_as_posix(const char *line) {
    Buffer posix = {0};
    while (*line) {
        if (*line == '\\') {
            line = add_backslashes(&posix, line);
            continue;
        }
        if (*line == '\'')
            buffer_add_char(&posix, '\\');
        buffer_add_char(&posix, *line++);
    }
    return buffer_text(&posix);
}

static const char KEYWORDS_BEFORE_A_PROGRAM[] = "do then else {";

typedef struct {
    ScriptPrograms programs;
    ScriptProgram next;
    Strings outer_folders; // where each open bracket began
} Reader;

// Replaces the ~, $NAME or ${NAME} at the start of a path, as the shell will.
static const char *expand_start(const char *word) {
    if (text_starts(word, "~/") && env_get("HOME"))
        return path_join(env_get("HOME"), word + 2);
    const char *dollar = strchr(word, '$');
    if (!dollar)
        return word;
    const char *reference = text_until(dollar, "/");
    Strings names = text_words(reference, "${}");
    if (names.count != 1 || !env_get(names.items[0]))
        return word;
    return text_format("%s%s%s", text_slice(word, (size_t)(dollar - word)), env_get(names.items[0]),
                       dollar + strlen(reference));
}

// The words of a script, in which each operator between two programs has become ";".
static Strings script_words(const char *script) {
    Buffer spaced = {0};
    for (const char *c = script; *c; c++) {
        if (*c == '\\' && c[1] == '\n')
            c++;
        else if (*c == '&' && (c[1] == '>' || (c > script && c[-1] == '>')))
            continue;
        else if (is_one_of(*c, ";&|\n"))
            buffer_add(&spaced, " ; ");
        else
            buffer_add_char(&spaced, *c);
    }
    return nvcc_words(buffer_text(&spaced), NULL);
}

// Leaves out 2>&1, >log and their like, which would be taken for goals.
static Strings without_redirections(Strings words) {
    Strings kept = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (!is_one_of(word[strspn(word, DIGITS)], "<>"))
            VEC_PUSH(kept, word);
        else if (text_is_made_of(word + strspn(word, DIGITS), "<>"))
            i++;
    }
    return kept;
}

static void end_program(Reader *reader) {
    Strings words = reader->next.words;
    // An option may stand before the folder, as cmd.exe's /D does.
    if (words.count > 1 && text_is_among(text_lower(words.items[0]), "cd pushd"))
        reader->next.folder = path_from(reader->next.folder, *VEC_LAST(words));
    else if (words.count)
        VEC_PUSH(reader->programs, reader->next);
    reader->next.words = (Strings){0};
}

static void add_word(Reader *reader, const char *word) {
    if (!reader->next.words.count && text_is_among(word, KEYWORDS_BEFORE_A_PROGRAM))
        return;
    if (!reader->next.words.count && word[0] == '(') {
        VEC_PUSH(reader->outer_folders, reader->next.folder);
        word++;
    }
    bool closes = reader->outer_folders.count && text_ends(word, ")") && !strchr(word, '(');
    if (closes)
        word = text_slice(word, strlen(word) - 1);
    if (*word)
        VEC_PUSH(reader->next.words, expand_start(word));
    if (closes) {
        end_program(reader);
        reader->next.folder = *VEC_LAST(reader->outer_folders);
        reader->outer_folders.count--;
    }
}

ScriptPrograms shell_script_read(const char *script, const char *folder) {
    Reader reader = {.next.folder = folder};
    Strings words = without_redirections(script_words(script));
    FOR_EACH (word, words) {
        if (text_equal(*word, ";"))
            end_program(&reader);
        else
            add_word(&reader, *word);
    }
    end_program(&reader);
    return reader.programs;
}
