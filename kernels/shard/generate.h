/* The graph generators. Entry i depends only on the seed and on i, by integer arithmetic, so a
 * seed gives one graph on any ranks, threads and back end. */
#pragma once

#include "base/bitset.h"
#include "kernels/device/operations.h"
#include "kernels/shard/edges.h"

enum generator_shape {
  SHAPE_KRON,
  SHAPE_UNIFORM,
  SHAPE_GRID,
  SHAPE_SHUFFLED_GRID,
  SHAPE_MESH,
  SHAPE_GEOMETRIC,
  SHAPE_CHAINS,
  SHAPE_LOCAL,
};

struct generator {
  enum generator_shape shape;
  uint32_t vertices;
  uint32_t scale; /* the bits in a vertex's label */
  uint32_t width; /* vertices in a row of a grid, a mesh or a geometric graph */
  uint32_t kinds;
  uint64_t seed;
  bool one_way;
  bool zipf;
};

/* A loop is no edge. */
struct generated_edge {
  uint32_t source;
  uint32_t target;
};

/* A bijection on `scale` bits, so that a label says nothing of its vertex's degree. */
PORTABLE uint32_t scramble_label(const struct generator *generator, uint32_t label) {
  uint32_t mask = (uint32_t)((1ULL << generator->scale) - 1);
  for (uint64_t round = 0; round < 3; round++) {
    uint64_t key = random_u64(~generator->seed, round);
    label = (label * ((uint32_t)key | 1) + (uint32_t)(key >> 32)) & mask;
    label ^= label >> ((generator->scale + 1) / 2);
  }
  return label;
}

/* A bijection on the vertices: it follows the scramble's cycle until that returns among them. */
PORTABLE uint32_t shuffle_label(const struct generator *generator, uint32_t label) {
  do
    label = scramble_label(generator, label);
  while (label >= generator->vertices);
  return label;
}

PORTABLE struct generated_edge shuffle_edge(const struct generator *generator,
                                            struct generated_edge edge) {
  edge.source = shuffle_label(generator, edge.source);
  edge.target = shuffle_label(generator, edge.target);
  return edge;
}

PORTABLE struct generated_edge edge_if(const struct generator *generator, bool exists,
                                       uint32_t vertex, uint64_t next) {
  struct generated_edge edge = {vertex,
                                exists && next < generator->vertices ? (uint32_t)next : vertex};
  return edge;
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
  struct generated_edge edge = {scramble_label(generator, row) % generator->vertices,
                                scramble_label(generator, column) % generator->vertices};
  return edge;
}

PORTABLE struct generated_edge uniform_edge(const struct generator *generator, uint64_t index) {
  uint32_t mask = generator->vertices - 1;
  uint64_t draw = random_u64(generator->seed, index);
  struct generated_edge edge = {(uint32_t)draw & mask, (uint32_t)(draw >> 32) & mask};
  /* Half a draw is even only for a power of two. */
  if (generator->vertices & mask) {
    edge.source = (uint32_t)(draw % generator->vertices);
    edge.target = (uint32_t)(mix_u64(draw) % generator->vertices);
  }
  return edge;
}

/* Entries per vertex. */
enum { GRID_ENTRIES = 2, MESH_ENTRIES = 13, GEOMETRIC_ENTRIES = 31 };

/* To the right and down; but half of the one-way edges are turned round. */
PORTABLE struct generated_edge grid_edge(const struct generator *generator, uint64_t index) {
  uint32_t vertex = (uint32_t)(index / GRID_ENTRIES);
  bool down = index % GRID_ENTRIES;
  uint64_t next = (uint64_t)vertex + (down ? generator->width : 1);
  struct generated_edge edge =
      edge_if(generator, down || (next & (generator->width - 1)) != 0, vertex, next);
  struct generated_edge turned = {edge.target, edge.source};
  return generator->one_way && random_u64(generator->seed, index) >> 63 ? turned : edge;
}

/* To the later half of the 3 x 3 x 3 cube around a vertex. */
PORTABLE struct generated_edge mesh_edge(const struct generator *generator, uint64_t index) {
  uint32_t width = generator->width;
  uint32_t vertex = (uint32_t)(index / MESH_ENTRIES);
  uint32_t place = MESH_ENTRIES + 1 + (uint32_t)(index % MESH_ENTRIES);
  uint32_t x = vertex % width + place % 3 - 1;
  uint32_t y = vertex / width % width + place / 3 % 3 - 1;
  uint64_t z = vertex / width / width + place / 9 - 1;
  return edge_if(generator, x < width && y < width, vertex, (z * width + y) * width + x);
}

/* A geometric graph's vertices lie at random, each in a cell of its own. Cells are as high as the
 * radius and overlap along a row, so that the density varies. An edge joins two vertices within the
 * radius, which gives a mean degree of 15, and no edge can span more than CELL_REACH columns. */
enum { CELL_STEP = 1000, CELL_WIDTH = 5900, CELL_RADIUS = 5050, CELL_REACH = 10 };

struct point {
  int64_t x;
  int64_t y;
};

PORTABLE struct point geometric_point(const struct generator *generator, uint64_t row,
                                      uint64_t column) {
  uint64_t draw = random_u64(generator->seed, row * generator->width + column);
  struct point point = {(int64_t)(column * CELL_STEP + (uint32_t)draw % CELL_WIDTH),
                        (int64_t)(row * CELL_RADIUS + (uint32_t)(draw >> 32) % CELL_RADIUS)};
  return point;
}

/* To the cells in reach to the right, and in the next row. */
PORTABLE struct generated_edge geometric_edge(const struct generator *generator, uint64_t index) {
  uint32_t vertex = (uint32_t)(index / GEOMETRIC_ENTRIES);
  uint32_t place = CELL_REACH + 1 + (uint32_t)(index % GEOMETRIC_ENTRIES);
  uint32_t row = vertex / generator->width;
  uint32_t column = vertex % generator->width;
  uint64_t next_row = row + place / (2 * CELL_REACH + 1);
  uint32_t next_column = column + place % (2 * CELL_REACH + 1) - CELL_REACH;
  if (next_column >= generator->width)
    return edge_if(generator, false, vertex, vertex);
  struct point a = geometric_point(generator, row, column);
  struct point b = geometric_point(generator, next_row, next_column);
  int64_t squared = (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
  return edge_if(generator, squared <= (int64_t)CELL_RADIUS * CELL_RADIUS, vertex,
                 next_row * generator->width + next_column);
}

/* A path through all vertices, and then a random edge for every CHAIN_VERTICES of them. */
enum { CHAIN_VERTICES = 25 };

PORTABLE struct generated_edge chains_edge(const struct generator *generator, uint64_t index) {
  return index < generator->vertices ? edge_if(generator, true, (uint32_t)index, index + 1)
                                     : uniform_edge(generator, index);
}

/* An arc to a vertex at most LOCAL_REACH labels away. */
enum { LOCAL_REACH = 512 };

PORTABLE struct generated_edge local_edge(const struct generator *generator, uint64_t index) {
  uint64_t vertex = index % generator->vertices;
  uint64_t step = random_u64(generator->seed, index) % (2 * LOCAL_REACH + 1);
  return edge_if(generator, true, (uint32_t)vertex, vertex + step - LOCAL_REACH);
}

PORTABLE struct generated_edge generate_edge(const struct generator *generator, uint64_t index) {
  switch (generator->shape) {
  case SHAPE_KRON:
    return kron_edge(generator, index);
  case SHAPE_UNIFORM:
    return uniform_edge(generator, index);
  case SHAPE_GRID:
    return grid_edge(generator, index);
  case SHAPE_SHUFFLED_GRID:
    return shuffle_edge(generator, grid_edge(generator, index));
  case SHAPE_MESH:
    return mesh_edge(generator, index);
  case SHAPE_GEOMETRIC:
    return geometric_edge(generator, index);
  case SHAPE_CHAINS:
    return shuffle_edge(generator, chains_edge(generator, index));
  default:
    return local_edge(generator, index);
  }
}

/* Rank r, from 1, has odds of 1 / r. Each try takes any octave, any rank in it, and keeps that with
 * the odds of the octave's first over it. */
PORTABLE uint32_t zipf_kind(uint32_t kinds, uint64_t seed) {
  for (uint64_t attempt = 0;; attempt++) {
    uint64_t draw = random_u64(seed, attempt);
    uint32_t first = 1U << (uint32_t)((draw >> 44) * bit_width(kinds) >> 20);
    uint32_t rank = first | ((uint32_t)(draw >> 24) & (first - 1));
    if (rank <= kinds && (draw & 0xffffff) * rank >> 24 < first)
      return rank - 1;
  }
}

struct generate_edges_args {
  struct generator generator;
  uint64_t first;
  struct edge_batch batch;
};

OPERATION(generate_edges, i) {
  const struct generator *generator = &args->generator;
  struct generated_edge edge = generate_edge(generator, args->first + i);
  args->batch.sources[i] = edge.source == edge.target ? NO_VERTEX : edge.source;
  args->batch.targets[i] = edge.target;
  if (args->batch.kinds) {
    /* Drawn from the pair, so that repeats of an edge agree. */
    uint64_t pair =
        (uint64_t)min_u32(edge.source, edge.target) << 32 | max_u32(edge.source, edge.target);
    uint64_t draw = random_u64(mix_u64(generator->seed), pair);
    uint32_t kinds = generator->kinds;
    args->batch.kinds[i] =
        word_of_kind(generator->zipf ? zipf_kind(kinds, draw) : (uint32_t)draw % kinds, kinds);
  }
}
