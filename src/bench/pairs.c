#include "src/bench/pairs.h"

#include <inttypes.h>
#include <math.h>

#include "src/bench/roots.h"
#include "src/searcher/searcher.h"

enum { CHECKED_ROWS = 16 };

struct timed_job {
  spate_searcher *searcher;
  const spate_sssp_options *weighted;
  struct pairs_bench *bench;
  struct pool *pool;
  spate_vertex *sources;
  spate_vertex *targets;
  double *cells;
};

/* Collective. Notes the time of that run, and gives a hash of its result. */
typedef spate_status timed_run(struct timed_job *job, uint32_t run, uint64_t *hash);

static spate_status route_pairs(struct timed_job *job, uint32_t run, uint64_t *hash) {
  struct pairs_bench *bench = job->bench;
  spate_routes_options options = {sizeof options, job->sources, job->targets, bench->count,
                                  job->weighted};
  spate_query query = bench->query;
  const spate_routes_result *routes;
  query.validates = run + 1 == bench->runs;
  TRY(spate_routes(job->searcher, &query, &options, &routes));
  bench->milliseconds[run] = 1e3 * routes->seconds;
  bench->connected = routes->connected;
  bench->validation_seconds = routes->validation_seconds;
  *hash = HASH_OF(XXH3_64bits(routes->lengths, bench->count * sizeof(int64_t)),
                  XXH3_64bits(routes->distances, bench->count * sizeof(double)));
  return SPATE_OK;
}

/* Rows from all over the matrix must equal those of a small one that is validated. */
static spate_status check_rows(const struct timed_job *job, spate_route_matrix_options whole) {
  struct pairs_bench *bench = job->bench;
  uint64_t width = bench->count;
  uint32_t rows = bench->checked_rows = min_u32(bench->count, CHECKED_ROWS);
  spate_vertex sources[CHECKED_ROWS];
  for (uint32_t i = 0; i < rows; i++)
    sources[i] = job->sources[i * width / rows];
  spate_route_matrix_options few = whole;
  few.sources = sources;
  few.source_count = rows;
  TRY(team_agree(job->searcher->team, HOST_ARRAY(job->pool, few.distances, rows * width)));
  spate_query query = bench->query;
  const spate_route_matrix_result *result;
  query.validates = true;
  TRY(spate_route_matrix(job->searcher, &query, &few, &result));
  bench->validation_seconds = result->seconds + result->validation_seconds;
  for (uint32_t i = 0; i < rows; i++)
    if (memcmp(few.distances + i * width, job->cells + i * width / rows * width,
               width * sizeof *job->cells) != 0)
      return FAIL(SPATE_ERROR_VALIDATION, "row %" PRIu64 " of the matrix of %s is wrong",
                  i * width / rows, job->searcher->graph->edges.name);
  return SPATE_OK;
}

static spate_status fill_matrix(struct timed_job *job, uint32_t run, uint64_t *hash) {
  struct pairs_bench *bench = job->bench;
  uint64_t cells = (uint64_t)bench->count * bench->count;
  if (!job->cells)
    TRY(team_agree(job->searcher->team, HOST_ARRAY(job->pool, job->cells, cells)));
  for (uint64_t i = 0; i < cells; i++) /* so that no run can pass on another's cells */
    job->cells[i] = NAN;
  spate_route_matrix_options options = {sizeof options,         job->sources, bench->count,
                                        job->targets,           bench->count, job->weighted,
                                        .distances = job->cells};
  const spate_route_matrix_result *result;
  TRY(spate_route_matrix(job->searcher, &bench->query, &options, &result));
  bench->milliseconds[run] = 1e3 * result->seconds;
  bench->connected = result->connected;
  *hash = XXH3_64bits(job->cells, cells * sizeof *job->cells);
  return run + 1 == bench->runs ? check_rows(job, options) : SPATE_OK;
}

static spate_status choose_ends(const struct timed_job *job) {
  spate_searcher *copy = job->searcher->copy;
  struct pairs_bench *bench = job->bench;
  TRY(bench_choose_roots(copy, &bench->query, bench->seed, job->sources, &bench->count));
  return bench_choose_roots(copy, &bench->query, mix_u64(~bench->seed), job->targets,
                            &bench->count);
}

static spate_status time_runs(struct timed_job job, timed_run *run_once) {
  SCOPED_POOL(scratch);
  struct team *team = job.searcher->team;
  struct pairs_bench *bench = job.bench;
  job.pool = &scratch;
  TRY(team_agree(team, HOST_ARRAY(&scratch, job.sources, 2ULL * bench->count)));
  job.targets = job.sources + bench->count;
  TRY(finish_in_group(job.searcher, choose_ends(&job)));
  TRY(team_agree(team, SPATE_OK));
  uint64_t first_hash = 0;
  for (uint32_t run = 0; run < bench->runs; run++) {
    uint64_t hash;
    TRY(run_once(&job, run, &hash));
    if (run > 0 && hash != first_hash)
      return FAIL(SPATE_ERROR_VALIDATION, "the routes of %s differ from run to run",
                  job.searcher->graph->edges.name);
    first_hash = hash;
  }
  return team_reduce(team, bench->milliseconds, bench->runs, MPI_DOUBLE, MPI_MAX);
}

spate_status bench_pairs(spate_searcher *searcher, const spate_sssp_options *weighted,
                         struct pairs_bench *bench) {
  ENTER_CONTEXT(searcher->context);
  return team_finish(searcher->team,
                     time_runs((struct timed_job){searcher, weighted, bench}, route_pairs));
}

spate_status bench_matrix(spate_searcher *searcher, const spate_sssp_options *weighted,
                          struct pairs_bench *bench) {
  ENTER_CONTEXT(searcher->context);
  return team_finish(searcher->team,
                     time_runs((struct timed_job){searcher, weighted, bench}, fill_matrix));
}
