// The GPUs that a binary must run on.
#pragma once

#include "base/text.h"
#include "core/model/toolkit.h"

// The capabilities that words such as 7.5+, Volta-Hopper, Ampere or all stand for.
typedef struct {
    const char *text;       // as the user spelled it
    const char *name;       // of the group that states it
    Capability lowest;      // unknown for `all`, which starts where the toolkit does
    Capability highest;     // unknown where the range is open at the top
    bool states_highest;    // the highest was named itself, and not by its generation
    const char *generation; // where the range is one generation; otherwise NULL
} GpuRange;

// GPUs of one model, under one driver.
typedef struct {
    const char *name;
    const char *gpu; // as the user spelled it; NULL when only the capability was given
    Capability cc;
    Driver driver; // optional
    Version cuda;  // optional: the CUDA level in effect, which outranks the driver's
    Strings hosts; // optional: host lists, not expanded
    int count;     // optional: cards in each host
    Strings tags;
    // NULL unless the group is a member of a range or, until fleet_expand(), the whole of one. The
    // whole has no capability.
    const GpuRange *range;
} Group;

typedef VEC(Group) Fleet;

// The CUDA level stated, or else the driver's. Unknown when neither tells.
Version group_level(const Group *group);
// "volta (Tesla V100, 7.0)"
const char *group_describe(const Group *group);
// "driver 535.104.05 (CUDA 12.2)"
const char *group_describe_driver(const Group *group);

// Docker's name for the processor in a platform such as linux/aarch64; NULL where it names none.
const char *processor_of_platform(const char *platform);
// False for a member that its range has only on other hosts, such as a Jetson on "amd64".
bool group_exists_on(const Group *group, const char *processor);
// Whether the group is the lowest member of a range that names its floor, as 7.5+ does.
bool group_is_stated_floor(const Group *group);
// Whether the group is a member above its range's floor, and is newer than the toolkit.
bool group_is_past_toolkit(const Group *group, Version toolkit);
// Replaces each whole range by its members on hosts of this processor. A bound that was named is a
// member on any host. The toolkit says where `all` starts, and may know GPUs that the tables do
// not.
Fleet fleet_expand(Fleet fleet, const char *processor, const Toolkit *toolkit);

// Groups that a report shows as one: a single group, or members of a range that agree.
typedef struct {
    const char *label; // "7.5+" for a whole range, "7.5+ (10.7)" for a part, else the group's name
    const char *capabilities; // "7.5-10.3 12.0"
    VEC(size_t) members;      // their places in the fleet
} GroupFold;

typedef VEC(GroupFold) GroupFolds;

// `keys` has a text for each group. The members of a range agree where their texts are equal.
GroupFolds fleet_fold(Fleet fleet, Strings keys);
