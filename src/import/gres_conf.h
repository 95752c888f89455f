// The statements of gres.conf: NodeName=gpu[01-04] Name=gpu Type=a100 File=/dev/nvidia[0-3]
#pragma once

#include "import/slurm_statement.h"

bool gres_conf_owns(const Statement *statement);
void gres_conf_add(Survey *survey, const Statement *statement, const char *place);
