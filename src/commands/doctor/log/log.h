// A log or a pasted report: its known messages, the facts about its machine, and what follows.
#pragma once

#include "core/inventory/source.h"
#include "core/model/fleet.h"

// A row of data/messages.tsv.
enum {
    MESSAGE_SPELLINGS,
    MESSAGE_CAUSE,
    MESSAGE_FACTS,
    MESSAGE_MEANING,
    MESSAGE_NEXT,
    MESSAGE_COLUMNS
};

typedef struct {
    const char **row;
    const char *text;   // from its start in the line
    const char *target; // the one that it names, such as compute_120a, or ""
    size_t line;        // where it first stands
} LogMessage;

typedef struct {
    const char *kind; // "gpu", "driver", "toolkit", "torch", "torch-cuda", "list" or "torch-list"
    const char *value;
    size_t line; // 0 for one that an option gives
} LogFact;

typedef struct {
    const char *name;
    VEC(LogMessage) messages; // each distinct one, once
    VEC(LogFact) facts;       // the same
    Fleet gpus;
    const char *platform;    // as in data/torch-builds.tsv
    bool has_unread_reports; // there were more lines about GPUs than are read
} Log;

// Returns false after reporting that the log could not be read to its end.
bool log_read(Source *source, Log *log, Diagnostics *diags);
void log_add_fact(Log *log, const char *kind, const char *value, size_t line);
// The value of this kind of fact. NULL where the log has none, or several.
const char *log_only_fact(const Log *log, const char *kind);

// Adds a finding for each message, and returns the cause of them all: "architecture", "other" or
// "unknown".
const char *log_explain(const Log *log, Diagnostics *diags);
