// Cloud configuration: Karpenter, Ray, SkyPilot, Terraform and their like. It is read by the keys
// of data/cloud-keys.tsv and the words under them, whether the syntax is YAML, JSON or HCL.
#pragma once

#include "commands/import/input.h"

// The BlockReader of one setting, with the lines that are indented under it.
size_t cloud_setting_read(Input *input, size_t first);
// Judges each document as a whole. One that admits GPUs and names none gives an unresolved node.
void cloud_documents_finish(Input *input);
