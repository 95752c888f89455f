// Reads text in any mixture of the known formats into a survey.
#pragma once

#include "commands/import/survey.h"

#define SINFO_COMMAND "sinfo -a -N -h -o '%N|%G|%f|%P'"
#define KUBECTL_COMMAND "kubectl get nodes -o json"
#define SMI_COMMAND "nvidia-smi --query-gpu=name,compute_cap,driver_version --format=csv"
#define COMMANDS_TO_RUN                                                                            \
    "give the output of " SINFO_COMMAND ", of " KUBECTL_COMMAND ", or of " SMI_COMMAND

// Afterwards each line has been used, or entered for unused_lines_judge().
void import_source(Survey *survey, Source *source);
