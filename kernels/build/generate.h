/* The graph generators. Entry i depends only on the seed and on i, by integer arithmetic, so a
 * seed gives one graph on any ranks, threads and back end. */
#ifndef KERNELS_BUILD_GENERATE_H
#define KERNELS_BUILD_GENERATE_H

#include "kernels/build/edges.h"
#include "kernels/device/operations.h"

enum generator_shape { SHAPE_KRON, SHAPE_UNIFORM, SHAPE_GRID };

struct generator {
  enum generator_shape shape;
  uint32_t scale;
  uint32_t kinds;
  uint64_t seed;
};

struct generated_edge {
  uint32_t source;
  uint32_t target;
};

/* A bijection on `scale` bits, so that a label says nothing of its vertex's degree. */
PORTABLE uint32_t scramble_label(const struct generator *generator, uint32_t label) {
  uint32_t mask = (1U << generator->scale) - 1;
  for (uint64_t round = 0; round < 3; round++) {
    uint64_t key = random_u64(~generator->seed, round);
    label = (label * ((uint32_t)key | 1) + (uint32_t)(key >> 32)) & mask;
    label ^= label >> ((generator->scale + 1) / 2);
  }
  return label;
}

/* Each bit picks a quadrant with Graph500's odds, 0.57, 0.19, 0.19 and 0.05, in 16-bit steps. */
PORTABLE struct generated_edge kron_edge(const struct generator *generator, uint64_t index) {
  const uint32_t up_to_a = 37356;
  const uint32_t up_to_b = 49807;
  const uint32_t up_to_c = 62259;
  uint32_t row = 0;
  uint32_t column = 0;
  for (uint32_t bit = 0; bit < generator->scale; bit += 4) {
    uint64_t draws = random_u64(generator->seed, index * 8 + bit / 4);
    for (uint32_t part = 0; part < 4; part++) {
      uint32_t draw = (uint32_t)(draws >> (16 * part)) & 0xffff;
      row |= (uint32_t)(draw >= up_to_b) << (bit + part);
      column |= (uint32_t)((draw >= up_to_a) ^ (draw >= up_to_b) ^ (draw >= up_to_c))
                << (bit + part);
    }
  }
  struct generated_edge edge = {scramble_label(generator, row), scramble_label(generator, column)};
  return edge;
}

PORTABLE struct generated_edge uniform_edge(const struct generator *generator, uint64_t index) {
  uint32_t mask = (1U << generator->scale) - 1;
  uint64_t draw = random_u64(generator->seed, index);
  struct generated_edge edge = {(uint32_t)draw & mask, (uint32_t)(draw >> 32) & mask};
  return edge;
}

/* Two entries per vertex, to the right and down. At the border they are loops. */
PORTABLE struct generated_edge grid_edge(const struct generator *generator, uint64_t index) {
  uint32_t width = 1U << ((generator->scale + 1) / 2);
  uint32_t vertex = (uint32_t)(index / 2);
  uint32_t next = vertex + (index % 2 ? width : 1);
  bool outside = index % 2 ? next >> generator->scale != 0 : (next & (width - 1)) == 0;
  struct generated_edge edge = {vertex, outside ? vertex : next};
  return edge;
}

struct generate_edges_args {
  struct generator generator;
  uint64_t first;
  struct edge_batch batch;
};

PORTABLE void generate_edges_at(const struct generate_edges_args *args, uint64_t i) {
  const struct generator *generator = &args->generator;
  uint64_t index = args->first + i;
  struct generated_edge edge = generator->shape == SHAPE_KRON      ? kron_edge(generator, index)
                               : generator->shape == SHAPE_UNIFORM ? uniform_edge(generator, index)
                                                                   : grid_edge(generator, index);
  args->batch.sources[i] = edge.source == edge.target ? NO_VERTEX : edge.source;
  args->batch.targets[i] = edge.target;
  if (args->batch.kinds) {
    /* Drawn from the pair, so that repeats of an edge agree. */
    uint64_t pair =
        (uint64_t)min_u32(edge.source, edge.target) << 32 | max_u32(edge.source, edge.target);
    uint32_t draw = (uint32_t)random_u64(mix_u64(generator->seed), pair);
    args->batch.kinds[i] = 1U << (draw % generator->kinds);
  }
}

#define GENERATE_OPERATIONS(X) X(generate_edges)
GENERATE_OPERATIONS(DECLARE_OPERATION)

#endif
