// Sorts the output of pdsh, clush, dshbak and srun -l by its hosts.
#include "base/arena.h"
#include "commands/import/gpu_signs.h"
#include "commands/import/readers.h"

enum { LONGEST_HOST_PREFIX = 253, SHORTEST_RULE = 3 };

// Words that label a value, and are never hosts.
#define LABEL_WORDS                                                                                \
    "gpu gpus model name device card product graphics hardware driver vga info note warning "      \
    "error stdout stderr output debug srun cuda bash sh zsh"

// The lines that start with one word and a colon.
typedef struct {
    const char *word;
    bool is_host;
    bool has_failed; // one of its lines says that it could not answer
    Remote *remote;
    VEC(Line) lines;
} LinePrefix;

typedef struct {
    Input *input;
    Map by_word;
    VEC(LinePrefix *) all;
    Buffer key;
} HostSorter;

// The length of "host" in "host: text", or 0.
static size_t prefix_size(const char *line) {
    size_t size = 0;
    while (is_alphanumeric(line[size]) || is_one_of(line[size], "._-"))
        size++;
    if (size > LONGEST_HOST_PREFIX || line[size] != ':')
        return 0;
    if (line[size + 1] && !is_one_of(line[size + 1], BLANKS))
        return 0;
    return size;
}

static LinePrefix *prefix_named(HostSorter *sorter, const char *word, size_t size) {
    buffer_clear(&sorter->key);
    buffer_add_bytes(&sorter->key, word, size);
    LinePrefix *prefix = map_get(&sorter->by_word, sorter->key.data);
    if (!prefix) {
        prefix = arena_alloc(sizeof *prefix);
        prefix->word = text_slice(word, size);
        map_set(&sorter->by_word, prefix->word, prefix);
        VEC_PUSH(sorter->all, prefix);
    }
    return prefix;
}

// NULL for a line without one.
static LinePrefix *prefix_of(HostSorter *sorter, size_t index) {
    const char *text = input_text(sorter->input, index);
    size_t size = prefix_size(text);
    return size ? prefix_named(sorter, text, size) : NULL;
}

static const char *text_past_prefix(const Input *input, size_t index) {
    const char *rest = strchr(input->lines[index].text, ':') + 1;
    return rest + (*rest == ' ');
}

// "GPU0" and "CUDA1" number a device, while "gpu0" may well be a host.
static bool is_label(const char *word) {
    if (text_starts(word, "GPU") || text_starts_nocase(word, "cuda"))
        return text_is_among(text_lower(text_until(word, DIGITS)), LABEL_WORDS) &&
               strlen(word) <= strlen("CUDA0");
    return text_is_among(text_lower(word), LABEL_WORDS);
}

static bool shows_a_host(const char *word, const char *rest) {
    rest += strspn(rest, BLANKS);
    if (is_label(word))
        return false;
    if (strstr(rest, "| NVIDIA-SMI") || key_values_is_from_a_gpu_tool(rest) ||
        is_smi_csv_line(rest))
        return true;
    // A name, a number or an error may follow any kind of word, so the word must tell too.
    if (text_looks_like_hosts(word)) {
        bool is_capability = strchr(rest, '.') && capability_is_known(capability_of(rest));
        return text_is_gpu_name(rest) || text_is_failed_query(rest) || is_capability;
    }
    if (!text_is_gpu_name(rest))
        return false;
    bool is_task_number = text_is_made_of(word, DIGITS);
    return is_task_number ||
           (text_starts_as_drivers_name(rest) && text_equal(word, text_lower(word)));
}

// What follows "pdsh@login: " or "clush: ", or NULL.
static const char *launcher_message(const char *line) {
    if (text_starts(line, "pdsh@") || text_starts(line, "clush: "))
        return text_past(line, ": ");
    return NULL;
}

static Remote *new_remote(Remotes *remotes, const char *hosts, const char *place) {
    Remote *remote = arena_alloc(sizeof *remote);
    // srun's task numbers tell hosts apart, but do not name them.
    if (!text_is_made_of(hosts, DIGITS))
        remote->hosts = hosts;
    remote->place = place;
    VEC_PUSH(*remotes, remote);
    return remote;
}

static Remote *remote_of(HostSorter *sorter, LinePrefix *prefix, size_t index) {
    if (!prefix->remote)
        prefix->remote =
            new_remote(sorter->input->remotes, prefix->word, input_place(sorter->input, index));
    return prefix->remote;
}

// Reads "gpu[1-3] (3): exited with exit code 1" and "gpu1: ssh exited with exit code 2".
static void read_launcher_message(HostSorter *sorter, size_t index, const char *message) {
    const char *reason = text_past(message, ": ");
    size_t size = strcspn(message, ": ");
    if (!reason || !size || (message[size] == ' ' && message[size + 1] != '('))
        return;
    LinePrefix *prefix = prefix_named(sorter, message, size);
    prefix->is_host = true;
    Remote *remote = remote_of(sorter, prefix, index);
    remote->complaint = text_or(remote->complaint, text_excerpt(reason));
    sorter->input->lines[index].used = true;
}

static void find_hosts(HostSorter *sorter) {
    for (size_t i = 0; i < sorter->input->count; i++) {
        const char *message = launcher_message(sorter->input->lines[i].text);
        if (message) {
            read_launcher_message(sorter, i, message);
            continue;
        }
        LinePrefix *prefix = prefix_of(sorter, i);
        if (!prefix || prefix->is_host)
            continue;
        const char *rest = text_past_prefix(sorter->input, i);
        prefix->is_host = shows_a_host(prefix->word, rest);
        if (text_is_failed_query(rest))
            prefix->has_failed = true;
    }
}

static const char *host_stem_of(const char *host) {
    return text_until(host, DIGITS);
}

// Beside gpu01 and gpu02, "gpu07: Permission denied" is a host's line too, whatever it says.
static void find_hosts_named_alike(HostSorter *sorter) {
    Map stems = {0};
    FOR_EACH (prefix, sorter->all)
        if ((*prefix)->is_host)
            map_set(&stems, host_stem_of((*prefix)->word), *prefix);
    FOR_EACH (each, sorter->all) {
        LinePrefix *prefix = *each;
        if (stems.count && (prefix->has_failed || map_get(&stems, host_stem_of(prefix->word))))
            prefix->is_host = prefix->is_host || !is_label(prefix->word);
    }
}

static void move_lines_to_their_hosts(HostSorter *sorter) {
    Input *input = sorter->input;
    for (size_t i = 0; i < input->count; i++) {
        Line *line = &input->lines[i];
        LinePrefix *prefix = prefix_of(sorter, i);
        if (line->used)
            line->text = "";
        if (line->used || !prefix || !prefix->is_host)
            continue;
        const char *rest = text_past_prefix(input, i);
        Remote *remote = remote_of(sorter, prefix, i);
        // The host's own first words say more than the launcher's exit code.
        if (!prefix->lines.count && *rest)
            remote->complaint = rest;
        VEC_PUSH(prefix->lines, (Line){.text = rest, .number = line->number});
        line->text = "";
    }
}

Inputs remote_outputs_take(Input *input) {
    HostSorter sorter = {.input = input};
    find_hosts(&sorter);
    find_hosts_named_alike(&sorter);
    move_lines_to_their_hosts(&sorter);
    Inputs outputs = {0};
    FOR_EACH (each, sorter.all) {
        const LinePrefix *prefix = *each;
        Input output = {input->survey,       input->name,    prefix->lines.items,
                        prefix->lines.count, prefix->remote, input->remotes};
        if (output.count)
            VEC_PUSH(outputs, output);
    }
    return outputs;
}

static bool is_clush_rule(const char *text) {
    size_t size = strspn(text, "-");
    return size >= SHORTEST_RULE && !text[size + strspn(text + size, BLANKS)];
}

size_t remote_heading_read(Input *input, size_t first) {
    static const char rule_of_clush[] = "---------------";
    if (!is_clush_rule(input_text(input, first)))
        return first;
    size_t title = input_skip_blanks(input, first + 1);
    size_t second_rule = input_skip_blanks(input, title + 1);
    if (!is_clush_rule(input_text(input, second_rule)))
        return first;
    // A title of reStructuredText stands between rules too, but they are as long as it is.
    Strings words = text_words(input_text(input, title), BLANKS);
    size_t rule_size = strspn(input_text(input, first), "-");
    bool has_usual_rule =
        rule_size == strlen(rule_of_clush) || rule_size == strlen(rule_of_clush) + 1;
    bool is_one_list = words.count == 1 || (words.count == 2 && *words.items[1] == '(');
    if (!is_one_list || (!has_usual_rule && !text_looks_like_hosts(words.items[0])))
        return first;
    input->remote = new_remote(input->remotes, words.items[0], input_place(input, title));
    input->remote->has_one_report = true;
    size_t answer = input_skip_blanks(input, second_rule + 1);
    const char *next = input_text(input, answer);
    if (*next && !is_clush_rule(next))
        input->remote->complaint = next;
    if (text_is_failed_query(next))
        input_mark_used(input, answer, answer + 1);
    input_mark_used(input, first, second_rule + 1);
    return second_rule + 1;
}

void remotes_add_silent_hosts(Survey *survey, Remotes remotes) {
    FOR_EACH (each, remotes) {
        Remote *remote = *each;
        if (remote->has_reported || survey_abandoned(survey))
            continue;
        SurveyNode report = {.place = remote->place};
        const char *said = text_excerpt(text_or(remote->complaint, "nothing"));
        Card card = {.trouble = text_format("it named no GPU, but said: %s", said),
                     .from_driver = true};
        VEC_PUSH(report.cards, card);
        survey_add_report(survey, remote, &report);
    }
}
