// The reader of each format. Those that take an Input and an index are BlockReaders.
#pragma once

#include "commands/import/input.h"

// Documents of JSON or YAML, which are read as they stream by.

// Whether the text starts a JSON object whose first key is one of these blank-separated words.
bool document_is_json_with_key(const char *text, const char *keys);
// The JSON or YAML that starts at the source's next line, as a source of its own.
Source *document_extent_of(Source *source);
// Whether the output of `kubectl get nodes` starts at this text, which starts a line.
bool kubernetes_document_starts(const char *text);
// The same for `sinfo --json`, `scontrol show nodes --json` and slurmrestd.
bool slurm_json_starts(const char *text);
// Each leaves the source at the line after the document, and returns false after an error.
bool kubernetes_document_read(Survey *survey, Source *source);
bool slurm_json_read(Survey *survey, Source *source);

// Schedulers and clouds.

// `kubectl describe node`. kubectl's tables are read as any other.
size_t kubernetes_description_read(Input *input, size_t first);
// `scontrol show node`.
size_t scontrol_read(Input *input, size_t first);
// One statement of slurm.conf or gres.conf, with the file that it includes. Defaults and node sets
// hold to the end of the input.
size_t slurm_conf_read(Input *input, size_t first);
// Tags the nodes with their partitions.
void slurm_conf_finish(Input *input);
// One setting of cloud configuration, with the lines that are indented under it.
size_t cloud_setting_read(Input *input, size_t first);
// Judges each document as a whole. One that admits GPUs and names none gives an unresolved node.
void cloud_documents_finish(Input *input);

// Tables.

// A Markdown or reStructuredText table.
size_t markup_table_read(Input *input, size_t first);
// A table under a heading: CSV, or columns lined up with blanks, as kubectl and sinfo print them.
size_t headed_table_read(Input *input, size_t first);
// sinfo's rows without a heading.
size_t bare_sinfo_read(Input *input, size_t first);
// The rows of `condor_status -af Machine TotalGpus GPUs_DeviceName GPUs_Capability`, and others
// that start with a host and a count or a model, with blanks between.
size_t condor_rows_read(Input *input, size_t first);
// CSV without a heading: nvidia-smi's, a sheet of host,gpu[,driver], or names alone.
size_t bare_rows_read(Input *input, size_t first);
// Whether the line is the |---|---| under the heading of a Markdown table.
bool is_markdown_rule(const char *text);
// Drops emphasis, code marks, footnote marks, the targets of links, and HTML tags.
const char *text_without_markup(const char *cell);
// Whether the line is a heading or a row of `nvidia-smi --format=csv`, with more than a name.
bool is_smi_csv_line(const char *text);

// What a machine reports about itself.

// The table that nvidia-smi prints by default.
size_t smi_table_read(Input *input, size_t first);
// One line of a format of data/report-lines.tsv, such as nvidia-smi -q, collect_env or pbsnodes.
// A report goes on across the lines that it does not know. Those stay unused, and so does a line
// that names a further model.
size_t key_values_read(Input *input, size_t first);
// Adds the report being read, if there is one, to the survey.
void key_values_end_report(Input *input);
// Whether the line is one that only a program which lists a machine's GPUs prints.
bool key_values_is_from_a_gpu_tool(const char *line);
// Whether the line would start a report of any format.
bool key_values_would_open(const char *line);

// Output that came from other hosts: through pdsh, clush, dshbak or srun -l.

typedef VEC(Input) Inputs;

// Takes the lines such as "gpu01: text" out of the input, and returns each host's as an input.
// A word before a colon is a host only where what follows shows that a GPU was asked about.
Inputs remote_outputs_take(Input *input);
// A host list between two rules, as clush -b and dshbak write it.
size_t remote_heading_read(Input *input, size_t first);
// A host that was asked and gave no report becomes an unresolved node.
void remotes_add_silent_hosts(Survey *survey, Remotes remotes);
