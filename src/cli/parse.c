#include "cli/parse.h"

#include "base/arena.h"
#include "cli/option_table.h"
#include "os/long_options.h"
#include "os/path.h"

// What getopt_long returns. An option without a letter is numbered past all characters.
enum { NO_MORE_OPTIONS = -1, OPERAND = 1, LACKS_VALUE = ':', FIRST_OPTION_NUMBER = 256 };

typedef struct {
    Options options;
    VEC(const Option *) given;
    Diagnostics *diags;
} Parser;

static Setting *find_setting(const Options *options, const char *key) {
    FOR_EACH (setting, options->policy)
        if (text_equal(setting->key, key))
            return setting;
    return NULL;
}

static int option_number(const Option *option) {
    if (option->letter)
        return option->letter;
    return FIRST_OPTION_NUMBER + (int)(option - options_table().items);
}

static const Option *option_with_number(int number) {
    FOR_EACH (option, options_table())
        if (option_number(option) == number)
            return option;
    return NULL;
}

// The leading "-" keeps operands in their order, and the ":" leaves the messages to us.
static const char *short_options(void) {
    Buffer letters = {0};
    buffer_add(&letters, "-:");
    FOR_EACH (option, options_table()) {
        if (!option->letter)
            continue;
        buffer_add_char(&letters, option->letter);
        if (option->value)
            buffer_add_char(&letters, ':');
    }
    return buffer_text(&letters);
}

// A switch may have a value attached, as in --minimal=false.
static const struct option *long_options(void) {
    OptionTable table = options_table();
    struct option *rows = arena_array(table.count + 1, sizeof *rows);
    for (size_t i = 0; i < table.count; i++) {
        const Option *option = &table.items[i];
        rows[i] = (struct option){option->name, optional_argument, NULL, option_number(option)};
        if (option->value)
            rows[i].has_arg = required_argument;
    }
    return rows;
}

static void store_setting(Options *options, const Option *option, const char *value) {
    value = text_or(value, "true");
    Setting *earlier = find_setting(options, option->name);
    if (earlier && text_equal(option->name, "require")) {
        earlier->value = text_format("%s,%s", earlier->value, value);
        return;
    }
    if (earlier && !text_equal(earlier->value, value))
        strings_add_unique(&options->replaced, option->name);
    VEC_PUSH(options->policy, (Setting){option->name, value, NULL});
}

static void store_text(Parser *parser, const Option *option, const char **field,
                       const char *value) {
    bool replaces = *field && !text_equal(*field, value);
    if (replaces && option->storage == STORE_ONLY_TEXT)
        options_reject(parser->diags,
                       text_format("--%s was given twice, as '%s' and as '%s'", option->name,
                                   text_excerpt(*field), text_excerpt(value)),
                       "run gpuarch once for each");
    else if (replaces)
        strings_add_unique(&parser->options.replaced, option->name);
    *field = value;
}

static void store_force(Parser *parser, const char *value) {
    ForceMode mode = FORCE_REPLACE;
    if (text_equal(value, "narrow"))
        mode = FORCE_NARROW;
    else if (value)
        options_reject(parser->diags, text_format("--force has no mode '%s'", text_excerpt(value)),
                       "write --force or --force=narrow");
    if (parser->options.force != FORCE_OFF && parser->options.force != mode)
        strings_add_unique(&parser->options.replaced, "force");
    parser->options.force = mode;
}

// A second --driver for the same --gpu replaces the first.
static void store_driver(Options *options, const char *version) {
    DriverOption *last = options->drivers.count ? VEC_LAST(options->drivers) : NULL;
    if (last && last->gpus_before == options->gpus.count) {
        if (!text_equal(last->version, version))
            strings_add_unique(&options->replaced, "driver");
        last->version = version;
    } else {
        VEC_PUSH(options->drivers, (DriverOption){version, options->gpus.count});
    }
}

static void store(Parser *parser, const Option *option, const char *value) {
    Options *options = &parser->options;
    void *field = (char *)options + option->offset;
    if (option->value && text_is_among(option->value, "FILE DIR PATH"))
        value = path_from_typed(value);
    switch (option->storage) {
    case STORE_SWITCH:
        *(bool *)field = true;
        break;
    case STORE_TEXT:
    case STORE_ONLY_TEXT:
        store_text(parser, option, field, value);
        break;
    case STORE_LIST:
        VEC_PUSH(*(Strings *)field, value);
        break;
    case STORE_POLICY:
        store_setting(options, option, value);
        break;
    case STORE_KERNEL_OPTION:
        VEC_PUSH(options->kernel_options, text_format("-%c%s", option->letter, value));
        break;
    case STORE_DRIVER:
        store_driver(options, value);
        break;
    case STORE_FORCE:
        store_force(parser, value);
        break;
    }
}

static void reject_unknown_option(const char *word, Diagnostics *diags) {
    Strings names = {0};
    FOR_EACH (option, options_table())
        VEC_PUSH(names, text_format("--%s", option->name));
    const char *name = text_until(word, "=");
    const char *closest = text_closest(name, names);
    const char *fix = "`gpuarch --help` lists the options";
    if (closest && text_starts(word, "--"))
        fix = text_format("did you mean '%s'?", closest);
    options_reject(diags, text_format("unknown option '%s'", text_excerpt(name)), fix);
}

// getopt_long takes any start of a name. Scripts must not, since a later option could share it.
static bool is_abbreviation(const char *word, const Option *option) {
    const char *name = text_after(word, "--");
    return name && !text_equal(text_until(name, "="), option->name);
}

// `number` is what getopt_long returned for this word.
static void read_option(Parser *parser, const char *word, int number) {
    const Option *option = option_with_number(number);
    if (number == LACKS_VALUE)
        option = option_with_number(optopt);

    if (!option || is_abbreviation(word, option)) {
        reject_unknown_option(word, parser->diags);
    } else if (number == LACKS_VALUE) {
        options_reject(parser->diags, text_format("--%s needs a value", option->name),
                       text_format("write --%s %s", option->name, option->value));
    } else if (optarg && option->storage == STORE_SWITCH) {
        options_reject(parser->diags,
                       text_format("--%s takes no value, but was given as '%s'", option->name,
                                   text_excerpt(word)),
                       "write each option apart");
    } else {
        store(parser, option, optarg);
        VEC_PUSH(parser->given, option);
    }
}

static void read_command(Parser *parser, const char *word) {
    Options *options = &parser->options;
    if (text_equal(word, "help")) {
        options->help = true;
        return;
    }
    Strings names = {0};
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        if (text_equal(word, command_name(command))) {
            options->command = command;
            options->command_named = true;
            return;
        }
        VEC_PUSH(names, command_name(command));
    }
    const char *fix = diag_suggest(word, names);
    if (options->gpus.count)
        fix = text_format("%s; quote a GPU name that has spaces", fix);
    options_reject(parser->diags, text_format("unknown command '%s'", text_excerpt(word)), fix);
}

static void read_operand(Parser *parser, const char *word) {
    Options *options = &parser->options;
    if (!options->command_named)
        read_command(parser, word);
    else if (options->command == COMMAND_EXEC)
        VEC_PUSH(options->operands, word);
    else
        strings_add_all(&options->operands, paths_from_typed(word));
}

// From the first word of its command on, the options are that command's and not ours.
static bool has_reached_a_build(const Options *options) {
    return options->command == COMMAND_EXEC && options->operands.count > 0;
}

static void read_words(Parser *parser, Strings words) {
    int count = (int)words.count + 1;
    char **arguments = arena_array(words.count + 2, sizeof *arguments);
    arguments[0] = text_copy("gpuarch");
    for (size_t i = 0; i < words.count; i++)
        arguments[i + 1] = text_copy(words.items[i]);

    const char *letters = short_options();
    const struct option *names = long_options();
    while (!parser->diags->count && !has_reached_a_build(&parser->options)) {
        const char *word = arguments[optind];
        int number = getopt_long(count, arguments, letters, names, NULL);
        if (number == NO_MORE_OPTIONS)
            break;
        if (number == OPERAND)
            read_operand(parser, word);
        else
            read_option(parser, word, number);
    }
    for (int i = optind; i < count && !parser->diags->count; i++)
        read_operand(parser, arguments[i]);
}

static void reject_misplaced_options(Parser *parser) {
    Command command = parser->options.command;
    FOR_EACH (option, parser->given) {
        if (option_is_for(*option, command))
            continue;
        Strings owners = {0};
        for (Command other = 0; other < COMMAND_COUNT; other++)
            if (option_is_for(*option, other))
                VEC_PUSH(owners, command_name(other));
        options_reject(
            parser->diags,
            text_format("`gpuarch %s` does not take --%s", command_name(command), (*option)->name),
            text_format("it is for %s", strings_sentence(owners, "and", COMMAND_COUNT)));
        return;
    }
}

static bool takes_operands(Command command) {
    return command != COMMAND_FLAGS && command != COMMAND_EXPLAIN;
}

Options options_parse(Strings words, Diagnostics *diags) {
    Parser parser = {.diags = diags};
    const Options *options = &parser.options;
    read_words(&parser, words);
    if (!diags->count)
        reject_misplaced_options(&parser);
    if (options->operands.count && !takes_operands(options->command))
        options_reject(
            diags,
            text_format("unexpected argument '%s'", text_excerpt(options->operands.items[0])),
            "name an inventory with -i, and GPUs with -g; quote a name that has spaces");

    // A bad value is a mistake in the command line, so it is reported before any file is read.
    Policy trial = {0};
    FOR_EACH (setting, options->policy)
        policy_apply(&trial, *setting, diags);
    return parser.options;
}
