#include "kernels/genome.h"
#include "kernels/tables.h"

const struct genome_operations cuda_genome_operations = {0};
