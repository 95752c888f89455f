#include "cli/options.h"

enum {
    FLAGS = 1 << COMMAND_FLAGS,
    EXPLAIN = 1 << COMMAND_EXPLAIN,
    CHECK = 1 << COMMAND_CHECK,
    IMPORT = 1 << COMMAND_IMPORT,
    DOCTOR = 1 << COMMAND_DOCTOR,
    EXEC = 1 << COMMAND_EXEC,
    BUILDING = FLAGS | EXPLAIN | EXEC,
    PLANNING = BUILDING | CHECK,
    FLEET = PLANNING | DOCTOR,
    ALL = FLEET | IMPORT,
};

#define SWITCH(field) STORE_SWITCH, offsetof(Options, field)
#define TEXT(field) STORE_TEXT, offsetof(Options, field)
#define LIST(field) STORE_LIST, offsetof(Options, field)
#define POLICY STORE_POLICY, 0

static const Option OPTIONS[] = {
    {"inventory", 'i', "FILE", ALL, LIST(inventories),
     "an inventory; repeatable; - is standard input"},
    {"gpu", 'g', "LIST", FLEET, LIST(gpus), "names, capabilities or instance types; repeatable"},
    {"driver", 0, "VERSION", FLEET, TEXT(driver), "the driver of the --gpu entries"},
    {"select", 0, "LIST", FLEET, LIST(select), "only groups with one of these names or tags"},
    {"local", 0, NULL, ALL, SWITCH(local), "add this machine's GPUs"},
    {"nvcc", 0, "PATH", FLEET, TEXT(nvcc), "the compiler to ask"},
    {"cuda", 0, "X.Y", FLEET, POLICY, "plan for a toolkit that is not installed"},
    {"torch", 0, "X.Y", FLEET, POLICY, "the PyTorch release that will read the list"},
    {"python", 0, "PATH", FLEET, TEXT(python), "the interpreter whose PyTorch is meant"},
    {"ptx", 0, "WHICH", PLANNING, POLICY,
     "PTX for future GPUs: highest (default), none or a capability"},
    {"minimal", 0, NULL, PLANNING, POLICY, "the fewest cubins that give every group one"},
    {"require", 0, "LIST", PLANNING, POLICY, "features that the code needs, such as bf16,fp8"},
    {"variant", 0, "KIND", PLANNING, POLICY,
     "plain, family (sm_100f) or specific (sm_90a) targets"},
    {"verify", 0, "HOW", BUILDING, POLICY, "none, compile (default) or run"},
    {"kernel", 0, "FILE", BUILDING, TEXT(kernel), "also compile this device code for each target"},
    {"include", 'I', "DIR", BUILDING, STORE_KERNEL_OPTION, 0, "a header folder for --kernel"},
    {"define", 'D', "MACRO", BUILDING, STORE_KERNEL_OPTION, 0, "a macro for --kernel"},
    {"features", 0, NULL, EXPLAIN, SWITCH(features), "show which group has which feature"},
    {"archs", 0, "LIST", CHECK, TEXT(archs), "check a typed list in place of files"},
    {"force", 0, NULL, EXEC, SWITCH(force), "replace the architectures in every nvcc call"},
    {"allow-uncovered", 0, NULL, PLANNING, POLICY, "go on when a group is not served"},
    {"allow-partial", 0, NULL, CHECK, POLICY, "pass a file in which only some kernels run"},
    {"strict", 0, NULL, ALL, POLICY, "treat warnings as failures"},
    {"format", 'f', "NAME", FLEET & ~EXEC, TEXT(format), "the output format"},
    {"output", 'o', "FILE", ALL & ~EXEC, TEXT(output), "write the result here, atomically"},
    {"quiet", 'q', NULL, ALL, SWITCH(quiet), "print no notes on standard error"},
    {"help", 'h', NULL, ALL, SWITCH(help), "show this help"},
    {"version", 'V', NULL, ALL, SWITCH(version), "show the version"},
};

static const char *const COMMAND_NAMES[COMMAND_COUNT] = {"flags",  "explain", "check",
                                                         "import", "doctor",  "exec"};

OptionTable options_table(void) {
    return (OptionTable){OPTIONS, COUNT_OF(OPTIONS)};
}

const char *command_name(Command command) {
    return COMMAND_NAMES[command];
}

void options_reject(Diagnostics *diags, const char *message, const char *fix) {
    diag_error(diags, STATUS_INPUT, "usage", "%s", message)->fix = fix;
}

static Setting *find_setting(const Options *options, const char *key) {
    FOR_EACH (setting, options->policy)
        if (text_equal(setting->key, key))
            return setting;
    return NULL;
}

bool options_set_policy(const Options *options, const char *key) {
    return find_setting(options, key) != NULL;
}

static void store(Options *options, const Option *option, const char *value) {
    void *field = (char *)options + option->offset;
    Setting *earlier = find_setting(options, option->name);
    switch (option->storage) {
    case STORE_SWITCH:
        *(bool *)field = true;
        break;
    case STORE_TEXT:
        *(const char **)field = value;
        break;
    case STORE_LIST:
        VEC_PUSH(*(Strings *)field, value);
        break;
    case STORE_KERNEL_OPTION:
        VEC_PUSH(options->kernel_options, text_format("-%c%s", option->letter, value));
        break;
    case STORE_POLICY:
        if (earlier && text_equal(option->name, "require"))
            earlier->value = text_format("%s,%s", earlier->value, value);
        else
            VEC_PUSH(options->policy, (Setting){option->name, value ? value : "true", NULL});
        break;
    }
}

// Sets *attached to the value in --name=value or -nVALUE.
static const Option *find_option(const char *word, const char **attached) {
    bool is_long = word[1] == '-';
    const char *name = text_until(word + 2, "=");
    *attached = is_long ? text_past(word, "=") : word[2] ? word + 2 : NULL;
    FOR_EACH (option, options_table())
        if (is_long ? text_equal(option->name, name) : option->letter == word[1])
            return option;
    return NULL;
}

static void reject_unknown_option(const char *word, Diagnostics *diags) {
    Strings names = {0};
    FOR_EACH (option, options_table())
        VEC_PUSH(names, text_format("--%s", option->name));
    const char *name = text_until(word, "="),
               *closest = word[1] == '-' ? text_closest(name, names) : NULL;
    options_reject(diags, text_format("unknown option '%s'", text_excerpt(name)),
                   closest ? text_format("did you mean '%s'?", closest)
                           : "`gpuarch --help` lists the options");
}

static void reject_misplaced_option(const Options *options, const Option *option,
                                    Diagnostics *diags) {
    Strings owners = {0};
    for (Command command = 0; command < COMMAND_COUNT; command++)
        if (option->commands & 1U << command)
            VEC_PUSH(owners, command_name(command));
    options_reject(diags,
                   text_format("`gpuarch %s` does not take --%s", command_name(options->command),
                               option->name),
                   text_format("it is for %s", strings_sentence(owners, "and", COMMAND_COUNT)));
}

static void read_command(Options *options, const char *word, Diagnostics *diags) {
    Strings names = {0};
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        VEC_PUSH(names, command_name(command));
        if (text_equal(word, command_name(command))) {
            options->command = command;
            options->command_named = true;
        }
    }
    if (text_equal(word, "help"))
        options->help = true;
    else if (!options->command_named)
        options_reject(
            diags, text_format("unknown command '%s'", text_excerpt(word)),
            text_format("%s%s", diag_suggest(word, names),
                        options->gpus.count ? "; quote a GPU name that has spaces" : ""));
}

// Returns how many words it took.
static size_t read_option(Options *options, const char *word, const char *next,
                          const Option **option, Diagnostics *diags) {
    const char *value;
    if (!(*option = find_option(word, &value))) {
        reject_unknown_option(word, diags);
        return 1;
    }
    bool takes_next = (*option)->value && !value;
    if (takes_next && !next)
        options_reject(diags, text_format("--%s needs a value", (*option)->name),
                       text_format("write --%s %s", (*option)->name, (*option)->value));
    else if (value && (*option)->storage == STORE_SWITCH)
        options_reject(diags,
                       text_format("--%s takes no value, but was given as '%s'", (*option)->name,
                                   text_excerpt(word)),
                       "write each option apart");
    else
        store(options, *option, takes_next ? next : value);
    return 1U + takes_next;
}

Options options_parse(Strings words, Diagnostics *diags) {
    Options options = {0};
    bool given[COUNT_OF(OPTIONS)] = {0}, past_options = false;
    for (size_t i = 0, taken; i < words.count && !diags->count; i += taken) {
        const char *word = words.items[i];
        const Option *option = NULL;
        taken = 1;
        if (!past_options && text_equal(word, "--")) {
            past_options = true;
        } else if (!past_options && word[0] == '-' && word[1]) {
            taken = read_option(&options, word, i + 1 < words.count ? words.items[i + 1] : NULL,
                                &option, diags);
        } else if (!options.command_named) {
            read_command(&options, word, diags);
        } else {
            VEC_PUSH(options.operands, word);
            past_options |= options.command == COMMAND_EXEC;
        }
        if (option)
            given[option - OPTIONS] = true;
    }
    for (size_t i = 0; i < COUNT_OF(OPTIONS) && !diags->count; i++)
        if (given[i] && !(OPTIONS[i].commands & 1U << options.command))
            reject_misplaced_option(&options, &OPTIONS[i], diags);
    if (options.operands.count && 1U << options.command & (FLAGS | EXPLAIN | DOCTOR))
        options_reject(
            diags, text_format("unexpected argument '%s'", text_excerpt(options.operands.items[0])),
            "name an inventory with -i, and GPUs with -g; quote a name that has spaces");
    FOR_EACH (setting, options.policy)
        policy_apply(&(Policy){0}, *setting, diags);
    return options;
}
