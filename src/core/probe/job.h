// Work that loads one of NVIDIA's libraries. A library may hang or crash, so this program starts
// itself again for each job, and describes the job to the new process as a row of fields. `slim`
// uses jobs too, to keep several processors busy.
#pragma once

#include "os/child.h"

// The one argument of the restarted program.
#define JOB_COMMAND "__probe"

typedef enum {
    JOB_NVML,
    JOB_CUDART,
    JOB_NVRTC_VERSION,
    JOB_NVRTC_COMPILE,
    JOB_DRIVER_LOADS,
    JOB_LAUNCH,
    JOB_SLIM,
    JOB_KIND_COUNT,
} JobKind;

typedef struct {
    Buffer fields;
    size_t position; // of the next field to read
} Job;

Job job_new(JobKind kind);
void job_add_bytes(Job *job, const void *bytes, size_t size);
void job_add_text(Job *job, const char *text);
void job_add_number(Job *job, int number);
void job_add_list(Job *job, Strings list);
// The child that does the job. Its output is the reply.
Child job_child(Job job);

// Fields are read in the order in which they were added. One that is missing is empty, or 0.
// This one reads bytes as well as text. They are aligned, and a NUL follows them.
const char *job_next_text(Job *job);
// For a struct without pointers that job_add_bytes() added.
void job_next_struct(Job *job, void *out, size_t size);
int job_next_number(Job *job);
Strings job_next_list(Job *job);

// The restarted program's side. Each stands in the file that describes its job and reads its reply.
void nvml_serve(Job *job, Buffer *reply);
void cudart_serve(Job *job, Buffer *reply);
void nvrtc_serve_version(Job *job, Buffer *reply);
void nvrtc_serve_compile(Job *job, Buffer *reply);
void driver_serve_loads(Job *job, Buffer *reply);
void launch_serve(Job *job, Buffer *reply);
