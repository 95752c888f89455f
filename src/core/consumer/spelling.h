// The steps that the consumers' readers share.
#pragma once

#include "core/consumer/consumer.h"

// Whether the consumer's own list of architectures, in data/closed-lists.tsv, has room for the
// target. It serves as `accepts`.
bool closed_list_accepts(const Consumer *consumer, Target target);
// Records a fault for each target of the list that the consumer does not accept, and drops it.
void list_drop_refused(ArchList *list, const Consumer *consumer);

// Records that the consumer would not take the entry. `complaint` follows the quoted entry.
void list_add_fault(ArchList *list, const char *entry, const char *complaint);
// Adds both the cubin and the PTX of the target.
void list_add_with_ptx(ArchList *list, Target target);
// Reads a name such as sm_80 or compute_80, or else records a fault and returns false.
bool list_parse_name(ArchList *list, const char *name, Target *target);
// Records a keyword that builds for the GPUs of the build machine, and so promises nothing.
void list_add_detection(ArchList *list, const char *keyword, const char *fallback);
// Records a keyword that the toolkit gives its meaning. Without one, that is a fault.
bool list_can_expand(ArchList *list, const char *keyword, const Toolkit *toolkit);
