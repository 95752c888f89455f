#include "inventory/pasted.h"

#include "base/arena.h"

enum { LONGEST_PROMPT = 300 };

#define NO_BREAK_SPACE "\xc2\xa0"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define ESCAPE "\033"

static bool starts_with_known_command(const char *line) {
    static const char *const starts[] = {
        "```", "sinfo -", "scontrol show ", "kubectl get ", "nvidia-smi -", "pdsh -", "clush -"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts(line, starts[i]))
            return true;
    return false;
}

// "me@login:~$" and "[me@login" do, but "pdsh@login:" and "owner=me@site" do not.
static bool names_a_user(const char *word, size_t size) {
    return memchr(word, '@', size) && !memchr(word, '=', size) && word[size - 1] != ':';
}

static bool has_prompt_sign(const char *line) {
    for (const char *c = line; *c; c++)
        if (is_one_of(*c, "$#%>") && (c[1] == ' ' || !c[1]))
            return true;
    return false;
}

// No blank follows the sign of cmd's "C:\Users\me>".
static bool is_prompt_of_cmd(const char *line) {
    return is_letter(*line) && text_starts(line + 1, ":\\") && line[strcspn(line, ">(<")] == '>';
}

// Knows "$ ", "me@login:~$ ", "(env) [me@login dir]# ", "me@mac ~ % ", "bash-5.1$ " and "PS C:\> ".
static bool is_prompt(const char *line) {
    const char *environment_end = strstr(line, ") ");
    if (*line == '(' && environment_end)
        line = environment_end + strlen(") ");
    size_t first_size = strcspn(line, " ");
    if (!first_size)
        return false;
    if ((first_size == 1 && is_one_of(*line, "$%>")) || is_prompt_of_cmd(line))
        return true;
    bool names_a_shell =
        text_starts(line, "PS ") || text_starts(line, "bash-") || text_starts(line, "sh-");
    if (names_a_shell || names_a_user(line, first_size))
        return has_prompt_sign(line);
    return line[first_size - 1] == '$' && !memchr(line, '|', first_size);
}

bool pasted_is_command(const char *line) {
    if (is_one_of(*line, " \t\n#-"))
        return false;
    char start[LONGEST_PROMPT + 1];
    size_t size = size_min(strcspn(line, "\n"), LONGEST_PROMPT);
    memcpy(start, line, size);
    start[size] = '\0';
    return is_prompt(start) || starts_with_known_command(start);
}

// The length of the colour code or byte-order mark at the start of the text, or 0.
static size_t invisible_size(const char *text) {
    if (text_starts(text, BYTE_ORDER_MARK))
        return strlen(BYTE_ORDER_MARK);
    const char *parameters = text_after(text, ESCAPE "[");
    if (!parameters)
        return 0;
    const char *letter = parameters + strspn(parameters, DIGITS ";");
    if (!is_one_of(*letter, "mK"))
        return 0;
    return (size_t)(letter - text) + 1;
}

size_t pasted_clean(char *text) {
    char *out = text + strcspn(text, ESCAPE "\xc2\xef"); // the first byte of each of the three
    const char *in = out;
    while (*in) {
        size_t invisible = invisible_size(in);
        if (invisible) {
            in += invisible;
        } else if (text_starts(in, NO_BREAK_SPACE)) {
            *out++ = ' ';
            in += strlen(NO_BREAK_SPACE);
        } else {
            *out++ = *in++;
        }
    }
    *out = '\0';
    return (size_t)(out - text);
}

bool pasted_take_piece(Source *source, Buffer *out) {
    const char *text = source_peek(source);
    if (!*text)
        return false;
    size_t size = (size_t)(text_find_or_end(text, '\n') - text);
    if (text[size] == '\n')
        size++;
    size_t offset = out->size;
    buffer_add_bytes(out, text, size);
    source_skip(source, size);
    out->size = offset + pasted_clean(out->data + offset);
    return true;
}

typedef struct {
    size_t last_line_number; // of the line whose start was judged last
} CommandFilter;

static bool filter_commands(Source *source, void *context, Buffer *out) {
    CommandFilter *filter = context;
    bool at_line_start = source_line_number(source) != filter->last_line_number;
    filter->last_line_number = source_line_number(source);
    size_t offset = out->size;
    if (!pasted_take_piece(source, out))
        return false;
    char *line = out->data + offset;
    bool is_whole = text_ends(line, "\n") || !*source_peek(source);
    if (at_line_start && is_whole && pasted_is_command(line))
        memset(line, ' ', strcspn(line, "\n"));
    return true;
}

Source *pasted_without_commands(Source *source) {
    return source_filtered(source, filter_commands, arena_alloc(sizeof(CommandFilter)));
}
