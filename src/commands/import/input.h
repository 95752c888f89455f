// The lines of one input, and what the readers of its blocks share.
#pragma once

#include "commands/import/survey.h"

typedef struct {
    const char *text;
    uint32_t number;
    bool used;           // a reader has understood it
    bool names_gpu;      // as a setting of cloud configuration
    bool allows_any_gpu; // the same, without saying which
} Line;

// A host, or several alike, whose output came through pdsh, clush or dshbak.
typedef struct {
    const char *hosts; // NULL for a task number of srun -l
    const char *place;
    const char *complaint; // what it or the launcher said in place of a report; optional
    bool has_one_report;   // it is named in a heading, which holds for the next report alone
    bool has_reported;
} Remote;

typedef VEC(Remote *) Remotes;
typedef struct SlurmConf SlurmConf;
typedef struct KeyValues KeyValues;

typedef struct {
    Survey *survey;
    const char *name;
    Line *lines;
    size_t count;
    Remote *remote;   // whose output the lines are; optional
    Remotes *remotes; // all that the source has named
    // These may be interrupted, and then go on. Each is NULL until its reader has been asked.
    SlurmConf *conf;
    KeyValues *key_values;
} Input;

// Reads the block that starts at the line `first`, marks the lines that it understands as used, and
// returns the index of the line after the block. It returns `first` for a block of another format.
typedef size_t (*BlockReader)(Input *input, size_t first);

// The text of a line without its indentation; "" past the end.
const char *input_text(const Input *input, size_t index);
// The first line from this one on that is not blank, or the count of lines.
size_t input_skip_blanks(const Input *input, size_t index);
// The same, also passing over comments.
size_t input_skip_comments(const Input *input, size_t index);
const char *input_place(const Input *input, size_t index);
void input_mark_used(Input *input, size_t first, size_t end);
// Whether the text, without its indentation, is a comment. "## Title" is Markdown, and is none.
bool line_is_comment(const char *text);

// The hosts that the next report is of, or NULL.
Remote *input_take_remote(Input *input);
// Adds what one machine said about itself: to each of the remote's hosts, or as a node with no
// name.
void survey_add_report(Survey *survey, Remote *remote, const SurveyNode *report);

// Whether the text may be a host list, and has the digit or dot that most host names have.
bool text_looks_like_hosts(const char *text);
