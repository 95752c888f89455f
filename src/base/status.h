#pragma once

// The exit statuses, which scripts depend on.
typedef enum {
    STATUS_OK = 0,
    STATUS_UNSERVED = 1, // a GPU is not served, or a check failed
    STATUS_INPUT = 2,    // bad usage or bad input
    STATUS_MACHINE = 3,  // the machine lacks something
} Status;
