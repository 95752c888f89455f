#include "commands/check/files/image_check.h"

#include "commands/check/files/file_check.h"
#include "commands/check/files/image_requirement.h"
#include "commands/check/lists/list_check.h"
#include "core/inventory/accept.h"
#include "core/model/compat.h"
#include "core/model/toolkit.h"
#include "core/names/catalogue.h"

#define REQUIRE_PREFIX "NVIDIA_REQUIRE_"
#define ORIN_CAPABILITY "8.7"
#define FORWARD_DRIVER_ERROR "forward compatibility was attempted on non supported HW (804)"
#define FORWARD_DRIVER_FIX "in its Dockerfile: RUN rm -rf /usr/local/cuda/compat"

enum { MOST_GROUPS_IN_CLAIM = 6 };

static Version leading_version(const char *text) {
    Version version = {0};
    if (text)
        version_scan(&text, &version);
    return version;
}

static const char *groups_in_claim(Fleet groups) {
    Strings names = {0};
    FOR_EACH (group, groups)
        VEC_PUSH(names, group->name);
    return strings_sentence(names, "and", MOST_GROUPS_IN_CLAIM);
}

static void place_in_image(Diagnostic *entry, const ImageFacts *image, Fleet groups) {
    entry->place = image->location.text;
    FOR_EACH (group, groups)
        VEC_PUSH(entry->groups, finding_group_of(group));
}

static const char *group_with_driver(const Group *group) {
    if (!version_known(group_level(group)))
        return group->name;
    return text_format("%s, with %s", group->name, group_describe_driver(group));
}

// The first alternative is what the image wants, and the others are exceptions for old branches.
static const char *requirement_summary(const char *name, const char *value) {
    Strings alternatives = text_words(value, " ");
    if (alternatives.count <= 1)
        return text_format("%s (%s)", name, text_excerpt(value));
    return text_format("%s (%s, or %s)", name, text_excerpt(alternatives.items[0]),
                       text_counted(alternatives.count - 1, "alternative"));
}

static void test_requirement(const ImageFacts *image, const char *name, const char *value,
                             Fleet fleet, Diagnostics *diags) {
    Requirement requirement = requirement_read(value);
    if (requirement.malformed) {
        Diagnostic *warning = diag_add(diags, "image-requirement", "cannot read '%s' in its %s",
                                       text_excerpt(requirement.malformed), name);
        warning->place = image->location.text;
        warning->fix = "write each condition like cuda>=12.8, on cuda, driver, arch or brand";
        return;
    }
    Strings refused = {0};
    Strings doubtful = {0};
    FOR_EACH (group, fleet) {
        Truth truth = requirement_holds(&requirement, group);
        if (truth == TRUTH_FALSE)
            VEC_PUSH(refused, group_with_driver(group));
        if (truth == TRUTH_UNKNOWN)
            VEC_PUSH(doubtful, group->name);
    }
    const char *summary = requirement_summary(name, value);
    if (refused.count) {
        Diagnostic *warning =
            diag_add(diags, "image-requirement", "its %s is not met by %s", summary,
                     strings_sentence(refused, "and", MOST_GROUPS_IN_CLAIM));
        warning->place = image->location.text;
        warning->detail = "a runtime that tests it refuses to start the container, with "
                          "\"unsatisfied condition\"; CDI does not test it";
        warning->fix = "install a newer driver, or use an image for an older CUDA. If the verdicts "
                       "are good, NVIDIA_DISABLE_REQUIRE=true turns the test off";
    }
    if (doubtful.count)
        diag_add(diags, "image-requirement/assumed",
                 "its %s depends on the driver or brand of %s, which is not known; assumed that it "
                 "is met",
                 summary, strings_sentence(doubtful, "and", MOST_GROUPS_IN_CLAIM))
            ->place = image->location.text;
}

// The spellings of true that NVIDIA's toolkit takes.
static bool is_true_to_the_hook(const char *value) {
    return value && text_is_among(value, "1 t T true True TRUE");
}

static void test_requirements(const ImageFacts *image, Fleet fleet, Diagnostics *diags) {
    Strings environment = image->environment;
    if (is_true_to_the_hook(environment_value(environment, "NVIDIA_DISABLE_REQUIRE")))
        return;
    Strings names = {0};
    FOR_EACH (entry, environment)
        if (text_starts(*entry, REQUIRE_PREFIX) && !text_starts(*entry, REQUIRE_PREFIX "JETPACK"))
            strings_add_unique(&names, text_until(*entry, "="));
    FOR_EACH (name, names) {
        const char *value = environment_value(environment, *name);
        if (value)
            test_requirement(image, *name, value, fleet, diags);
    }
    // An image from before those variables tells only its toolkit, which then is the requirement.
    Version toolkit = leading_version(environment_value(environment, "CUDA_VERSION"));
    if (version_known(toolkit) && !environment_value(environment, REQUIRE_PREFIX "CUDA"))
        test_requirement(image, "CUDA_VERSION", text_format("cuda>=%s", version_text(toolkit)),
                         fleet, diags);
}

// Some GPUs share their chip or their module with an Arm processor.
static void test_processor(const ImageFacts *image, Fleet fleet, Diagnostics *diags) {
    Strings parts = text_words(text_or(image->platform, ""), "/");
    if (parts.count < 2)
        return;
    Fleet others = {0};
    const char *wanted = NULL;
    FOR_EACH (group, fleet) {
        const char *processor = product_line_of(group).processor;
        if (!processor || text_equal(processor, parts.items[1]))
            continue;
        wanted = processor;
        VEC_PUSH(others, *group);
    }
    if (!wanted)
        return;
    Diagnostic *error =
        diag_add(diags, "image-processor", "it is for %s, and the machines of %s are %s",
                 image->platform, groups_in_claim(others), wanted);
    place_in_image(error, image, others);
    error->detail = "it would see: exec format error";
    error->fix = text_format("build or pull it, and check it, with --platform linux/%s", wanted);
}

// Without its list of host branches, the hook goes by the branch alone.
static bool compat_serves_host(const CompatDriver *compat, Driver host) {
    Driver own = {0};
    if (!compat->host_branches.count)
        return driver_parse(compat->driver, &own) && own.parts[0] > host.parts[0];
    FOR_EACH (branch, compat->host_branches)
        if (*branch == host.parts[0])
            return true;
    return false;
}

static Version compat_driver_level(const CompatDriver *compat) {
    Driver own = {0};
    if (version_known(compat->cuda) || !compat->driver || !driver_parse(compat->driver, &own))
        return compat->cuda;
    return release_level_of(own);
}

// What one of an image's forward-compatibility drivers does to the groups.
typedef struct {
    const CompatDriver *compat;
    Strings raised;
    Strings passed_over; // each with the reason
    Fleet broken;        // the hook gives it to a GPU that cannot run it
    Fleet maybe_broken;
} CompatEffects;

static void apply_compat_driver(CompatEffects *effects, bool is_tested, Group *group) {
    Version level = compat_driver_level(effects->compat);
    ProductLine line = product_line_of(group);
    bool is_geforce = strings_contain(line.brands, "geforce");
    bool is_for_orin = capability_compare(group->cc, capability_of(ORIN_CAPABILITY)) == 0;
    // A Jetson states its level, and its driver's number tells none.
    bool is_host_known = group->driver.count || (is_for_orin && version_known(group->cuda));
    if (!version_known(group_level(group)) && is_geforce && !is_tested)
        VEC_PUSH(effects->maybe_broken, *group);
    if (!is_host_known || version_compare(level, group_level(group)) <= 0)
        return;
    if (group->driver.count && !compat_serves_host(effects->compat, group->driver)) {
        VEC_PUSH(effects->passed_over,
                 text_format("%s (host branch %d is not among those that it serves)", group->name,
                             group->driver.parts[0]));
    } else if (line.takes_forward_driver || is_for_orin) {
        group->cuda = level;
        VEC_PUSH(effects->raised, group->name);
    } else if (is_tested || !line.brands.count) {
        VEC_PUSH(effects->passed_over,
                 text_format("%s (not known as a data-centre GPU)", group->name));
    } else if (is_geforce) {
        VEC_PUSH(effects->broken, *group);
    } else {
        VEC_PUSH(effects->maybe_broken, *group);
    }
}

static void report_broken_by_compat(const ImageFacts *image, Fleet groups, const char *finding,
                                    const char *verb, Diagnostics *diags) {
    if (!groups.count)
        return;
    Diagnostic *entry = diag_add(diags, finding,
                                 "NVIDIA's container hook puts its forward-compatibility driver %s "
                                 "before an older one of the host, and %s %s run it",
                                 image->compat.driver, groups_in_claim(groups), verb);
    place_in_image(entry, image, groups);
    entry->detail = "it would see: " FORWARD_DRIVER_ERROR;
    entry->fix = FORWARD_DRIVER_FIX;
}

static void report_compat_effects(const ImageFacts *image, const CompatEffects *effects,
                                  Diagnostics *diags) {
    const CompatDriver *compat = effects->compat;
    if (effects->raised.count)
        diag_add(diags, "forward-driver",
                 "its forward-compatibility driver %s gives CUDA level %s to %s; assumed that the "
                 "container runtime puts it first",
                 compat->driver, version_text(compat_driver_level(compat)),
                 strings_sentence(effects->raised, "and", MOST_GROUPS_IN_CLAIM))
            ->place = image->location.text;
    if (effects->passed_over.count)
        diag_add(diags, "forward-driver",
                 "its forward-compatibility driver %s does not count for %s", compat->driver,
                 strings_sentence(effects->passed_over, "and", MOST_GROUPS_IN_CLAIM))
            ->place = image->location.text;
    report_broken_by_compat(image, effects->broken, "forward-driver/unsupported", "cannot", diags);
    report_broken_by_compat(image, effects->maybe_broken, "forward-driver/doubtful", "may not",
                            diags);
}

// The driver in compat is put first on any GPU. The other two are taken only where they work.
static ImageFleet apply_forward_driver(const ImageFacts *image, Fleet fleet, Diagnostics *diags) {
    CompatEffects general = {image->compat.driver ? &image->compat : &image->tested_compat};
    CompatEffects for_orin = {&image->orin_compat};
    Fleet inside = {0};
    FOR_EACH (group, fleet) {
        VEC_PUSH(inside, *group);
        bool is_orin = capability_compare(group->cc, capability_of(ORIN_CAPABILITY)) == 0;
        CompatEffects *effects = is_orin ? &for_orin : &general;
        if (effects->compat->driver)
            apply_compat_driver(effects, effects->compat != &image->compat, VEC_LAST(inside));
    }
    report_compat_effects(image, &general, diags);
    report_compat_effects(image, &for_orin, diags);
    return (ImageFleet){image->location, inside, general.broken};
}

// The image's own toolkit would compile, for whatever its programs build at run time.
static Request request_inside(const ImageFacts *image, Fleet fleet) {
    Request request = {.fleet = fleet, .toolkit = toolkit_any()};
    Version toolkit = leading_version(environment_value(image->environment, "CUDA_VERSION"));
    if (version_known(toolkit))
        request.toolkit = toolkit_from_table(toolkit);
    return request;
}

// A keyword such as all-major stands for targets that only a known toolkit can spell out.
static bool needs_unknown_toolkit(const ListVariable *variable, const char *value,
                                  const Toolkit *toolkit) {
    if (version_known(toolkit->version))
        return false;
    const char *keyword = consumer_read(variable->consumer, value, toolkit).keyword;
    return keyword && !text_equal(keyword, "native");
}

static void check_lists_of_image(const ImageFacts *image, Fleet fleet, Diagnostics *diags) {
    Request request = request_inside(image, fleet);
    ListVariables variables = list_variables_for("doctor");
    FOR_EACH (variable, variables) {
        const char *value = environment_value(image->environment, variable->name);
        if (!value || variable->is_additive)
            continue;
        if (needs_unknown_toolkit(variable, value, &request.toolkit)) {
            diag_add(diags, "image-requirement/assumed",
                     "its %s (%s) was not judged, since no CUDA_VERSION names its toolkit",
                     variable->name, text_excerpt(value))
                ->place = image->location.text;
            continue;
        }
        // What is compiled at run time is compiled where it runs, so `native` is right.
        VariableSetting setting = {.variable = *variable, .value = value, .fleet_is_local = true};
        Diagnostics found = {0};
        variable_check(&setting, &request, &found);
        FOR_EACH (entry, found) {
            entry->message = text_format("its %s, which code that is compiled at run time uses: %s",
                                         variable->name, entry->message);
            entry->place = image->location.text;
            const char *setting_text = text_after(text_or(entry->fix, ""), "export ");
            if (setting_text)
                entry->fix = text_format("in its Dockerfile: ENV %s", setting_text);
        }
        diag_merge_about(diags, &found, "image-variable");
    }
}

ImageFleets images_check(Images images, const Request *request, Diagnostics *diags) {
    ImageFleets fleets = {.outside = request->fleet};
    FOR_EACH (image, images) {
        test_processor(image, request->fleet, diags);
        test_requirements(image, request->fleet, diags);
        VEC_PUSH(fleets.images, apply_forward_driver(image, request->fleet, diags));
        check_lists_of_image(image, VEC_LAST(fleets.images)->fleet, diags);
    }
    return fleets;
}

Fleet image_fleet_for(const ImageFleets *fleets, Location file) {
    FOR_EACH (image, fleets->images)
        if (location_lies_in(file, image->location))
            return image->fleet;
    return fleets->outside;
}

static bool image_stops(const ImageFleet *image, const Group *group) {
    FOR_EACH (stopped, image->stopped)
        if (text_equal(stopped->name, group->name))
            return true;
    return false;
}

void image_stop_outcome(const ImageFleets *fleets, Location file, Outcome *outcome) {
    FOR_EACH (image, fleets->images) {
        if (!image_stops(image, outcome->group) || !location_lies_in(file, image->location))
            continue;
        *outcome = outcome_without_code(
            outcome->group, "the GPU cannot run the image's forward-compatibility driver");
        outcome->cuda_error = FORWARD_DRIVER_ERROR;
        outcome->fix = FORWARD_DRIVER_FIX;
    }
}
