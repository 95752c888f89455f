// The ranges of hosts that people write in a table.
#pragma once

// Turns "gpu07-gpu09", "gpu07 to gpu09" and "gpu{07..09}" into "gpu[07-09]", and takes the remark
// off "gpu[07-09] (3)". Other text comes back as it is, also "gpu07-09", which may be one host.
const char *host_ranges_as_hostlist(const char *cell);
// The range that a name such as "gpu07-09" may have been meant for, or NULL.
const char *host_name_as_range(const char *name);
