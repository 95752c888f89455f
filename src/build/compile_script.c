#include "build/compile_script.h"

#include "build/names.h"
#include "build/windows_line.h"
#include "consumer/nvcc_args.h"
#include "os/path.h"

// Not every tool quotes its commands for a shell, so an operator counts only as a word of its own.
static const char OPERATORS[] = "&& || | ;";

typedef struct {
    CommandEntry next; // the program that is being read
    Strings exported;  // assignments to nvcc's variables, which hold for the later programs
    CommandEntries entries;
} Script;

// `raw` still has its quotes. A variable that starts a path, as in $SRC/a.cu, holds no options.
static bool may_expand_to_architectures(const char *raw) {
    const char *start = text_or(text_after(raw, "\""), raw);
    if (text_starts(start, "`") || text_starts(start, "$("))
        return true;
    if (text_starts(start, "$") || text_starts(start, "%"))
        return !strchr(start, '/');
    bool names_architecture = strstr(raw, "arch=") || strstr(raw, "code=") ||
                              text_starts(start, "sm_") || text_starts(start, "compute_");
    return names_architecture && strpbrk(raw, "$`%");
}

static void end_program(Script *script) {
    CommandEntry program = script->next;
    Strings words = program.arguments;
    script->next.arguments = (Strings){0};
    script->next.expansion = NULL;
    if (!words.count)
        return;
    if (words.count > 1 && text_is_among(words.items[0], "cd (cd")) {
        // cmd.exe's has /D before the folder.
        script->next.directory = path_from(program.directory, *VEC_LAST(words));
    } else if (text_equal(words.items[0], "export")) {
        FOR_EACH (word, words)
            if (text_starts(*word, "NVCC_"))
                VEC_PUSH(script->exported, *word);
    } else {
        program.arguments = (Strings){0};
        strings_add_all(&program.arguments, script->exported);
        strings_add_all(&program.arguments, words);
        VEC_PUSH(script->entries, program);
    }
}

static void add_word(Script *script, const char *word, const char *raw) {
    if (text_is_among(raw, OPERATORS)) {
        end_program(script);
        return;
    }
    bool is_last = text_ends(raw, ";") && !text_ends(raw, "\\;");
    if (is_last)
        word = text_slice(word, strlen(word) - 1);
    if (may_expand_to_architectures(raw))
        script->next.expansion = word;
    VEC_PUSH(script->next.arguments, word);
    if (is_last)
        end_program(script);
}

// The entry names one source, but each of several programs may have its own.
static void take_own_source(CommandEntry *program) {
    FOR_EACH (word, program->arguments)
        if (text_equal(path_name(*word), path_name(program->source)))
            return;
    FOR_EACH (word, program->arguments)
        if (name_is(NAME_SOURCE, *word))
            program->source = *word;
}

// CMake wraps a custom command in `cmd.exe /C "SCRIPT"`, and does not escape the quotes inside.
static const char *without_cmd(const char *command) {
    const char *script = text_past(command, " /C ");
    if (!script)
        return command;
    const char *program = text_lower(text_until(command, " "));
    if (!text_equal(program, "cmd") && !text_ends(program, "cmd.exe"))
        return command;
    script = text_trim(script);
    if (strlen(script) > 1 && script[0] == '"' && text_ends(script, "\""))
        return text_slice(script + 1, strlen(script) - 2);
    return script;
}

CommandEntries compile_script_split(const CommandEntry *entry) {
    Script script = {.next = *entry};
    if (entry->arguments.count || entry->is_target) {
        VEC_PUSH(script.entries, *entry);
        return script.entries;
    }
    Spans spans = {0};
    const char *command = entry->command;
    if (command_is_from_windows(entry))
        command = windows_line_as_posix(without_cmd(command));
    Strings words = nvcc_words(command, &spans);
    for (size_t i = 0; i < words.count; i++) {
        Span span = spans.items[i];
        const char *raw = text_slice(command + span.start, span.end - span.start);
        if (text_starts(raw, "#"))
            break;
        add_word(&script, words.items[i], raw);
    }
    end_program(&script);
    if (script.entries.count > 1)
        FOR_EACH (program, script.entries)
            take_own_source(program);
    return script.entries;
}
