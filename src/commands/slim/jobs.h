// Slims several packages at once, each in a process of its own. Copying and hashing a large library
// keeps a processor busy for a second or more.
#pragma once

#include "commands/slim/in_place.h"
#include "core/probe/job.h"

// Fills in the results of the files that it got an answer for. The others keep theirs.
void slim_jobs_run(SlimOrders orders, const Needs *needs);
// The restarted program's side of that.
void slim_serve(Job *job, Buffer *reply);
