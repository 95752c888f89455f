#include "core/request/named_gpus.h"

static const char *driver_mistake(const Options *options, size_t index) {
    const DriverOption *driver = &options->drivers.items[index];
    if (options->drivers.count == 1)
        return NULL;
    if (driver->gpus_before == 0)
        return "comes before any --gpu";
    if (index > 0 && options->drivers.items[index - 1].gpus_before == driver->gpus_before)
        return "follows another --driver for the same --gpu";
    return NULL;
}

static void reject_bad_drivers(const Options *options, Diagnostics *diags) {
    if (options->drivers.count && !options->gpus.count) {
        options_reject(diags, "--driver is the driver of the --gpu entries, and there are none",
                       "in an inventory, give each group a `driver:`");
        return;
    }
    for (size_t i = 0; i < options->drivers.count; i++) {
        const char *version = options->drivers.items[i].version;
        const char *mistake = driver_mistake(options, i);
        Driver parsed;
        if (!driver_parse(version, &parsed))
            options_reject(diags,
                           text_format("'%s' is not a driver version", text_excerpt(version)),
                           "write it like --driver 535.104.05");
        else if (mistake)
            options_reject(
                diags, text_format("--driver %s %s", version, mistake),
                "put each after its GPU: --gpu A100 --driver 535 --gpu H100 --driver 580");
    }
}

// A single --driver covers every --gpu. Of several, each belongs to the --gpu before it.
static Driver driver_of(const Options *options, size_t gpu_index) {
    FOR_EACH (option, options->drivers) {
        bool applies = options->drivers.count == 1 || option->gpus_before == gpu_index + 1;
        Driver driver;
        if (applies && driver_parse(option->version, &driver))
            return driver;
    }
    return (Driver){0};
}

static StatedGroup group_named(const char *name, Driver driver, const Aliases *aliases) {
    StatedGroup stated = {.group = {.name = name, .gpu = name, .driver = driver},
                          .gpu_place = "--gpu"};
    bool is_capability = !aliases_find(aliases, name) && capability_parse(name, &stated.group.cc);
    if (is_capability)
        stated.group.gpu = NULL;
    return stated;
}

Fleet named_gpus_resolve(const Options *options, const Aliases *aliases, Diagnostics *diags) {
    reject_bad_drivers(options, diags);
    Inventory named = {.aliases = *aliases};
    for (size_t i = 0; i < options->gpus.count; i++) {
        Strings names = text_words(options->gpus.items[i], ",");
        if (!names.count)
            options_reject(diags, "--gpu names no GPU",
                           "write it like --gpu A100,H100; is a shell variable empty?");
        FOR_EACH (name, names)
            VEC_PUSH(named.groups, group_named(*name, driver_of(options, i), aliases));
    }
    return inventory_resolve(&named, diags);
}
