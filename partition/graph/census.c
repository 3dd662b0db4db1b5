#include "partition/graph/census.h"

#include "kernels/shard/census.h"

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
