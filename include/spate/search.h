#ifndef SPATE_SEARCH_H
#define SPATE_SEARCH_H

#include "spate/graph.h"

#endif
