#include "import/blocks.h"

#include "import/key_values.h"
#include "import/kubernetes.h"
#include "import/remote.h"
#include "import/slurm.h"
#include "import/smi_table.h"
#include "import/table.h"
#include "inventory/pasted.h"

// A job's GRES is what it asked for, and its user may look like a host. So the rows of squeue and
// sacct are kept from the other readers, and left to the books.
static size_t jobs_pass_over(Input *input, size_t first) {
    const char *heading = input_text(input, first);
    if (!text_starts_nocase(heading, "JOBID") || strpbrk(heading, DIGITS ",=:"))
        return first;
    size_t end = first + 1;
    while (is_digit(*input_text(input, end)) || text_is_made_of(input_text(input, end), "- "))
        end++;
    return end;
}

// The readers that need no memory of earlier blocks. The more distinctive formats come first.
static const BlockReader READERS_BEFORE_KEYS[] = {
    smi_table_read, jobs_pass_over, scontrol_read, kubernetes_description_read, markup_table_read,
};
static const BlockReader READERS_AFTER_KEYS[] = {
    headed_table_read,
    bare_sinfo_read,
    condor_rows_read,
    bare_rows_read,
};

// A slurm.conf and a report of keys and values may both be interrupted, and then go on.
typedef struct {
    Input *input;
    SlurmConf *conf;
    KeyValues *report;
    Remotes *remotes;
} Walk;

static size_t try_readers(Input *input, size_t first, const BlockReader *readers, size_t count) {
    size_t end = first;
    for (size_t i = 0; i < count && end == first; i++)
        end = readers[i](input, first);
    return end;
}

// Returns the index of the next line to read.
static size_t read_at(const Walk *walk, size_t first) {
    Input *input = walk->input;
    input->survey->view++;
    size_t end = remote_heading_read(input, first, walk->remotes);
    if (end == first)
        end = try_readers(input, first, READERS_BEFORE_KEYS, COUNT_OF(READERS_BEFORE_KEYS));
    if (end == first && key_values_read(walk->report, first))
        return first + 1;
    if (end == first)
        end = slurm_conf_read(walk->conf, first);
    if (end == first)
        end = try_readers(input, first, READERS_AFTER_KEYS, COUNT_OF(READERS_AFTER_KEYS));
    if (end == first && pasted_is_command(input->lines[first].text)) {
        input_take_remote(input);
        end = first + 1;
    }
    if (end == first)
        return first + 1;
    key_values_end_report(walk->report);
    return end;
}

static void walk_lines(Input *input, Remotes *remotes) {
    Walk walk = {input, slurm_conf_start(input), key_values_start(input), remotes};
    size_t index = 0;
    while (index < input->count && !survey_abandoned(input->survey)) {
        const char *text = input_text(input, index);
        if (!*text || *text == '#')
            index++;
        else
            index = read_at(&walk, index);
    }
    key_values_end_report(walk.report);
    slurm_conf_finish(walk.conf);
}

void blocks_read(Input *input, Books *books) {
    Remotes remotes = {0};
    Inputs outputs = remote_outputs_take(input, &remotes);
    walk_lines(input, &remotes);
    input->remote = NULL;
    books_enter(books, input);
    FOR_EACH (output, outputs) {
        walk_lines(output, &remotes);
        books_enter(books, output);
    }
    remotes_add_silent_hosts(input->survey, remotes);
    if (remotes.count)
        books->has_used_line = true;
}
