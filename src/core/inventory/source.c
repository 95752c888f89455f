#include "core/inventory/source.h"

#include "base/arena.h"
#include "os/bytes.h"
#include "os/handle.h"

enum {
    RAW_SIZE = 64 * 1024,
    SOURCE_MEBIBYTE = 1024 * 1024,
    LONGEST_UTF16_CHARACTER = 4,
    LONGEST_PROMPT = 300,
    FILE_SIGNATURE_SIZE = 16
};

#define UTF8_BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"
#define ESCAPE "\033"

typedef enum { ENCODING_UTF8, ENCODING_UTF16_LITTLE, ENCODING_UTF16_BIG } Encoding;

struct Source {
    const char *name;
    const char *error;
    Arena *arena; // the one it was made in, where its window must stay
    size_t line_number;
    bool at_end;
    Buffer window;   // text that is ready
    size_t position; // of its first unread byte

    // The text comes from a file, from memory, or through a filter.
    File *file;
    const char *memory;
    size_t memory_size;
    Source *parent;
    SourceFilter filter;
    void *filter_context;

    uint64_t bytes_read;
    uint64_t limit;
    Encoding encoding;
    char cut_character[LONGEST_UTF16_CHARACTER]; // the start of one that the last read cut short
    size_t cut_size;
    bool after_carriage_return;
    bool allows_nul_bytes;
};

static Source *new_source(const char *name) {
    Source *source = arena_alloc(sizeof *source);
    source->name = name;
    source->arena = arena_current();
    source->line_number = 1;
    source->limit = UINT64_MAX;
    return source;
}

Source *source_from_memory(const char *name, const void *bytes, size_t size) {
    Source *source = new_source(name);
    source->memory = bytes;
    source->memory_size = size;
    return source;
}

Source *source_open(const char *path, Diagnostics *diags) {
    if (text_equal(path, "-")) {
        Source *source = new_source("<stdin>");
        source->file = file_standard_input();
        return source;
    }
    File *file = file_open_stream(path);
    if (!file) {
        diag_bad_input(diags, path, text_format("cannot open it: %s", os_error_text()),
                       "check the path");
        return NULL;
    }
    Source *source = new_source(path);
    source->file = file;
    return source;
}

Source *source_filtered(Source *parent, SourceFilter filter, void *context) {
    Source *source = new_source(parent->name);
    source->line_number = parent->line_number;
    source->parent = parent;
    source->filter = filter;
    source->filter_context = context;
    return source;
}

void source_close(Source *source) {
    file_close(source->file);
}

const char *source_name(const Source *source) {
    return source->name;
}

size_t source_line_number(const Source *source) {
    return source->line_number;
}

static void check_size(Source *source, uint64_t size) {
    if (size > source->limit)
        source->error = text_format("it is larger than %u MiB, which is the limit",
                                    (unsigned)(source->limit / SOURCE_MEBIBYTE));
}

void source_limit(Source *source, unsigned mebibytes) {
    source->limit = (uint64_t)mebibytes * SOURCE_MEBIBYTE;
    FileInfo info;
    if (source->file && file_info(source->file, &info) && info.kind == PATH_FILE)
        check_size(source, info.size);
}

void source_allow_nul_bytes(Source *source) {
    source->allows_nul_bytes = true;
}

bool source_failed(const Source *source, Diagnostics *diags) {
    if (source->error)
        diag_bad_input(diags, source->name, source->error, NULL);
    return source->error != NULL;
}

static size_t read_raw(Source *source, char *raw) {
    size_t size = 0;
    if (source->file) {
        if (!file_read_next(source->file, raw, RAW_SIZE, &size))
            source->error = text_format("cannot read it: %s", os_error_text());
    } else if (source->bytes_read < source->memory_size) {
        size = size_min(source->memory_size - (size_t)source->bytes_read, RAW_SIZE);
        memcpy(raw, source->memory + source->bytes_read, size);
    }
    source->at_end = size < RAW_SIZE;
    source->bytes_read += size;
    check_size(source, source->bytes_read);
    return size;
}

// UTF-16 starts with its byte-order mark, or with an ASCII character, whose other byte is zero.
static Encoding encoding_of_source(const char *raw, size_t size) {
    if (size < 2)
        return ENCODING_UTF8;
    if (memcmp(raw, "\xff\xfe", 2) == 0 || (raw[0] && !raw[1]))
        return ENCODING_UTF16_LITTLE;
    if (memcmp(raw, "\xfe\xff", 2) == 0 || (!raw[0] && raw[1]))
        return ENCODING_UTF16_BIG;
    return ENCODING_UTF8;
}

static void add_utf16(Source *source, const char *raw, size_t size) {
    Utf16Order order = UTF16_LITTLE_ENDIAN;
    if (source->encoding == ENCODING_UTF16_BIG)
        order = UTF16_BIG_ENDIAN;
    size_t used = 0;
    if (!utf16_to_utf8(raw, size, order, &source->window, &used)) {
        source->error = "it is not text in UTF-8 or UTF-16, or the system lacks iconv's converter "
                        "for UTF-16; save it as UTF-8";
        return;
    }
    source->cut_size = size_min(size - used, sizeof source->cut_character);
    memcpy(source->cut_character, raw + used, source->cut_size);
}

// Turns CRLF and a lone CR into LF, in the window from this offset on.
static void unify_line_ends(Source *source, size_t offset) {
    Buffer *window = &source->window;
    if (!source->after_carriage_return && !strchr(window->data + offset, '\r'))
        return;
    size_t kept = offset;
    for (size_t i = offset; i < window->size; i++) {
        char character = window->data[i];
        if (character == '\r')
            window->data[kept++] = '\n';
        else if (character != '\n' || !source->after_carriage_return)
            window->data[kept++] = character;
        source->after_carriage_return = character == '\r';
    }
    window->size = kept;
    window->data[kept] = '\0';
}

static void blank_nul_bytes(Buffer *window, size_t offset) {
    for (size_t i = offset; i < window->size; i++)
        if (!window->data[i])
            window->data[i] = ' ';
}

static void add_from_bytes(Source *source) {
    char raw[LONGEST_UTF16_CHARACTER + RAW_SIZE];
    bool is_first_read = source->bytes_read == 0;
    memcpy(raw, source->cut_character, source->cut_size);
    size_t size = source->cut_size + read_raw(source, raw + source->cut_size);
    if (is_first_read)
        source->encoding = encoding_of_source(raw, size);

    size_t offset = source->window.size;
    if (source->encoding == ENCODING_UTF8)
        buffer_add_bytes(&source->window, raw, size);
    else
        add_utf16(source, raw, size);
    if (source->window.size == offset)
        return;
    if (source->allows_nul_bytes)
        blank_nul_bytes(&source->window, is_first_read ? FILE_SIGNATURE_SIZE : offset);
    if (memchr(source->window.data + offset, '\0', source->window.size - offset))
        source->error = "it holds NUL bytes, so it is not text in UTF-8 or UTF-16; a spreadsheet "
                        "must be saved as CSV, and a compressed file unpacked";
    unify_line_ends(source, offset);
    if (is_first_read && text_starts(source->window.data, UTF8_BYTE_ORDER_MARK))
        source->position = strlen(UTF8_BYTE_ORDER_MARK);
}

static void add_from_filter(Source *source) {
    while (!source->at_end && source->window.size < RAW_SIZE)
        source->at_end = !source->filter(source->parent, source->filter_context, &source->window);
    source->error = source->parent->error;
}

static void drop_read_text(Source *source) {
    Buffer *window = &source->window;
    if (!source->position)
        return;
    window->size -= source->position;
    memmove(window->data, window->data + source->position, window->size + 1);
    source->position = 0;
}

const char *source_peek(Source *source) {
    while (!source->at_end && !source->error &&
           source->window.size - source->position < SOURCE_LOOKAHEAD) {
        Arena *callers = arena_use(source->arena);
        drop_read_text(source);
        if (source->filter)
            add_from_filter(source);
        else
            add_from_bytes(source);
        arena_use(callers);
    }
    return source->error ? "" : buffer_text(&source->window) + source->position;
}

void source_skip(Source *source, size_t size) {
    const char *cursor = buffer_text(&source->window) + source->position;
    const char *end = cursor + size;
    while ((cursor = memchr(cursor, '\n', (size_t)(end - cursor)))) {
        source->line_number++;
        cursor++;
    }
    source->position += size;
}

// Text that was pasted from a terminal or a web page.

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
    if (text_starts(text, UTF8_BYTE_ORDER_MARK))
        return strlen(UTF8_BYTE_ORDER_MARK);
    const char *parameters = text_after(text, ESCAPE "[");
    if (!parameters)
        return 0;
    const char *letter = parameters + strspn(parameters, DIGITS ";");
    return is_one_of(*letter, "mK") ? (size_t)(letter - text) + 1 : 0;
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
