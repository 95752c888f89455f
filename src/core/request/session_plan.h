// The steps of a session that concern its consumer, and the project that is being built.
#pragma once

#include "core/request/session.h"

// The consumer that reads the list, at the release of its package that is stated or else installed.
Consumer session_reader_as_installed(Session *session, const Consumer *reader);
// Naming a package's release, or a Python in which to find it, says that a list is for that
// package. Returns NULL where the options do neither.
const Consumer *session_consumer_of_stated_package(const Options *options);

// The consumer or project that --for names. Where there is none, or the project takes no list, it
// reports that and returns NULL.
const Consumer *session_named_consumer(Session *session);
// The variable that a project is given; NULL for a consumer that is not a project.
const ListVariable *session_project_variable(const Consumer *consumer);
// Passes on what else the builder of the project must know. The id may be NULL.
void session_advise_on_project(Session *session, const char *id);
// A project's variable where the report's plan is not for that project. Its list may be empty.
Assignment session_assign_on_the_side(const Report *report, const ListVariable *variable);

typedef struct {
    Report report;       // Its assignments are all the variables to export.
    Strings command;     // The user's, with the project's option where it takes one.
    const char *project; // The id of the project that was given its variable, or NULL.
} ExecPlan;

// All of the steps for `gpuarch exec`. The plan is for the project that --for names or that is
// recognised, and notes say what is set for it. Under --force it is nvcc's own plan.
ExecPlan session_plan_exec(Session *session);
