#include "base/text.h"

#include <getopt.h>

enum { NO_MORE_OPTIONS = -1, OPERAND = 1, LACKS_VALUE = ':', UNKNOWN = '?' };

char *optarg;
int optind = 1;
int optopt;

// The letters that are left of a word such as -qh.
static char *pending_letters;

static int take_next_word(int count, char *const *words, int option) {
    if (optind >= count) {
        optopt = option;
        return LACKS_VALUE;
    }
    optarg = words[optind++];
    return option;
}

static int read_name(int count, char *const *words, const struct option *names) {
    char *word = words[optind++] + strlen("--");
    const char *name = text_until(word, "=");
    const struct option *option = names;
    while (option->name && !text_equal(option->name, name))
        option++;
    char *equals = strchr(word, '=');
    if (!option->name || (equals && option->has_arg == no_argument))
        return UNKNOWN;
    if (equals)
        optarg = equals + 1;
    else if (option->has_arg == required_argument)
        return take_next_word(count, words, option->val);
    return option->val;
}

static int read_letter(int count, char *const *words, const char *letters) {
    char letter = *pending_letters++;
    const char *known = NULL;
    if (is_alphanumeric(letter))
        known = strchr(letters, letter);
    bool takes_value = known && known[1] == ':';
    char *rest = pending_letters;
    if (takes_value || !*rest) {
        pending_letters = NULL;
        optind++;
    }
    if (!known) {
        optopt = (unsigned char)letter;
        return UNKNOWN;
    }
    // Two colons make the value optional, and it is then never the next word.
    if (takes_value && *rest)
        optarg = rest;
    else if (takes_value && known[2] != ':')
        return take_next_word(count, words, letter);
    return letter;
}

int getopt_long(int count, char *const *words, const char *letters, const struct option *names,
                int *unused_index) {
    (void)unused_index;
    optarg = NULL;
    if (pending_letters)
        return read_letter(count, words, letters);
    if (optind >= count)
        return NO_MORE_OPTIONS;
    char *word = words[optind];
    if (text_equal(word, "--")) {
        optind++;
        return NO_MORE_OPTIONS;
    }
    if (text_starts(word, "--"))
        return read_name(count, words, names);
    if (word[0] == '-' && word[1]) {
        pending_letters = word + 1;
        return read_letter(count, words, letters);
    }
    optarg = words[optind++];
    return OPERAND;
}
