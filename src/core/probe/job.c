// A field is its size and then its bytes. Both processes are one program, so they agree on layout.
#include "core/probe/job.h"

Job job_new(JobKind kind) {
    Job job = {0};
    job_add_number(&job, (int)kind);
    return job;
}

void job_add_bytes(Job *job, const void *bytes, size_t size) {
    buffer_add_bytes(&job->fields, &size, sizeof size);
    buffer_add_bytes(&job->fields, bytes, size);
}

void job_add_text(Job *job, const char *text) {
    job_add_bytes(job, text, strlen(text));
}

void job_add_number(Job *job, int number) {
    job_add_text(job, text_format("%d", number));
}

void job_add_list(Job *job, Strings list) {
    job_add_number(job, (int)list.count);
    FOR_EACH (item, list)
        job_add_text(job, *item);
}

Child job_child(Job job) {
    return child_restart(JOB_COMMAND, job.fields);
}

static Buffer next_field(Job *job) {
    size_t size = 0;
    size_t left = job->fields.size - job->position;
    if (left < sizeof size)
        return (Buffer){0};
    const char *field = job->fields.data + job->position;
    memcpy(&size, field, sizeof size);
    if (size > left - sizeof size)
        return (Buffer){0};
    job->position += sizeof size + size;
    return (Buffer){text_slice(field + sizeof size, size), size, size + 1};
}

const char *job_next_text(Job *job) {
    return text_or(next_field(job).data, "");
}

void job_next_struct(Job *job, void *out, size_t size) {
    Buffer field = next_field(job);
    memset(out, 0, size);
    memcpy(out, buffer_text(&field), size_min(field.size, size));
}

int job_next_number(Job *job) {
    int number = 0;
    text_to_number(job_next_text(job), &number);
    return number;
}

Strings job_next_list(Job *job) {
    Strings list = {0};
    size_t count = (size_t)job_next_number(job);
    while (list.count < count && job->position < job->fields.size)
        VEC_PUSH(list, job_next_text(job));
    return list;
}
