#include "partition/graph/census.h"

#include "kernels/shard/census.h"

enum { ROWS_PER_THREAD = 1 << 14 };

struct counting {
  struct device *device;
  struct keyed_counters keyed;
};

static spate_status count_message(void *user, const struct message *message) {
  struct counting *counting = user;
  counting->keyed.message = *message;
  FOR_EACH(counting->device, count_keys, divide_up(message->count, ENTRIES_PER_RUN),
           .keyed = counting->keyed);
  return SPATE_OK;
}

static spate_status add_message(void *user, const struct message *message) {
  struct counting *counting = user;
  counting->keyed.message = *message;
  FOR_EACH(counting->device, add_to_counters, message->count, .keyed = counting->keyed);
  return SPATE_OK;
}

/* An input's own rows give their lengths without a sweep. */
static spate_status count_by_rows(spate_context *context, const struct edge_source *source,
                                  const struct census *census) {
  SCOPED_POOL(scratch);
  struct device *device = &context->device;
  const struct entry_rows *rows = source->rows;
  struct router router = router_for(context, &scratch, source->vertex_count);
  uint64_t most = min_u64(rows->count, router.round_keys);
  uint64_t rounds = divide_up(rows->count, router.round_keys);
  uint64_t end = rows->first_entry + source->local_count;
  stored_index *vertices;
  uint64_t *lengths;
  TRY(STAGING_ARRAY(device, &scratch, vertices, most));
  TRY(STAGING_ARRAY(device, &scratch, lengths, most));
  TRY(team_max(&context->team, &rounds));
  for (uint64_t done = 0, count; rounds-- > 0; done += count) {
    count = min_u64(most, rows->count - done);
#pragma omp parallel for schedule(static) if (count > ROWS_PER_THREAD)
    for (uint64_t i = 0; i < count; i++) {
      uint64_t start = max_u64(rows->offsets[done + i], rows->first_entry);
      vertices[i] = vertex_of_entry_row(rows, done + i);
      lengths[i] = max_u64(min_u64(rows->offsets[done + i + 1], end), start) - start;
    }
    TRY(spread_send(&router, &census->slabs,
                    (struct message){count, plain_words(vertices), {HALVES(lengths)}}, add_message,
                    &(struct counting){device, {census->slabs, .counters = census->row_degrees}}));
    TRY(device_wait(device));
  }
  return SPATE_OK;
}

spate_status census_take(spate_context *context, const struct edge_source *source,
                         enum arc_form form, bool columns_too, struct pool *pool,
                         struct census *census) {
  SCOPED_POOL(scratch);
  struct device *device = &context->device;
  bool columns_differ = columns_too && form != ROW_IS_EITHER && source->symmetry != EDGES_SYMMETRIC;
  bool counts_columns = columns_differ || form == ROW_IS_EITHER;
  census->slabs = spread_evenly(&context->team, source->vertex_count);
  TRY(DEVICE_ZEROS(device, pool, census->row_degrees, census->slabs.count + 1));
  census->column_degrees = census->row_degrees;
  if (columns_differ)
    TRY(DEVICE_ZEROS(device, pool, census->column_degrees, census->slabs.count + 1));
  if (source->rows && !counts_columns && source->is_by_target == (form == ROW_IS_TARGET))
    return count_by_rows(context, source, census);

  struct edge_reader reader;
  TRY(edge_reader_open(&reader, &scratch, context, source,
                       form == ROW_IS_SOURCE && !counts_columns ? READ_SOURCES_ONLY : 0));
  uint64_t *counters[] = {census->row_degrees, census->column_degrees};
  for (uint64_t round = 0; round < reader.rounds; round++) {
    struct edge_batch batch;
    TRY(edge_reader_read(&reader, round, &batch));
    for (int end = 0; end <= counts_columns; end++) {
      const stored_index *keys = end == (form == ROW_IS_TARGET) ? batch.sources : batch.targets;
      TRY(spread_send(&reader.router, &census->slabs,
                      (struct message){batch.count, plain_words(keys)}, count_message,
                      &(struct counting){device, {census->slabs, .counters = counters[end]}}));
    }
    edge_reader_report(&reader, round, "counting degrees");
  }
  return SPATE_OK;
}
