#include "kernels/graph.h"
#include "kernels/tables.h"

const struct graph_operations cpu_graph_operations = {0};
