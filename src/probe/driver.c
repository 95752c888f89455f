// Asks whether the driver's library for CUDA programs is there, without starting the driver.
#include "os/library.h"
#include "probe/devices.h"
#include "probe/job_serve.h"
#include "probe/system.h"

static const char LOADS[] = "loads";

bool driver_library_loads(int seconds) {
    Child child = job_child(job_new(JOB_DRIVER_LOADS));
    children_run(&child, 1, seconds);
    return child_succeeded(&child) && text_equal(buffer_text(&child.output), LOADS);
}

// This runs in the restarted program.
void driver_serve_loads(Job *job, Buffer *reply) {
    (void)job;
    const char *ignored;
    void *library = system_open_driver_library(DRIVER_LIBRARY_CUDA, &ignored);
    if (library && !system_is_stub(library_path(library)))
        buffer_add(reply, LOADS);
}
