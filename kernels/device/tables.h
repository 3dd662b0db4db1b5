/* The parts of each back end's table. Each is defined in the twin files of its name. */
#pragma once

#include "kernels/device/device.h"

C_LINKAGE const struct sort_operations cpu_sort_operations, cuda_sort_operations;
C_LINKAGE const struct genome_operations cpu_genome_operations, cuda_genome_operations;
