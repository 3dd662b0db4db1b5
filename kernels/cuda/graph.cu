#include "kernels/graph.h"
#include "kernels/tables.h"

const struct graph_operations cuda_graph_operations = {0};
