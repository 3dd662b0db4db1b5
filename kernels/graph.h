#ifndef KERNELS_GRAPH_H
#define KERNELS_GRAPH_H

#include "kernels/device.h"

struct graph_operations {
  int none_yet;
};

#endif
