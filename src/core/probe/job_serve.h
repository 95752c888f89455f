// The restarted program's side of a job.
#pragma once

#include "core/probe/job.h"

// One for each JobKind. Each stands in the file that describes its job and reads its
// reply.
void nvml_serve_cards(Job *job, Buffer *reply);
void nvml_serve_instances(Job *job, Buffer *reply);
void cudart_serve_list(Job *job, Buffer *reply);
void cudart_serve_start(Job *job, Buffer *reply);
void nvrtc_serve_version(Job *job, Buffer *reply);
void nvrtc_serve_compile(Job *job, Buffer *reply);
void driver_serve_loads(Job *job, Buffer *reply);
void launch_serve(Job *job, Buffer *reply);
