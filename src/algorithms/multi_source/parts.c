#include "src/algorithms/multi_source/parts.h"

/* Neighbours are found within a part, so where slots may run it is long. */
enum { PART_SOURCES = 1 << 24, SHARDED_PART_SOURCES = 1 << 8 };

static spate_status start_part(struct parts *parts, struct share own) {
  const struct multi_source *multi = parts->multi;
  spate_searcher *copy = multi->searcher->copy;
  struct jobs jobs = jobs_of_group(multi->searcher, multi->count);
  stored_index *sources;
  pool_release(parts->pool);
  TRY(HOST_ARRAY(parts->pool, sources, own.count));
  for (uint64_t i = 0; i < own.count; i++)
    sources[i] = multi_source_source(multi, job_place(&jobs, own.first + i));
  parts->first = own.first;
  parts->part = (struct searches){copy,    parts->pool,         parts->metric,
                                  sources, (uint32_t)own.count, parts->reading};
  if (parts->reading.kind == READ_TOTALS)
    TRY(DEVICE_ZEROS(copy->device, parts->pool, parts->part.reading.totals, own.count));
  return searches_start(&parts->part);
}

spate_status parts_work(spate_searcher *copy, struct jobs *jobs, void *user) {
  struct parts *parts = user;
  uint64_t most = copy->team->size > 1 ? SHARDED_PART_SOURCES : PART_SOURCES;
  if (parts->part.done == parts->part.count)
    TRY(start_part(parts, (struct share){jobs->done, min_u64(jobs->count - jobs->done, most)}));
  TRY(searches_next(&parts->part));
  jobs->done = parts->first + parts->part.done;
  return SPATE_OK;
}

spate_status parts_validate(spate_searcher *copy, uint64_t place, void *user) {
  (void)copy;
  struct parts *parts = user;
  struct jobs jobs = jobs_of_group(parts->multi->searcher, parts->multi->count);
  uint64_t job;
  bool is_own = job_at(&jobs, place, &job);
  TRY(start_part(parts, (struct share){job, is_own}));
  return search_to_validate(&parts->part, multi_source_source(parts->multi, place),
                            is_own ? 0 : NO_ITEM);
}
