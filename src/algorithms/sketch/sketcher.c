/* Sketching goes in rounds. For about a second the workers read and sketch. Then the ranks look up
 * each other's suspects (worker.h) in their parts of the blacklist, keep the files that are thereby
 * finished, and learn whether any has failed or still has work. A rank that has none goes on
 * answering. */
#include "src/algorithms/sketch/sketcher.h"

#include <inttypes.h>
#include <math.h>
#include <omp.h>

#include "base/clock.h"
#include "base/hooks.h"
#include "io/genome/checkpoint.h"
#include "src/algorithms/sketch/worker.h"

enum { ROUND_MILLISECONDS = 1000, OPENING_COST_BYTES = 4096 };

struct sketcher {
  struct pool pool;
  struct team *team;
  struct sketch_job job;
  struct worker *workers;
  uint32_t worker_count;
  uint64_t all_files;
  uint64_t first_file; /* of this rank */
  struct checkpoint checkpoint;
  uint64_t finished;  /* files of this rank */
  uint64_t collected; /* the first of them, whose sketches have moved to `own` */
  uint64_t fastq_files;
  struct string_table skipped; /* a path, its cause, and so on */
  struct letter_counts pooled; /* of the files that have joined the pooled sketch */
  spate_sketches *sketches;
  struct own_sketches *own;
};

static spate_status queue_files(struct sketcher *sketcher, const struct genome_paths *inputs) {
  struct file_queue *queue = &sketcher->job.queue;
  uint64_t count = sketcher->all_files = inputs->paths.count;
  uint64_t rank = (uint64_t)sketcher->team->rank;
  uint64_t ranks = (uint64_t)sketcher->team->size;
  uint64_t *before;
  TRY(HOST_ARRAY(&sketcher->pool, before, count + 1));
  for (uint64_t i = 0; i < count; i++)
    before[i + 1] = before[i] + inputs->files[i].stamp.bytes + OPENING_COST_BYTES;
  uint64_t first = lower_bound_u64(before, count, share_start(before[count], rank, ranks));
  uint64_t end = lower_bound_u64(before, count, share_start(before[count], rank + 1, ranks));
  TRY(HOST_ARRAY(&sketcher->pool, queue->files, end - first));
  queue->count = end - first;
  sketcher->first_file = first;
  for (uint64_t i = first; i < end; i++)
    queue->files[i - first] = (struct genome_file){.path = string_table_get(&inputs->paths, i),
                                                   .stamp = inputs->files[i].stamp};
  return genome_paths_compare_copies(sketcher->team, inputs, (struct share){first, end - first});
}

static spate_status prepare_workers(struct sketcher *sketcher) {
  uint64_t count =
      min_u64((uint64_t)omp_get_max_threads(), sketcher->job.queue.count - sketcher->finished);
  TRY(sketch_job_prepare(&sketcher->job, &sketcher->pool));
  TRY(HOST_ARRAY(&sketcher->pool, sketcher->workers, count));
  sketcher->worker_count = (uint32_t)count;
  for (uint32_t i = 0; i < count; i++)
    TRY(worker_prepare(&sketcher->workers[i], &sketcher->job, &sketcher->pool));
  return SPATE_OK;
}

static spate_status run_workers(struct sketcher *sketcher) {
  uint32_t milliseconds = ROUND_MILLISECONDS / (sketcher->team->is_interruptible ? 4U : 1U);
  double deadline = clock_seconds() + 1e-3 * hook_or(hooks.sketch_round_ms, milliseconds);
  uint32_t calls_for_round = 0;
#pragma omp parallel for schedule(static, 1) num_threads(max_u32(sketcher->worker_count, 1))
  for (uint32_t i = 0; i < sketcher->worker_count; i++) {
    enum worker_state state;
    do
      state = worker_step(&sketcher->workers[i], &sketcher->job);
    while (state == WORKER_BUSY && !atomic_read_u32(&calls_for_round) &&
           clock_seconds() < deadline);
    atomic_add_u32(&calls_for_round, state == WORKER_NEEDS_ROUND);
  }
  for (uint32_t i = 0; i < sketcher->worker_count; i++) {
    if (sketcher->workers[i].status != SPATE_OK)
      return FAIL(sketcher->workers[i].status, "%s", sketcher->workers[i].message);
  }
  return SPATE_OK;
}

static spate_status settle_suspects(struct sketcher *sketcher) {
  SCOPED_POOL(scratch);
  const struct sketch_job *job = &sketcher->job;
  struct worker *end = sketcher->workers + sketcher->worker_count;
  uint64_t count = 0;
  for (const struct worker *worker = sketcher->workers; worker < end; worker++)
    count += worker->suspects.count;
  uint64_t *words;
  bool *banned;
  TRY(HOST_ARRAY(&scratch, words, count));
  TRY(HOST_ARRAY(&scratch, banned, count));
  count = 0;
  for (const struct worker *worker = sketcher->workers; worker < end; worker++) {
    memcpy(words + count, worker->suspects.words, worker->suspects.count * sizeof *words);
    count += worker->suspects.count;
  }
  TRY(blacklist_shard_ask(sketcher->team, &job->queue.scheme, &job->blacklist, words, count,
                          banned));
  for (struct worker *worker = sketcher->workers; worker < end; worker++) {
    const bool *own_banned = banned;
    banned += worker->suspects.count;
    worker_settle(worker, job, own_banned);
  }
  return SPATE_OK;
}

static bool is_complete(const struct genome_file *file) {
  return file->state == FILE_READ && !file->open_pieces;
}

static spate_status finish_file(struct sketcher *sketcher, uint64_t index, bool keep) {
  const struct file_queue *queue = &sketcher->job.queue;
  struct genome_file *file = &queue->files[index];
  file->state = FILE_FINISHED;
  if (file->failure)
    return SPATE_OK;
  for (uint64_t row = 0; !queue->pooled_name && row < file->rows.names.count; row++)
    file->rows.facts[row].cardinality =
        estimate_cardinality(&queue->scheme, file->rows.scores + row * queue->scheme.buckets);
  return keep ? checkpoint_keep(&sketcher->checkpoint, &sketcher->pool, file) : SPATE_OK;
}

/* The sketch of a union is the highest score of each bucket. */
static void add_to_pooled(struct sketcher *sketcher, const struct sketch_rows *part) {
  uint16_t *scores = sketcher->own->rows.scores;
  for (uint32_t bucket = 0; bucket < sketcher->job.queue.scheme.buckets; bucket++)
    scores[bucket] = (uint16_t)max_u32(scores[bucket], part->scores[bucket]);
  sketcher->pooled.bases += part->facts->bases;
  sketcher->pooled.records += part->facts->records;
  sketcher->pooled.plain += part->facts->plain_bases;
  sketcher->pooled.gc += (uint64_t)llround(part->facts->gc * (double)part->facts->plain_bases);
}

static spate_status finish_pooled(struct sketcher *sketcher) {
  const struct sketch_scheme *scheme = &sketcher->job.queue.scheme;
  struct sketch_rows *rows = &sketcher->own->rows;
  struct letter_counts *all = &sketcher->pooled;
  TRY(team_reduce(sketcher->team, rows->scores, scheme->buckets, MPI_UINT16_T, MPI_MAX));
  TRY(team_reduce(sketcher->team, all, sizeof *all / sizeof(uint64_t), MPI_UINT64_T, MPI_SUM));
  *rows->facts = (struct genome_facts){all->bases, all->records, gc_share(all),
                                       .cardinality = estimate_cardinality(scheme, rows->scores)};
  rows->names.count = sketcher->team->rank == 0;
  return SPATE_OK;
}

static spate_status collect_file(struct sketcher *sketcher, uint64_t index) {
  const struct file_queue *queue = &sketcher->job.queue;
  const struct genome_file *file = &queue->files[index];
  if (file->failure) {
    TRY(string_table_add(&sketcher->skipped, &sketcher->pool, file->path));
    return string_table_add(&sketcher->skipped, &sketcher->pool, whole_text(file->failure));
  }
  sketcher->fastq_files += file->is_fastq;
  if (queue->pooled_name) {
    add_to_pooled(sketcher, &file->rows);
    return SPATE_OK;
  }
  sketcher->own->row_counts[sketcher->first_file + index] = (uint32_t)file->rows.names.count;
  return sketch_rows_copy(&sketcher->own->rows, &sketcher->sketches->table.pool, &file->rows,
                          queue->scheme.buckets);
}

static spate_status run_round(struct sketcher *sketcher, bool is_first, bool *done) {
  struct file_queue *queue = &sketcher->job.queue;
  TRY(run_workers(sketcher));
  if (sketcher->job.blacklist.has_peers)
    TRY(settle_suspects(sketcher));

  uint64_t taken = min_u64(queue->next, queue->count);
  for (uint64_t i = sketcher->collected; i < taken; i++)
    sketcher->finished += is_complete(&queue->files[i]);
  enum { FILES, LETTERS };
  uint64_t totals[2] = {sketcher->finished};
  for (uint32_t i = 0; i < sketcher->worker_count; i++)
    totals[LETTERS] += sketcher->workers[i].letters;
  TRY(team_reduce(sketcher->team, totals, COUNT_OF(totals), MPI_UINT64_T, MPI_SUM));
  *done = totals[FILES] == sketcher->all_files;
  team_progress(sketcher->team, "sketched %" PRIu64 " of %" PRIu64 " files, %.2f Gbases",
                totals[FILES], sketcher->all_files, 1e-9 * (double)totals[LETTERS]);

  /* A run of one round is not worth a checkpoint. */
  for (uint64_t i = sketcher->collected; i < taken; i++) {
    if (is_complete(&queue->files[i]))
      TRY(finish_file(sketcher, i, !(is_first && *done)));
  }
  while (sketcher->collected < queue->count &&
         queue->files[sketcher->collected].state == FILE_FINISHED) {
    TRY(collect_file(sketcher, sketcher->collected));
    pool_release(&queue->files[sketcher->collected++].pool);
  }
  return SPATE_OK;
}

static spate_status gather_skipped(struct sketcher *sketcher) {
  struct team *team = sketcher->team;
  struct pool *pool = &sketcher->sketches->table.pool;
  spate_sketches_info *info = &sketcher->sketches->info;
  uint64_t before = info->skipped_files;
  const char **paths = (const char **)info->skipped_paths;
  TRY(HOST_RESIZE(pool, paths, before + sketcher->all_files));
  info->skipped_paths = paths;
  for (int rank = 0; rank < team->size; rank++) {
    SCOPED_POOL(scratch);
    struct string_table theirs = rank == team->rank ? sketcher->skipped : (struct string_table){0};
    TRY(string_table_broadcast(&theirs, &scratch, team, rank));
    for (uint64_t i = 0; i < theirs.count; i += 2) {
      struct text cause = string_table_get(&theirs, i + 1);
      team_warn(team, "skipped: %.*s", (int)cause.length, cause.start);
      TRY(text_copy(pool, string_table_get(&theirs, i), &paths[info->skipped_files++]));
    }
  }
  if (info->skipped_files - before == sketcher->all_files)
    return FAIL(SPATE_ERROR_INPUT, "none of the inputs could be read");
  return SPATE_OK;
}

static spate_status run(struct sketcher *sketcher, const spate_sketch_options *options,
                        const char *output) {
  struct team *team = sketcher->team;
  struct sketch_job *job = &sketcher->job;
  struct own_sketches *own = sketcher->own;
  struct pool *pool = &sketcher->sketches->table.pool;
  const struct sketch_header *made = &sketcher->sketches->table.made;
  struct genome_sources sources = {options->paths, options->path_count, options->list, output,
                                   options->skip_bad};
  struct genome_paths inputs;
  TRY(genome_paths_find(team, &sources, pool, &inputs));
  own->paths = inputs.paths;
  TRY(HOST_ARRAY(pool, own->row_counts, own->paths.count));
  if (options->name)
    TRY(sketch_rows_add(&own->rows, pool, whole_text(options->name), made->scheme.buckets));
  TRY(blacklist_shard_build(team, &made->scheme, made->blacklist.keys, made->blacklist.count,
                            &sketcher->pool, &job->blacklist));
  TRY(blacklist_shard_upload(&job->blacklist, &made->scheme, job->device, &sketcher->pool));
  TRY(queue_files(sketcher, &inputs));
  TRY(checkpoint_resume(&sketcher->checkpoint, options->checkpoint, &made->blacklist, &job->queue,
                        &sketcher->finished));
  uint64_t resumed = sketcher->finished;
  TRY(team_sum(team, &resumed));
  sketcher->sketches->info.resumed_files += resumed;
  TRY(prepare_workers(sketcher));
  for (bool done = false, is_first = true; !done; is_first = false)
    TRY(run_round(sketcher, is_first, &done));
  if (options->name)
    TRY(finish_pooled(sketcher));

  TRY(team_sum(team, &sketcher->fastq_files));
  if (sketcher->fastq_files)
    team_warn(team,
              "FASTQ inputs: %" PRIu64
              ". Errors in deep raw reads raise the ANI of assembled relatives, "
              "and lower it between sets of reads, as shallow reads do with anything; assemble "
              "them first",
              sketcher->fastq_files);
  return options->skip_bad ? gather_skipped(sketcher) : SPATE_OK;
}

spate_status sketch_files(spate_sketches *sketches, const spate_sketch_options *options,
                          const char *output, struct own_sketches *own) {
  struct sketcher sketcher = {
      .team = &sketches->context->team,
      .job = {&sketches->context->device,
              {sketches->table.made.scheme, options->per_record, options->skip_bad,
               own->rows.has_winners, options->name}},
      .sketches = sketches,
      .own = own,
  };
  spate_status status = run(&sketcher, options, output);
  for (uint32_t i = 0; i < sketcher.worker_count; i++)
    pool_release(&sketcher.workers[i].reader.pool);
  for (uint64_t i = 0; i < sketcher.job.queue.count; i++)
    pool_release(&sketcher.job.queue.files[i].pool);
  pool_release(&sketcher.pool);
  return status;
}
