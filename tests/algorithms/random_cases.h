/* Seeded graphs of many shapes, and seeded queries. */
#pragma once

#include "tests/algorithms/oracle.h"

enum shape { SPARSE, SKEWED, MESH, DENSE, STAR, CRUMBS, TINY, SHAPES };

struct plain_graph random_graph(struct dice *dice, enum shape shape, uint32_t most_side);
spate_query random_query(struct dice *dice, uint32_t vertices);
