#ifndef KERNELS_GENOME_H
#define KERNELS_GENOME_H

#include "kernels/device.h"

struct genome_operations {
  int none_yet;
};

#endif
