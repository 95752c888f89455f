#include "core/request/named_gpus.h"

#include "os/env.h"

#define FALLBACK_VARIABLE "GPUARCH_FALLBACK"

const char *fallback_list(const Options *options) {
    return text_or(options->fallback, env_get(FALLBACK_VARIABLE));
}

static void reject_bad_drivers(const Options *options, Diagnostics *diags) {
    if (options->drivers.count && !options->gpus.count && !fallback_list(options)) {
        options_reject(diags, "--driver is the driver of the --gpu entries, and there are none",
                       "in an inventory, give each group a `driver:`");
        return;
    }
    for (size_t i = 0; i < options->drivers.count; i++) {
        const char *version = options->drivers.items[i].version;
        bool is_unclear = options->gpus.count > 1 && options->drivers.count > 1 &&
                          options->drivers.items[i].gpus_before == 0;
        Driver parsed;
        if (!driver_parse(version, &parsed))
            options_reject(diags,
                           text_format("'%s' is not a driver version", text_excerpt(version)),
                           "write it like --driver 535.104.05");
        else if (is_unclear)
            options_reject(
                diags, text_format("--driver %s comes before any --gpu", version),
                "put each after its GPU: --gpu A100 --driver 535 --gpu H100 --driver 580");
    }
}

// Of several --driver options for several --gpu options, each belongs to the --gpu before it.
// Otherwise the last one covers all.
static Driver driver_of_gpu_option(const Options *options, size_t gpu_index) {
    bool covers_all = options->drivers.count == 1 || options->gpus.count <= 1;
    Driver driver = {0};
    FOR_EACH (option, options->drivers)
        if (covers_all || option->gpus_before == gpu_index + 1)
            driver_parse(option->version, &driver);
    return driver;
}

// `place` is the option or the variable that holds the list.
static void add_named_groups(Inventory *named, const char *list, const char *place, Driver driver,
                             Diagnostics *diags) {
    Strings names = text_words(list, ",");
    if (!names.count)
        options_reject(diags, text_format("%s names no GPU", place),
                       "write it like --gpu A100,H100; is a shell variable empty?");
    FOR_EACH (name, names) {
        StatedGroup stated = {{.name = *name, .gpu = *name, .driver = driver}, place};
        if (!aliases_find(&named->aliases, *name) && capability_parse(*name, &stated.group.cc))
            stated.group.gpu = NULL;
        VEC_PUSH(named->groups, stated);
    }
}

Fleet named_gpus_resolve(const Options *options, const Aliases *aliases, Diagnostics *diags) {
    reject_bad_drivers(options, diags);
    Inventory named = {.aliases = *aliases};
    for (size_t i = 0; i < options->gpus.count; i++)
        add_named_groups(&named, options->gpus.items[i], "--gpu", driver_of_gpu_option(options, i),
                         diags);
    return inventory_resolve(&named, diags);
}

Fleet fallback_resolve(const Options *options, const Aliases *aliases, Diagnostics *diags) {
    Inventory named = {.aliases = *aliases};
    const char *place = options->fallback ? "--fallback" : FALLBACK_VARIABLE;
    add_named_groups(&named, fallback_list(options), place, driver_of_gpu_option(options, 0),
                     diags);
    return inventory_resolve(&named, diags);
}
