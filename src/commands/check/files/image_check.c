#include "commands/check/files/image_check.h"

#include "commands/check/lists/list_check.h"
#include "core/model/compat.h"
#include "core/model/toolkit.h"
#include "core/names/catalogue.h"

#define OPERATOR_CHARACTERS "=!<>"

static bool read_key(const char *name, ConditionKey *key) {
    static const char *const NAMES[] = {
        [KEY_CUDA] = "cuda", [KEY_DRIVER] = "driver", [KEY_ARCH] = "arch", [KEY_BRAND] = "brand"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (text_equal_nocase(name, NAMES[i])) {
            *key = (ConditionKey)i;
            return true;
        }
    }
    return false;
}

static bool is_version(const char *text) {
    Strings parts = text_fields(text, '.');
    int number;
    FOR_EACH (part, parts)
        if (!text_to_number(*part, &number))
            return false;
    return parts.count > 0;
}

static bool read_condition(const char *text, Condition *condition) {
    const char *name = text_until(text, OPERATOR_CHARACTERS);
    const char *rest = text + strlen(name);
    const char *relation = text_slice(rest, strspn(rest, OPERATOR_CHARACTERS));
    condition->value = rest + strlen(relation);
    if (!read_key(name, &condition->key) || !*condition->value)
        return false;
    if (!*relation || !text_is_among(relation, "= != < <= > >="))
        return false;
    condition->if_less = text_is_among(relation, "< <= !=");
    condition->if_equal = text_is_among(relation, "= <= >=");
    condition->if_greater = text_is_among(relation, "> >= !=");
    if (condition->key == KEY_BRAND)
        return text_is_among(relation, "= !=");
    return is_version(condition->value);
}

Requirement requirement_read(const char *text) {
    Requirement requirement = {0};
    Strings alternatives = text_words(text, " ");
    FOR_EACH (alternative, alternatives) {
        Conditions conditions = {0};
        Strings texts = text_words(*alternative, ",");
        FOR_EACH (each, texts) {
            Condition condition = {0};
            if (!read_condition(*each, &condition))
                return (Requirement){.malformed = *each};
            VEC_PUSH(conditions, condition);
        }
        VEC_PUSH(requirement.alternatives, conditions);
    }
    return requirement;
}

static Truth truth_of(bool holds) {
    if (holds)
        return TRUTH_TRUE;
    return TRUTH_FALSE;
}

// Reads the next part of a version, which is 0 past its end.
static int next_part(const char **cursor) {
    int part = 0;
    text_scan_number(cursor, &part);
    if (**cursor)
        (*cursor)++;
    return part;
}

static Truth compare_versions(const char *actual, const Condition *condition) {
    const char *wanted = condition->value;
    while (*actual || *wanted) {
        int actual_part = next_part(&actual);
        int wanted_part = next_part(&wanted);
        if (actual_part < wanted_part)
            return truth_of(condition->if_less);
        if (actual_part > wanted_part)
            return truth_of(condition->if_greater);
    }
    return truth_of(condition->if_equal);
}

// A driver that is stated as 535 may be any of that branch, all of which lie above 535.0.
static Truth test_driver(const Condition *condition, Driver driver) {
    if (!driver.count)
        return TRUTH_UNKNOWN;
    if (driver.count > 1)
        return compare_versions(driver.text, condition);
    const char *wanted = condition->value;
    if (next_part(&wanted) == driver.parts[0] && next_part(&wanted) > 0)
        return TRUTH_UNKNOWN;
    return compare_versions(text_format("%d.1", driver.parts[0]), condition);
}

// The hook asks the host's driver, so a level that a compatibility package raised does not count.
static Truth test_level(const Condition *condition, const Group *group) {
    Group host = *group;
    Version wanted = {0};
    const char *cursor = condition->value;
    wanted.major = next_part(&cursor);
    wanted.minor = next_part(&cursor);
    if (host.driver.count)
        host.cuda = (Version){0};
    if (compat_driver_assumed(&host, wanted))
        host = *group;
    if (compat_driver_assumed(&host, wanted))
        return TRUTH_UNKNOWN;
    return compare_versions(version_text(group_level(&host)), condition);
}

static Truth test_brand(const Condition *condition, const char *brand) {
    if (!brand)
        return TRUTH_UNKNOWN;
    return truth_of(text_equal_nocase(brand, condition->value) == condition->if_equal);
}

static Truth test_condition(const Condition *condition, const Group *group, const char *brand) {
    switch (condition->key) {
    case KEY_CUDA:
        return test_level(condition, group);
    case KEY_DRIVER:
        return test_driver(condition, group->driver);
    case KEY_ARCH:
        return compare_versions(capability_text(group->cc), condition);
    case KEY_BRAND:
        break;
    }
    return test_brand(condition, brand);
}

static Truth holds_for_brand(const Requirement *requirement, const Group *group,
                             const char *brand) {
    Truth any = truth_of(!requirement->alternatives.count);
    FOR_EACH (conditions, requirement->alternatives) {
        Truth all = TRUTH_TRUE;
        FOR_EACH (condition, *conditions) {
            Truth truth = test_condition(condition, group, brand);
            if (truth < all)
                all = truth;
        }
        if (all > any)
            any = all;
    }
    return any;
}

Truth requirement_holds(const Requirement *requirement, const Group *group) {
    Strings brands = product_line_of(group).brands;
    if (!brands.count)
        return holds_for_brand(requirement, group, NULL);
    Truth truth = holds_for_brand(requirement, group, brands.items[0]);
    FOR_EACH (brand, brands)
        if (holds_for_brand(requirement, group, *brand) != truth)
            return TRUTH_UNKNOWN;
    return truth;
}

#define REQUIRE_PREFIX "NVIDIA_REQUIRE_"

enum { MOST_NAMED = 6 };

static Version leading_version(const char *text) {
    Version version = {0};
    if (text)
        version_scan(&text, &version);
    return version;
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
        Diagnostic *warning = diag_add(diags, "image-requirement", "its %s is not met by %s",
                                       summary, strings_sentence(refused, "and", MOST_NAMED));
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
                 summary, strings_sentence(doubtful, "and", MOST_NAMED))
            ->place = image->location.text;
}

// The spellings of true that NVIDIA's toolkit takes.
static bool is_true(const char *value) {
    return value && text_is_among(value, "1 t T true True TRUE");
}

static void test_requirements(const ImageFacts *image, Fleet fleet, Diagnostics *diags) {
    Strings environment = image->environment;
    if (is_true(environment_value(environment, "NVIDIA_DISABLE_REQUIRE")))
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
    Strings others = {0};
    const char *wanted = NULL;
    FOR_EACH (group, fleet) {
        const char *processor = product_line_of(group).processor;
        if (!processor || text_equal(processor, parts.items[1]))
            continue;
        wanted = processor;
        VEC_PUSH(others, group->name);
    }
    if (!wanted)
        return;
    Diagnostic *warning =
        diag_add(diags, "image-processor", "it is for %s, and the machines of %s are %s",
                 image->platform, strings_sentence(others, "and", MOST_NAMED), wanted);
    warning->place = image->location.text;
    warning->detail = "it would see: exec format error";
    warning->fix = text_format("build or pull it, and check it, with --platform linux/%s", wanted);
}

// Without its list of host branches, the hook goes by the branch alone.
static bool serves_host(const ImageFacts *image, Driver own, Driver host) {
    if (!image->compat.host_branches.count)
        return own.parts[0] > host.parts[0];
    FOR_EACH (branch, image->compat.host_branches)
        if (*branch == host.parts[0])
            return true;
    return false;
}

static void report_forward_driver(const ImageFacts *image, Version level, Strings served,
                                  Strings unserved, Diagnostics *diags) {
    if (served.count)
        diag_add(diags, "forward-driver",
                 "its forward-compatibility driver %s gives CUDA level %s to %s; assumed that the "
                 "container runtime puts it first",
                 image->compat.driver, version_text(level),
                 strings_sentence(served, "and", MOST_NAMED))
            ->place = image->location.text;
    if (unserved.count)
        diag_add(diags, "forward-driver",
                 "its forward-compatibility driver %s does not count for %s", image->compat.driver,
                 strings_sentence(unserved, "and", MOST_NAMED))
            ->place = image->location.text;
}

static Fleet apply_forward_driver(const ImageFacts *image, Fleet fleet, Diagnostics *diags) {
    Driver own = {0};
    if (!image->compat.driver || !driver_parse(image->compat.driver, &own))
        return fleet;
    Version level = image->compat.cuda;
    if (!version_known(level))
        level = release_level_of(own);

    Fleet raised = {0};
    Strings served = {0};
    Strings unserved = {0};
    FOR_EACH (group, fleet) {
        VEC_PUSH(raised, *group);
        if (!group->driver.count || version_compare(level, group_level(group)) <= 0)
            continue;
        if (!product_line_of(group).takes_forward_driver) {
            VEC_PUSH(unserved, text_format("%s (not known as a data-centre GPU)", group->name));
        } else if (!serves_host(image, own, group->driver)) {
            VEC_PUSH(unserved, text_format("%s (host branch %d is not among those that it serves)",
                                           group->name, group->driver.parts[0]));
        } else {
            VEC_LAST(raised)->cuda = level;
            VEC_PUSH(served, group->name);
        }
    }
    report_forward_driver(image, level, served, unserved, diags);
    return raised;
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

static void check_lists(const ImageFacts *image, Fleet fleet, Diagnostics *diags) {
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
        Fleet inside = apply_forward_driver(image, request->fleet, diags);
        check_lists(image, inside, diags);
        VEC_PUSH(fleets.images, (ImageFleet){image->location, inside});
    }
    return fleets;
}

Fleet image_fleet_for(const ImageFleets *fleets, Location file) {
    FOR_EACH (image, fleets->images)
        if (location_lies_in(file, image->location))
            return image->fleet;
    return fleets->outside;
}
