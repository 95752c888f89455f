// Slims several packages at once, each in a process of its own. Copying and hashing a large library
// keeps a processor busy for a second or more.
#pragma once

#include "core/probe/job.h"

// The restarted program's side of slim_jobs_run().
void slim_serve(Job *job, Buffer *reply);
