#include "base/arena.h"
#include "cli/cli.h"
#include "core/inventory/gpu_range.h"
#include "os/long_options.h"
#include "os/path.h"

// What getopt_long returns. An option without a letter is numbered past all characters.
enum { NO_MORE_OPTIONS = -1, OPERAND = 1, LACKS_VALUE = ':', FIRST_OPTION_NUMBER = 256 };

typedef struct {
    Options options;
    VEC(const Option *) given;
    Strings words;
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

static bool names_gpus(const char *list) {
    Strings names = text_words(list, ",");
    FOR_EACH (name, names) {
        GpuRange range;
        if (gpu_range_read(*name, &(Aliases){0}, NULL, &range, &(Diagnostics){0}) != RANGE_READ &&
            aliases_resolve(&(Aliases){0}, *name).outcome != NAME_RESOLVED)
            return false;
    }
    return names.count > 0;
}

static const char *quoted_where_needed(const char *word) {
    for (const char *c = word; *c; c++)
        if (!is_alphanumeric(*c) && !is_one_of(*c, "+,-./_"))
            return text_shell_quoted(word);
    return *word ? word : "''";
}

// The command line with --gpu before the operands from `first` on, where those name GPUs, one each
// or all together; otherwise NULL.
static const char *command_with_gpu_option(Strings words, size_t first) {
    Strings stray = {0};
    for (size_t i = first; i < words.count && words.items[i][0] != '-'; i++)
        VEC_PUSH(stray, words.items[i]);
    const char *list = strings_join(stray, ",");
    if (!names_gpus(list))
        list = strings_join(stray, " ");
    if (!names_gpus(list))
        return NULL;
    Buffer command = {0};
    buffer_add(&command, "gpuarch");
    for (size_t i = 0; i < words.count; i++) {
        if (i == first)
            buffer_printf(&command, " --gpu %s", quoted_where_needed(list));
        else if (i < first || i >= first + stray.count)
            buffer_printf(&command, " %s", quoted_where_needed(words.items[i]));
    }
    return buffer_text(&command);
}

// After a --gpu, a stray word is more likely the rest of that name, as in --gpu RTX 4090.
static void reject_stray_word(Parser *parser, size_t place, const char *what, const char *fix) {
    if (parser->options.gpus.count)
        fix = text_format("%s; quote a GPU name that has spaces", fix);
    else
        fix = text_or(command_with_gpu_option(parser->words, place), fix);
    options_reject(parser->diags,
                   text_format("%s '%s'", what, text_excerpt(parser->words.items[place])), fix);
}

static void read_command(Parser *parser, size_t place) {
    Options *options = &parser->options;
    const char *word = parser->words.items[place];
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
    reject_stray_word(parser, place, "unknown command", diag_suggest(word, names));
}

static void read_operand(Parser *parser, size_t place) {
    const char *word = parser->words.items[place];
    Options *options = &parser->options;
    if (!options->command_named)
        read_command(parser, place);
    else if (options->command == COMMAND_FLAGS || options->command == COMMAND_EXPLAIN)
        reject_stray_word(parser, place, "unexpected argument",
                          "name an inventory with -i, and GPUs with --gpu");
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
    optind = 1; // It was seen to start at 0 under glibc 2.17.
    while (!parser->diags->count && !has_reached_a_build(&parser->options)) {
        size_t place = (size_t)optind - 1;
        const char *word = arguments[optind];
        int number = getopt_long(count, arguments, letters, names, NULL);
        if (number == NO_MORE_OPTIONS)
            break;
        if (number == OPERAND)
            read_operand(parser, place);
        else
            read_option(parser, word, number);
    }
    for (int i = optind; i < count && !parser->diags->count; i++)
        read_operand(parser, (size_t)i - 1);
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

Options options_parse(Strings words, Diagnostics *diags) {
    Parser parser = {.words = words, .diags = diags};
    const Options *options = &parser.options;
    read_words(&parser, words);
    if (!diags->count)
        reject_misplaced_options(&parser);

    // A bad value is a mistake in the command line, so it is reported before any file is read.
    Policy trial = {0};
    FOR_EACH (setting, options->policy)
        policy_apply(&trial, *setting, diags);
    return parser.options;
}
