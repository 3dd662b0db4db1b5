/* What a job keeps of each search's distances, before they make way for the next. */
#pragma once

#include "kernels/near_far/flows.h"
#include "kernels/near_far/pairs.h"

enum reading_kind {
  READ_TOTALS,
  READ_MOMENTS,
  READ_CELLS,
  READ_FINITE_CELLS,
  READ_FLOWS,
  READ_LENGTHS
};

/* A sum with its rounding errors, so that the order of its terms does not show. */
struct exact_sum {
  double high;
  double low;
};

/* Knuth's two-sum. */
PORTABLE double rounding_of(double a, double b) {
  double taken = a + b - a;
  return (a - (a + b - taken)) + (b - taken);
}

PORTABLE void exact_add(struct exact_sum *sum, double term) {
  sum->low += rounding_of(sum->high, term);
  sum->high += term;
}

PORTABLE void exact_join(struct exact_sum *sum, struct exact_sum part) {
  if (part.high != 0 || part.low != 0)
    atomic_add_double(&sum->low,
                      part.low + rounding_of(atomic_add_double(&sum->high, part.high), part.high));
}

PORTABLE double exact_value(struct exact_sum sum) {
  return isfinite(sum.high) ? sum.high + sum.low : sum.high;
}

/* Of one source, over the vertices that it reaches. */
struct totals {
  uint64_t reached;
  distance_key farthest;
  uint64_t depths; /* by hops, in place of `distances` */
  struct exact_sum distances;
  struct exact_sum inverses;
  struct exact_sum values;
};

PORTABLE void totals_join(struct totals *totals, const struct totals *part) {
  if (part->reached == 0)
    return;
  atomic_add_u64(&totals->reached, part->reached);
  atomic_max_u64(&totals->farthest, part->farthest);
  if (part->depths)
    atomic_add_u64(&totals->depths, part->depths);
  exact_join(&totals->distances, part->distances);
  exact_join(&totals->inverses, part->inverses);
  exact_join(&totals->values, part->values);
}

/* Of one vertex, over the other sources that reach it. */
enum { MOMENT_COUNT, MOMENT_SUM, MOMENT_SQUARES, MOMENT_INVERSES, MOMENT_INVERSE_SQUARES, MOMENTS };

/* A place above a column, with its distance. */
struct listed_cell {
  uint64_t position;
  double distance;
};

/* For searches that reach far fewer vertices than there are columns. */
struct finite_cells {
  const uint32_t *first_columns; /* by local index: from 1, into `columns`; or 0 */
  const uint64_t *columns;       /* each below its vertex, sorted; and then all ones */
  struct listed_cell *listed;
  uint64_t *count; /* may pass the capacity */
  uint64_t capacity;
};

/* A *place* counts the job's sources. All that is kept starts as zeros, and is added to. */
struct reading {
  enum reading_kind kind;
  struct layout layout;
  const bit_id *sources; /* by place */
  /* With targets, a search ends at them. Without runs, every source has them all. */
  const bit_id *targets;
  const struct pair_run *runs; /* by place */
  uint32_t target_count;
  /* Optional, by id, for moments and cells: what a search from its own end could not have left. */
  const uint32_t *hidden;

  struct totals *totals;  /* by place */
  const double *values;   /* optional, by local index */
  uint64_t *depth_counts; /* optional */
  bool adds_inverses;

  double *moments; /* by local index */

  double *cells; /* these start as infinite */
  uint64_t source_step;
  uint64_t target_step;

  struct finite_cells finite;
  struct flow_sums flows;

  struct route *routes;   /* by pair */
  uint32_t plain_targets; /* up to so many, each route by weight is traced to its source */
};

PORTABLE struct pair_run targets_of(const struct reading *reading, uint32_t place) {
  struct pair_run all = {0, reading->target_count};
  return reading->runs ? reading->runs[place] : all;
}

/* One thread's part of a search's vertices, or of its targets. */
struct stripe {
  uint32_t first;
  uint32_t step;
  uint32_t end;
};

/* Nearer counters for the first depths, which the caller adds to `depth_counts`. */
struct near_counts {
  uint32_t depths;
  uint32_t *own;    /* a thread's, or NULL */
  uint32_t *shared; /* or else a block's */
};

enum { KEYS_AT_ONCE = 8 };

/* `is_plain` is a constant that spares the tests for inverses and values. */
SPECIALISED void add_to_totals(const struct reading *reading, enum measure measure, bool is_plain,
                               local_index vertex, distance_key key, struct totals *totals) {
  totals->reached++;
  totals->farthest = measure >= BY_DOUBLE ? max_u64(totals->farthest, key)
                                          : max_u32((uint32_t)totals->farthest, (uint32_t)key);
  if (measure == BY_HOPS)
    totals->depths += key;
  else
    exact_add(&totals->distances, measured(measure, key));
  if (!is_plain && reading->adds_inverses && key > 0)
    exact_add(&totals->inverses, 1 / measured(measure, key));
  if (!is_plain && reading->values)
    exact_add(&totals->values, reading->values[vertex]);
}

SPECIALISED void count_depth(const struct reading *reading, struct near_counts near,
                             uint32_t depth) {
  if (depth < near.depths && near.own)
    near.own[depth]++;
  else if (depth < near.depths)
    atomic_add_u32(&near.shared[depth], 1);
  else if (reading->depth_counts)
    atomic_add_u64(&reading->depth_counts[depth], 1);
}

SPECIALISED void read_totals(const struct reading *reading, const struct found *found,
                             struct stripe stripe, struct near_counts near, bool is_plain) {
  struct totals totals = {0, 0, 0, {0, 0}, {0, 0}, {0, 0}};
  uint64_t i = stripe.first;
  /* Without a list, many loads can be in flight. */
  for (uint64_t span = (uint64_t)KEYS_AT_ONCE * stripe.step;
       !found->vertices.list.first && i + span <= stripe.end; i += span) {
    distance_key keys[KEYS_AT_ONCE];
    for (uint32_t k = 0; k < KEYS_AT_ONCE; k++)
      keys[k] = stored_key(found, (local_index)i + k * stripe.step);
    for (uint32_t k = 0; k < KEYS_AT_ONCE; k++) {
      if (!counts_as_reached(found, keys[k]))
        continue;
      add_to_totals(reading, found->measure, is_plain, (local_index)i + k * stripe.step, keys[k],
                    &totals);
      if (found->measure == BY_HOPS)
        count_depth(reading, near, (uint32_t)keys[k]);
    }
  }
  for (; i < stripe.end; i += stripe.step) {
    local_index vertex = vertex_at(&found->vertices, i);
    distance_key key = found_key(found, vertex);
    if (key != NO_KEY)
      add_to_totals(reading, found->measure, is_plain, vertex, key, &totals);
    if (key != NO_KEY && found->measure == BY_HOPS)
      count_depth(reading, near, (uint32_t)key);
  }
  totals_join(&reading->totals[found->place], &totals);
}

PORTABLE distance_key shown_key(const struct reading *reading, const struct found *found,
                                local_index vertex) {
  bool is_hidden = reading->hidden && vertex != NO_VERTEX && vertex != found->source &&
                   bitset_has(reading->hidden, own_id(&reading->layout, vertex));
  return is_hidden ? NO_KEY : found_key(found, vertex);
}

SPECIALISED void read_moments(const struct reading *reading, const struct found *found,
                              struct stripe stripe, bool is_exclusive) {
  for (uint64_t i = stripe.first; i < stripe.end; i += stripe.step) {
    local_index vertex = vertex_at(&found->vertices, i);
    distance_key key = shown_key(reading, found, vertex);
    if (key == NO_KEY || vertex == found->source)
      continue;
    double distance = measured(found->measure, key);
    double inverse = key > 0 ? 1 / distance : 0;
    const double terms[MOMENTS] = {1, distance, distance * distance, inverse, inverse * inverse};
    for (uint32_t k = 0; k < MOMENTS; k++)
      add_double(&reading->moments[(uint64_t)vertex * MOMENTS + k], terms[k], is_exclusive);
  }
}

SPECIALISED void read_cells(const struct reading *reading, const struct found *found,
                            struct stripe stripe) {
  double *cells = reading->cells + found->place * reading->source_step;
  for (uint64_t i = stripe.first; i < stripe.end; i += stripe.step) {
    distance_key key =
        shown_key(reading, found, local_if_own(&reading->layout, reading->targets[i]));
    if (key != NO_KEY)
      cells[i * reading->target_step] = measured(found->measure, key);
  }
}

SPECIALISED void read_finite_cells(const struct reading *reading, const struct found *found,
                                   struct stripe stripe) {
  const struct finite_cells *finite = &reading->finite;
  for (uint64_t i = stripe.first; i < stripe.end; i += stripe.step) {
    local_index vertex = vertex_at(&found->vertices, i);
    distance_key key = shown_key(reading, found, vertex);
    if (key == NO_KEY || !finite->first_columns[vertex])
      continue;
    const uint64_t *first = finite->columns + finite->first_columns[vertex] - 1;
    for (const uint64_t *column = first; *column >> 32 == *first >> 32; column++) {
      struct listed_cell cell = {(uint64_t)found->place << 32 | (uint32_t)*column,
                                 measured(found->measure, key)};
      uint64_t place = atomic_add_u64(finite->count, 1);
      if (place < finite->capacity)
        finite->listed[place] = cell;
    }
  }
}

/* For the kinds before flows. `is_lone` says that no other search is being read. */
SPECIALISED void read_stripe(const struct reading *reading, const struct found *found,
                             struct stripe stripe, struct near_counts near, bool is_lone) {
  if (reading->kind == READ_TOTALS && !reading->adds_inverses && !reading->values)
    read_totals(reading, found, stripe, near, true);
  else if (reading->kind == READ_TOTALS)
    read_totals(reading, found, stripe, near, false);
  else if (reading->kind == READ_MOMENTS)
    read_moments(reading, found, stripe, is_lone);
  else if (reading->kind == READ_CELLS)
    read_cells(reading, found, stripe);
  else
    read_finite_cells(reading, found, stripe);
}

PORTABLE uint32_t items_to_read(const struct reading *reading, const struct found *found) {
  return reading->kind == READ_CELLS ? reading->target_count : found->count;
}

/* Per stripe of a search that had the whole device. A processor's stripes are runs. */
struct read_alone_args {
  struct reading reading;
  struct found found;
  uint32_t stripes;
};

enum { STRIPE_DEPTHS = 32 };

OPERATION(read_alone, i) {
  const struct reading *reading = &args->reading;
  uint32_t items = items_to_read(reading, &args->found);
  struct stripe stripe = {(uint32_t)i, args->stripes, items};
  if (GPU_OR_CPU(false, true)) {
    stripe.first = (uint32_t)share_start(items, i, args->stripes);
    stripe.step = 1;
    stripe.end = (uint32_t)share_start(items, i + 1, args->stripes);
  }
  uint32_t counts[STRIPE_DEPTHS] = {0};
  struct near_counts near = {STRIPE_DEPTHS, counts, NULL};
  read_stripe(reading, &args->found, stripe, near, true);
  for (uint32_t depth = 0; reading->depth_counts && depth < STRIPE_DEPTHS; depth++)
    if (counts[depth])
      atomic_add_u64(&reading->depth_counts[depth], counts[depth]);
}

/* Per target of a run. Leaves a seeded one of the own that are unreached, in the lower half. */
struct draw_open_target_args {
  struct layout layout;
  struct found found; /* without keys before the first search */
  const bit_id *targets;
  uint64_t *drawn; /* starts as all ones */
};

OPERATION(draw_open_target, i) {
  local_index own = local_if_own(&args->layout, args->targets[i]);
  if (own != NO_VERTEX && (!args->found.keys || found_key(&args->found, own) == NO_KEY))
    atomic_lower_u64(args->drawn, random_u64(0, i) << 32 | args->targets[i]);
}

/* Per value. `ids` do not repeat. */
struct place_values_args {
  struct layout layout;
  const bit_id *ids;
  const double *listed;
  double *values;
};

OPERATION(place_values, i) {
  local_index own = local_if_own(&args->layout, args->ids[i]);
  if (own != NO_VERTEX)
    args->values[own] = args->listed[i];
}

/* Per sorted column, whose id is given. */
struct place_columns_args {
  struct layout layout;
  const bit_id *ids;
  uint32_t *first_columns;
};

OPERATION(place_columns, i) {
  local_index own = local_if_own(&args->layout, args->ids[i]);
  if (own != NO_VERTEX && (i == 0 || args->ids[i - 1] != args->ids[i]))
    args->first_columns[own] = (uint32_t)i + 1;
}

/* Per cell of a block: only a vertex's way to itself is known. */
struct blank_cells_args {
  const stored_index *rows; /* NO_VERTEX if avoided */
  const stored_index *columns;
  uint32_t width;
  double *cells;
};

OPERATION(blank_cells, i) {
  stored_index row = args->rows[i / args->width];
  args->cells[i] = row != NO_VERTEX && row == args->columns[i % args->width] ? 0 : INFINITY;
}

/* Per run of the weighted arcs by destination: the id of each one's start, above the stored index
 * of its end. */
struct list_arc_ends_args {
  struct flow_graph graph;
  uint64_t *keys;
};

OPERATION(list_arc_ends, run) {
  const struct weighted_view *view = &args->graph.view;
  struct shard_view rows;
  rows.layout = view->layout;
  rows.arcs = view->arcs;
  rows.by_destination = view->by_destination.bounds;
  for (struct run_cursor at = run_start(&rows, run); run_next(&rows, &at);)
    for (uint64_t arc = at.begin; arc < at.end; arc++)
      args->keys[arc] =
          (uint64_t)id_of_local(&args->graph.ghosts, view->by_destination.arcs[arc].id) << 32 |
          args->graph.stored_of[at.local];
}
