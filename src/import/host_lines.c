#include "import/host_lines.h"

#include "base/arena.h"

typedef struct {
    HostOutputs outputs;
    Map by_hosts;
} Sorter;

// `hosts` is "" for lines without one. srun's task numbers tell hosts apart, but do not name them.
static HostOutput *output_of(Sorter *sorter, const char *hosts) {
    HostOutput *output = map_get(&sorter->by_hosts, hosts);
    if (!output) {
        output = arena_alloc(sizeof *output);
        output->is_remote = *hosts;
        output->hosts = *hosts && !text_is_made_of(hosts, DIGITS) ? hosts : NULL;
        map_set(&sorter->by_hosts, hosts, output);
        VEC_PUSH(sorter->outputs, output);
    }
    return output;
}

// The length of "host" in "host: text", or 0.
static size_t prefix_size(const char *line) {
    size_t size = 0;
    while (is_alphanumeric(line[size]) || is_one_of(line[size], "._-"))
        size++;
    return line[size] == ':' && (!line[size + 1] || is_one_of(line[size + 1], BLANKS)) ? size : 0;
}

static const char *unindented(const char *line) {
    return line + strspn(line, BLANKS);
}

// What follows "pdsh@login: " or "clush: ", or NULL.
static const char *launcher_message(const char *line) {
    return text_starts(line, "pdsh@") || text_starts(line, "clush: ") ? text_past(line, ": ")
                                                                      : NULL;
}

static bool is_rule(const char *line) {
    const char *trimmed = *line == '-' ? text_trim(line) : "";
    return strlen(trimmed) >= 3 && text_is_made_of(trimmed, "-");
}

// collect_env has lines like "OS: Ubuntu" too, but they are few.
static bool has_prefixes(const Input *input) {
    size_t lines = 0, prefixed = 0;
    FOR_EACH (line, input->lines) {
        lines += !input_line_is_empty(*line);
        prefixed += prefix_size(unindented(*line)) || launcher_message(*line);
    }
    return prefixed * 3 >= lines * 2;
}

// "gpu[1-3] (3): exited with exit code 1", "gpu1: ssh exited with exit code 2"
static void add_failure(Sorter *sorter, const char *message) {
    const char *reason = text_past(message, ": ");
    const char *hosts = text_until(message, ": ");
    if (!reason || !*hosts || (message[strlen(hosts)] == ' ' && message[strlen(hosts) + 1] != '('))
        return;
    HostOutput *output = output_of(sorter, hosts);
    output->failure = output->failure ? output->failure : reason;
}

HostOutputs host_lines_sort(const Input *input) {
    Sorter sorter = {0};
    Strings lines = input->lines;
    bool prefixed = has_prefixes(input);
    const char *block = "";
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i], *bare = unindented(line);
        size_t size = prefixed ? prefix_size(bare) : 0;
        if (input_line_is_empty(line) || text_starts(line, "srun: ") ||
            text_starts(line, "Warning: "))
            continue;
        if (launcher_message(line)) {
            add_failure(&sorter, launcher_message(line));
        } else if (is_rule(line) && i + 2 < lines.count && is_rule(lines.items[i + 2])) {
            block = text_until(unindented(lines.items[i + 1]), BLANKS);
            output_of(&sorter, block);
            i += 2;
        } else {
            HostOutput *output = output_of(&sorter, size ? text_slice(bare, size) : block);
            VEC_PUSH(output->lines, (HostLine){text_trim(size ? bare + size + 1 : bare), i});
        }
    }
    return sorter.outputs;
}
