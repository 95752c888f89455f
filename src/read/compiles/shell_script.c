#include "read/compiles/shell_script.h"

#include "core/consumer/nvcc_args.h"
#include "os/env.h"
#include "os/path.h"
#include "read/compiles/build_names.h"

static const char KEYWORDS_BEFORE_A_PROGRAM[] = "do then else {";
static const char SCRIPT_OPERATORS[] = "&& || | ;";

typedef struct {
    ScriptKind kind;
    ScriptPrograms programs;
    ScriptProgram next;
    Strings outer_folders; // where each open bracket began
} ScriptReader;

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

// cmd drops the quotes around its script, and those inside it are not escaped.
const char *windows_cmd_script(const char *line) {
    const char *script = text_past(line, " /C ");
    const char *program = text_lower(text_until(line, " "));
    if (!script || (!text_equal(program, "cmd") && !text_ends(program, "cmd.exe")))
        return NULL;
    script = text_trim(script);
    if (strlen(script) > 1 && script[0] == '"' && text_ends(script, "\""))
        script = text_slice(script + 1, strlen(script) - 2);
    return windows_line_as_posix(script);
}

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

// The script without comments, and with " ; " for each operator that stands outside quotes.
static const char *with_operators_apart(const char *script) {
    Buffer spaced = {0};
    char quote = 0;
    for (const char *c = script; *c; c++) {
        bool is_in_redirection = *c == '&' && (c[1] == '>' || (c > script && c[-1] == '>'));
        bool starts_word = c == script || is_one_of(c[-1], BLANKS);
        if (*c == '\\' && c[1]) {
            if (c[1] != '\n')
                buffer_add_bytes(&spaced, c, 2);
            c++;
        } else if (!quote && *c == '#' && starts_word) {
            c += strcspn(c, "\n") - 1;
        } else if (!quote && is_one_of(*c, ";&|\n")) {
            buffer_add(&spaced, is_in_redirection ? "" : " ; ");
        } else {
            if (*c == quote)
                quote = '\0';
            else if (!quote && is_one_of(*c, "\"'"))
                quote = *c;
            buffer_add_char(&spaced, *c);
        }
    }
    return buffer_text(&spaced);
}

static void end_script_program(ScriptReader *reader) {
    ScriptProgram *next = &reader->next;
    const char *name = next->words.count ? text_lower(next->words.items[0]) : NULL;
    // An option may stand before the folder, as cmd.exe's /D does.
    if (next->words.count > 1 && text_is_among(name, "cd pushd")) {
        next->folder = path_from(next->folder, *VEC_LAST(next->words));
    } else if (text_equal(name, "export")) {
        FOR_EACH (word, next->words)
            if (strchr(*word, '='))
                VEC_PUSH(next->exported, *word);
    } else if (name) {
        VEC_PUSH(reader->programs, *next);
    }
    next->words = (Strings){0};
    next->written = (Strings){0};
}

static void add_script_word(ScriptReader *reader, const char *word, const char *written) {
    bool is_first = !reader->next.words.count;
    if (is_first && text_is_among(written, KEYWORDS_BEFORE_A_PROGRAM))
        return;
    if (is_first && written[0] == '(') {
        VEC_PUSH(reader->outer_folders, reader->next.folder);
        word++;
    }
    bool ends_program = text_ends(written, ";") && !text_ends(written, "\\;");
    bool closes = reader->outer_folders.count && text_ends(written, ")") && !strchr(word, '(');
    if (*word && (ends_program || closes))
        word = text_slice(word, strlen(word) - 1);
    if (*word) {
        VEC_PUSH(reader->next.words, reader->kind == SCRIPT_TO_RUN ? expand_start(word) : word);
        VEC_PUSH(reader->next.written, written);
    }
    if (ends_program || closes)
        end_script_program(reader);
    if (closes) {
        reader->next.folder = *VEC_LAST(reader->outer_folders);
        reader->outer_folders.count--;
    }
}

ScriptPrograms shell_script_read(const char *script, const char *folder, ScriptKind kind) {
    ScriptReader reader = {.kind = kind, .next.folder = folder};
    if (kind == SCRIPT_TO_RUN)
        script = with_operators_apart(script);
    Spans spans = {0};
    Strings words = nvcc_words(script, &spans);
    for (size_t i = 0; i < words.count; i++) {
        Span span = spans.items[i];
        const char *written = text_slice(script + span.start, span.end - span.start);
        const char *past_descriptor = written + strspn(written, DIGITS);
        if (written[0] == '#')
            break;
        if (text_is_among(written, SCRIPT_OPERATORS))
            end_script_program(&reader);
        else if (text_is_made_of(past_descriptor, "<>"))
            i++; // The next word is the file of a redirection.
        else if (!is_one_of(*past_descriptor, "<>"))
            add_script_word(&reader, words.items[i], written);
    }
    end_script_program(&reader);
    return reader.programs;
}
