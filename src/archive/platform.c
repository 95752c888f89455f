#include "archive/platform.h"

#include "os/machine.h"

enum { MOST_NAMED = 8 };

static const char *processor_name(const char *name) {
    if (text_is_among(name, "x86_64 x86-64"))
        return "amd64";
    if (text_equal(name, "aarch64"))
        return "arm64";
    return name;
}

// As Docker reads it: "arm64" is linux/arm64, and arm64's variant v8 goes without saying.
static const char *normal_form(const char *platform) {
    Strings parts = text_words(text_lower(platform), "/");
    if (parts.count == 0)
        return platform;
    if (parts.count == 1)
        return text_format("linux/%s", processor_name(parts.items[0]));
    parts.items[1] = processor_name(parts.items[1]);
    const char *joined = strings_join(parts, "/");
    if (text_ends(joined, "/arm64/v8") || text_ends(joined, "/amd64/v1"))
        return text_slice(joined, (size_t)(strrchr(joined, '/') - joined));
    return joined;
}

// An exact match comes before the first variant of the wanted processor.
static const char *find_fitting(Strings platforms, const char *wanted) {
    const char *normal = normal_form(wanted);
    FOR_EACH (platform, platforms) {
        if (text_equal(normal_form(*platform), normal))
            return *platform;
    }
    FOR_EACH (platform, platforms) {
        if (text_starts(normal_form(*platform), text_format("%s/", normal)))
            return *platform;
    }
    return NULL;
}

// `docker save` lists every platform of an image, but holds only those that were pulled.
static const char *find_default(Manifests manifests, Strings platforms) {
    Strings present = {0};
    FOR_EACH (manifest, manifests) {
        if (manifest->platform && !manifest->lack)
            strings_add_unique(&present, manifest->platform);
    }
    if (present.count == 1)
        return present.items[0];
    if (platforms.count == 1)
        return platforms.items[0];
    return find_fitting(platforms, machine_cpu());
}

static void note_choice(const char *chosen, Strings platforms, const char *path,
                        Diagnostics *diags) {
    Strings others = {0};
    FOR_EACH (platform, platforms) {
        if (!text_equal(normal_form(*platform), normal_form(chosen)))
            VEC_PUSH(others, *platform);
    }
    Diagnostic *note = NULL;
    if (others.count > 0) {
        note = diag_note(diags, "image-platform", "judged for %s; it also lists %s", chosen,
                         strings_sentence(others, "and", MOST_NAMED));
        note->fix = "choose another with --platform";
    } else if (!find_fitting(platforms, machine_cpu())) {
        note = diag_note(diags, "image-platform", "it is for %s, and this machine is %s", chosen,
                         normal_form(machine_cpu()));
    }
    if (note)
        note->place = path;
}

Manifests platform_choose(Manifests manifests, const char *wanted, const char *path,
                          Diagnostics *diags) {
    Strings platforms = {0};
    FOR_EACH (manifest, manifests) {
        if (manifest->platform)
            strings_add_unique(&platforms, manifest->platform);
    }
    if (platforms.count == 0)
        return manifests;
    const char *chosen = NULL;
    if (wanted)
        chosen = find_fitting(platforms, wanted);
    else
        chosen = find_default(manifests, platforms);
    Manifests fitting = {0};
    if (!chosen) {
        const char *message = text_format("it has no image for %s, but for %s",
                                          normal_form(text_or(wanted, machine_cpu())),
                                          strings_sentence(platforms, "and", MOST_NAMED));
        diag_bad_input(diags, path, message, "name one of those with --platform");
        return fitting;
    }
    note_choice(chosen, platforms, path, diags);
    FOR_EACH (manifest, manifests) {
        if (!manifest->platform || text_equal(normal_form(manifest->platform), normal_form(chosen)))
            VEC_PUSH(fitting, *manifest);
    }
    return fitting;
}
