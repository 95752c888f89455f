#include "inventory/source.h"

#include "base/arena.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RAW_SIZE = 64 * 1024, LONGEST_PROMPT = 300 };

typedef enum { ENCODING_UNSEEN, ENCODING_UTF8, ENCODING_UTF16_LE, ENCODING_UTF16_BE } Encoding;

struct Source {
    const char *name, *error;
    int fd; // -1 for memory
    const unsigned char *memory;
    size_t memory_size;
    uint64_t total, limit;
    Encoding encoding;
    uint32_t high_surrogate;
    bool at_end, after_cr, holds_c2, mid_line;
    size_t position, size; // in the window
    char window[RAW_SIZE * 2];
};

Source *source_from_memory(const char *name, const void *bytes, size_t size) {
    Source *source = arena_alloc(sizeof *source);
    source->name = name;
    source->fd = -1;
    source->memory = bytes;
    source->memory_size = size;
    source->limit = UINT64_MAX;
    return source;
}

Source *source_open(const char *path, Diagnostics *diags) {
    bool is_stdin = text_equal(path, "-");
    int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        diag_bad_input(diags, path, text_format("cannot open it: %s", strerror(errno)),
                       "check the path");
        return NULL;
    }
    Source *source = source_from_memory(is_stdin ? "<stdin>" : path, NULL, 0);
    source->fd = fd;
    return source;
}

void source_close(Source *source) {
    if (source->fd > STDIN_FILENO)
        close(source->fd);
}

const char *source_name(const Source *source) {
    return source->name;
}

static void check_size(Source *source, uint64_t size) {
    if (size > source->limit)
        source->error = text_format("it is larger than %u MiB, which is the limit",
                                    (unsigned)(source->limit >> 20));
}

void source_limit(Source *source, unsigned mebibytes) {
    struct stat info;
    source->limit = (uint64_t)mebibytes << 20;
    if (source->fd >= 0 && fstat(source->fd, &info) == 0 && S_ISREG(info.st_mode))
        check_size(source, (uint64_t)info.st_size);
}

static size_t read_raw(Source *source, unsigned char *raw) {
    size_t size = 0;
    if (source->fd < 0 && source->memory_size > source->total) {
        size = source->memory_size - source->total < RAW_SIZE ? source->memory_size - source->total
                                                              : RAW_SIZE;
        memcpy(raw, source->memory + source->total, size);
    }
    while (source->fd >= 0 && size < RAW_SIZE) {
        ssize_t got = read(source->fd, raw + size, RAW_SIZE - size);
        if (got < 0)
            source->error = text_format("cannot read it: %s", strerror(errno));
        if (got <= 0)
            break;
        size += (size_t)got;
    }
    source->at_end = size < RAW_SIZE;
    check_size(source, source->total += size);
    return size;
}

// Returns the length of the byte-order mark.
static size_t detect_encoding(Source *source, const unsigned char *raw, size_t size) {
    source->encoding = ENCODING_UTF8;
    if (size >= 3 && memcmp(raw, "\xef\xbb\xbf", 3) == 0)
        return 3;
    if (size < 2)
        return 0;
    if ((raw[0] == 0xff && raw[1] == 0xfe) || (raw[0] && !raw[1]))
        source->encoding = ENCODING_UTF16_LE;
    if ((raw[0] == 0xfe && raw[1] == 0xff) || (!raw[0] && raw[1]))
        source->encoding = ENCODING_UTF16_BE;
    return source->encoding != ENCODING_UTF8 && raw[0] && raw[1] ? 2 : 0;
}

// Line ends become LF. A no-break space, C2 A0, which comes with text from a web page, becomes a
// space.
static inline void put_byte(Source *source, uint32_t byte) {
    if (source->holds_c2 && byte == 0xa0)
        byte = ' ';
    else if (source->holds_c2)
        source->window[source->size++] = '\xc2';
    source->holds_c2 = byte == 0xc2;
    if (!source->holds_c2 && (byte != '\n' || !source->after_cr))
        source->window[source->size++] = (char)(byte == '\r' ? '\n' : byte);
    source->after_cr = byte == '\r';
}

static void put_utf16_unit(Source *source, uint32_t unit) {
    if (unit >= 0xd800 && unit < 0xdc00) {
        source->high_surrogate = unit;
        return;
    }
    if (unit >= 0xdc00 && unit < 0xe000 && source->high_surrogate)
        unit = 0x10000 + ((source->high_surrogate & 0x3ff) << 10 | (unit & 0x3ff));
    source->high_surrogate = 0;
    int extra = (unit >= 0x80) + (unit >= 0x800) + (unit >= 0x10000);
    put_byte(source, extra ? ((0xff80U >> extra) & 0xff) | unit >> (6 * extra) : unit);
    while (extra--)
        put_byte(source, 0x80 | ((unit >> (6 * extra)) & 0x3f));
}

static bool is_pasted_command(const char *line) {
    static const char *const starts[] = {
        "```", "sinfo -", "scontrol show ", "kubectl get ", "nvidia-smi -", "pdsh -", "clush -"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts(line, starts[i]))
            return true;
    return false;
}

// "$ ", "me@login:~$ ", "(env) [me@login dir]# ", "me@mac ~ % ", "bash-5.1$ ", "PS C:\> "
static bool is_prompt(const char *line) {
    if (*line == '(' && strstr(line, ") "))
        line = strstr(line, ") ") + 2;
    size_t first = strcspn(line, " ");
    if (first == 1 && is_one_of(*line, "$%>"))
        return true;
    bool has_user = memchr(line, '@', first) && !memchr(line, '=', first) &&
                    (first == 0 || line[first - 1] != ':');
    if (!has_user && !text_starts(line, "PS ") && !text_starts(line, "bash-") &&
        !text_starts(line, "sh-"))
        return first && line[first - 1] == '$' && !memchr(line, '|', first);
    for (const char *c = line; *c; c++)
        if (is_one_of(*c, "$#%>") && (c[1] == ' ' || !c[1]))
            return true;
    return false;
}

static void blank_prompts(Source *source) {
    char *end = source->window + source->size;
    for (char *line = source->window, *next; line < end; line = next + 1) {
        next = strchrnul(line, '\n');
        bool whole = !source->mid_line && (next < end || source->at_end);
        source->mid_line = next == end;
        if (!whole || is_one_of(*line, " \t\n#-"))
            continue;
        char start[LONGEST_PROMPT + 1] = "";
        memcpy(start, line, next - line < LONGEST_PROMPT ? (size_t)(next - line) : LONGEST_PROMPT);
        if (is_prompt(start) || is_pasted_command(start))
            memset(line, ' ', (size_t)(next - line));
    }
}

static void fill_window(Source *source) {
    unsigned char raw[RAW_SIZE];
    size_t size = source->at_end || source->error ? 0 : read_raw(source, raw);
    size_t i = source->encoding == ENCODING_UNSEEN ? detect_encoding(source, raw, size) : 0;
    source->position = source->size = 0;
    if (source->encoding == ENCODING_UTF8) {
        for (; i < size; i++)
            put_byte(source, raw[i]);
    }
    for (size_t high = source->encoding == ENCODING_UTF16_LE; i + 1 < size; i += 2)
        put_utf16_unit(source, (uint32_t)raw[i + high] << 8 | raw[i + 1 - high]);
    if (memchr(source->window, '\0', source->size))
        source->error = "it holds NUL bytes, so it is not text in UTF-8 or UTF-16; a spreadsheet "
                        "must be saved as CSV, and a compressed file unpacked";
    if (source->error)
        source->size = 0;
    source->window[source->size] = '\0';
    blank_prompts(source);
}

const char *source_peek(Source *source) {
    if (source->encoding == ENCODING_UNSEEN)
        fill_window(source);
    return source->window;
}

size_t source_read(Source *source, char *out, size_t capacity) {
    if (source->position == source->size)
        fill_window(source);
    size_t size = source->error ? 0 : source->size - source->position;
    size = size < capacity ? size : capacity;
    memcpy(out, source->window + source->position, size);
    source->position += size;
    return size;
}

// A byte-order mark, where files were joined by cat, or a colour code, as grep --color leaves.
static size_t unseen_size(const char *text) {
    if (text[0] == '\033' && text[1] == '[') {
        size_t end = 2 + strspn(text + 2, DIGITS ";");
        return is_one_of(text[end], "mK") ? end + 1 : 0;
    }
    return text[0] == '\xef' && text_starts(text, "\xef\xbb\xbf") ? 3 : 0;
}

Strings source_lines(Source *source) {
    Buffer text = {0};
    char block[RAW_SIZE];
    for (size_t size; (size = source_read(source, block, sizeof block));)
        buffer_add_bytes(&text, block, size);
    char *out = text.data;
    for (const char *in = text.data; in && *in;) {
        size_t unseen = unseen_size(in);
        if (!unseen)
            *out++ = *in++;
        in += unseen;
    }
    if (out)
        *out = '\0';
    Strings lines = {0};
    for (const char *line; (line = strsep(&text.data, "\n"));)
        VEC_PUSH(lines, line);
    return lines;
}

bool source_failed(const Source *source, Diagnostics *diags) {
    if (source->error)
        diag_bad_input(diags, source->name, source->error, NULL);
    return source->error != NULL;
}
