#include "core/probe/job_serve.h"

static void (*const SERVERS[JOB_KIND_COUNT])(Job *job, Buffer *reply) = {
    [JOB_NVML_CARDS] = nvml_serve_cards,
    [JOB_NVML_INSTANCES] = nvml_serve_instances,
    [JOB_CUDART_LIST] = cudart_serve_list,
    [JOB_CUDART_START] = cudart_serve_start,
    [JOB_NVRTC_VERSION] = nvrtc_serve_version,
    [JOB_NVRTC_COMPILE] = nvrtc_serve_compile,
    [JOB_DRIVER_LOADS] = driver_serve_loads,
    [JOB_LAUNCH] = launch_serve,
    [JOB_SLIM] = slim_serve,
};

static void answer(Buffer request, Buffer *reply) {
    Job job = {.fields = request};
    int kind = 0;
    if (text_to_number(job_next_text(&job), &kind) && kind < JOB_KIND_COUNT)
        SERVERS[kind](&job, reply);
}

_Noreturn void job_serve(void) {
    child_serve(answer);
}
