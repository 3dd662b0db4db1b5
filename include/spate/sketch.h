#ifndef SPATE_SKETCH_H
#define SPATE_SKETCH_H

#include "spate/graph.h"

#endif
