/* A shard's arcs again, to be sorted by source. */
#pragma once

#include "kernels/shard/census.h"
#include "kernels/shard/shard_view.h"

/* Only the ids that are the source of an arc get a row: mark them, count each word's, scan, and
 * note the counts. */
struct source_rows {
  struct row_index *index;
  uint64_t *before; /* per word and past the last */
};

/* Per arc. */
struct mark_sources_args {
  struct source_rows rows;
  const bit_id *sources;
};

OPERATION(mark_sources, arc) {
  bit_id id = args->sources[arc];
  if (!(atomic_read_u32(&args->rows.index[id >> 5].present) & bit_of(id)))
    atomic_or_u32(&args->rows.index[id >> 5].present, bit_of(id));
}

struct count_sources_args {
  struct source_rows rows;
};

OPERATION(count_sources, word) {
  args->rows.before[word] = count_bits(args->rows.index[word].present);
}

struct index_sources_args {
  struct source_rows rows;
};

OPERATION(index_sources, word) {
  args->rows.index[word].before = (uint32_t)args->rows.before[word];
}

/* Per run of `count` arcs from `first`: the row that each has by source, and its destination. */
struct list_arcs_args {
  struct shard_view shard;
  struct words sources; /* of all its arcs by destination */
  uint64_t first;
  uint64_t count;
  uint32_t *rows;
  bit_id *destinations; /* optional */
};

OPERATION(list_arcs, run) {
  const struct rows *rows = &args->shard.by_destination;
  const struct row_index *index = args->shard.by_source.index;
  uint64_t end = min_u64((run + 1) * ENTRIES_PER_RUN, args->count);
  for (uint64_t i = run * ENTRIES_PER_RUN; i < end; i++) {
    bit_id source = *word_at(args->sources, args->first + i);
    args->rows[i] = index ? indexed_row(index[source >> 5], source) : source;
  }
  if (!args->destinations)
    return;
  local_index local = row_of_arc(&args->shard, args->first + run * ENTRIES_PER_RUN);
  for (uint64_t i = run * ENTRIES_PER_RUN; i < end; i++) {
    uint64_t arc = args->first + i;
    if (rows_offset(rows, local + 1) <= arc)
      local = rows_offset(rows, local + 2) > arc ? local + 1 : row_of_arc(&args->shard, arc);
    args->destinations[i] = own_id(&args->shard.layout, local);
  }
}

/* Per run of a lone rank's arcs: a sum that is zero if every arc has its reverse. */
struct sign_asymmetry_args {
  struct shard_view shard;
  uint64_t *asymmetry;
};

OPERATION(sign_asymmetry, run) {
  const struct rows *rows = &args->shard.by_destination;
  uint64_t asymmetry = 0;
  for (struct run_cursor at = run_start(&args->shard, run); run_next(&args->shard, &at);)
    for (uint64_t arc = at.begin; arc < at.end; arc++)
      if (!rows->kind_numbers)
        asymmetry +=
            arc_asymmetry(rows->ids[arc], at.local, rows->kinds ? rows->kinds[arc] : DEFAULT_KIND);
      else
        for (struct kind_cursor each = arc_kinds(rows, arc); next_kind(&each);)
          asymmetry += arc_asymmetry(rows->ids[arc], at.local, each.kind);
  sum_add(args->asymmetry, run, asymmetry);
}
