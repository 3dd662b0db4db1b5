/* The searcher, and the algorithms that count edges. A new algorithm goes in spate.h alone. */
#ifndef SPATE_SEARCH_H
#define SPATE_SEARCH_H

#include "spate/bfs.h"
#include "spate/columns.h"
#include "spate/multi_source.h"
#include "spate/strong.h"

#endif
