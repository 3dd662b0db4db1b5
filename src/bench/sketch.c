/* The genomes are random, with some gaps, lower case and breaks between records. The blacklist
 * holds winners of the first three, and every other genome is given a tenth of it. */
#include <inttypes.h>

#include "base/clock.h"
#include "io/text.h"
#include "kernels/sketch/genome.h"
#include "partition/genome/buckets.h"
#include "partition/ranks/context.h"
#include "src/bench/genomes.h"
#include "src/bench/statistics.h"

enum { KEY_GENOMES = 3, KEYS = 6000, PLANTED = KEYS / 10, CONTIG_BASES = 100000, GAP_BASES = 100 };

struct trial {
  struct pool pool;
  spate_context *context;
  const struct sketch_bench *bench;
  struct device twin;
  struct sketch_batch on_host; /* all of the text, and outputs for the genomes that give the keys */
  struct sketch_batch on_device;
  uint64_t keys[KEY_GENOMES * BENCH_BUCKETS];
  uint64_t key_count;
};

static void make_genome(uint8_t *letters, uint32_t length, uint64_t seed) {
  for (uint32_t at = 0; at < length; at += 32) {
    uint64_t bits = random_u64(seed, at);
    const char *alphabet = at / CONTIG_BASES % 2 ? "acgt" : "ACGT";
    for (uint32_t i = 0; i < 32; i++, bits >>= 2)
      letters[at + i] = (uint8_t)alphabet[bits & 3];
  }
  for (uint32_t at = CONTIG_BASES; at < length; at += CONTIG_BASES) {
    letters[at] = RECORD_BREAK;
    memset(letters + at - CONTIG_BASES / 2, 'N', GAP_BASES);
  }
}

static spate_status make_text(struct trial *trial) {
  const struct sketch_bench *bench = trial->bench;
  struct sketch_batch *batch = &trial->on_host;
  bool bbtools = bench->scheme == SPATE_SCHEME_BBTOOLS;
  uint64_t stride = round_up(bench->genome_bases, SEGMENT_ALIGNMENT);
  uint64_t first = (uint64_t)trial->context->team.rank * bench->genomes;
  uint8_t *text;
  struct segment *segments;
  TRY(DEVICE_ZEROS(&trial->twin, &trial->pool, text, bench->genomes * stride + TEXT_SLACK));
  TRY(HOST_ARRAY(&trial->pool, segments, bench->genomes));
#pragma omp parallel for
  for (uint32_t i = 0; i < bench->genomes; i++) {
    segments[i] = (struct segment){i * stride, bench->genome_bases};
    make_genome(text + i * stride, bench->genome_bases, random_u64(0, first + i));
  }
  *batch = (struct sketch_batch){
      .scheme = {BENCH_K, BENCH_BUCKETS, BENCH_EXPONENT_BITS, bbtools,
                 bbtools ? BBTOOLS_SEED : CUDDL_SEED},
      .text = text,
      .text_bytes = bench->genomes * stride,
      .segments = segments,
      .segment_count = KEY_GENOMES,
      .longest = bench->genome_bases,
  };
  TRY(HOST_ARRAY(&trial->pool, batch->ceilings, KEY_GENOMES));
  return HOST_ARRAY(&trial->pool, batch->scores, KEY_GENOMES * BENCH_BUCKETS);
}

static spate_status choose_keys(struct trial *trial) {
  SCOPED_POOL(scratch);
  struct sketch_batch first_genomes = trial->on_host;
  struct sort_arrays sorting = {0};
  TRY(HOST_ARRAY(&scratch, first_genomes.winners, COUNT_OF(trial->keys)));
  TRY(HOST_ARRAY(&scratch, sorting.keys, KEYS));
  TRY(HOST_ARRAY(&scratch, sorting.spare_keys, KEYS));
  device_sketch(&trial->twin, &first_genomes);
  for (size_t i = 0; i < COUNT_OF(trial->keys) && trial->key_count < KEYS; i++) {
    if (first_genomes.winners[i])
      sorting.keys[trial->key_count++] = ~first_genomes.winners[i];
  }
  TRY(trial->twin.sort->sort(&trial->twin, &sorting, trial->key_count, 2 * BENCH_K));
  memcpy(trial->keys, sorting.keys, trial->key_count * sizeof *trial->keys);
  return SPATE_OK;
}

static void plant_keys(const struct trial *trial) {
  uint32_t spacing = trial->bench->genome_bases / PLANTED;
  for (uint64_t i = KEY_GENOMES * PLANTED; i < (uint64_t)trial->bench->genomes * PLANTED; i++) {
    uint8_t *letters = (uint8_t *)trial->on_host.text + trial->on_host.segments[i / PLANTED].start +
                       i % PLANTED * spacing;
    uint64_t word = trial->keys[random_u64(1, i) % trial->key_count];
    for (uint32_t place = BENCH_K; place > 0; place--, word >>= 2)
      letters[place - 1] = (uint8_t) "ACTG"[word & 3];
  }
}

static spate_status upload_text(struct trial *trial) {
  struct device *device = &trial->context->device;
  struct sketch_batch *batch = &trial->on_device;
  uint64_t genomes = trial->bench->genomes;
  *batch = trial->on_host;
  batch->segment_count = trial->bench->genomes;
  TRY(DEVICE_ARRAY(device, &trial->pool, batch->ceilings, genomes));
  TRY(DEVICE_ARRAY(device, &trial->pool, batch->scores, genomes * BENCH_BUCKETS));
  if (!device->is_gpu)
    return SPATE_OK;
  TRY(DEVICE_ARRAY(device, &trial->pool, batch->text, batch->text_bytes + TEXT_SLACK));
  TRY(DEVICE_ARRAY(device, &trial->pool, batch->segments, genomes));
  device_copy(device, (void *)batch->text, trial->on_host.text, batch->text_bytes + TEXT_SLACK);
  device_copy(device, (void *)batch->segments, trial->on_host.segments,
              genomes * sizeof *batch->segments);
  return device_wait(device);
}

/* Scores every window, with no ceiling and no filter. */
static void sketch_plainly(const struct trial *trial, struct segment segment, uint32_t *scores) {
  const struct sketch_scheme *scheme = &trial->on_host.scheme;
  uint64_t keys = trial->on_host.blacklist.fingerprints ? trial->key_count : 0;
  memset(scores, 0, BENCH_BUCKETS * sizeof *scores);
#pragma omp parallel for
  for (uint32_t at = 0; at <= segment.length - BENCH_K; at++) {
    const uint8_t *letters = trial->on_host.text + segment.start + at;
    uint64_t word = word_of_letters(letters, BENCH_K);
    uint64_t hash = word_hash(scheme, word);
    uint32_t *best = &scores[hash_bucket(scheme, hash)];
    if (hash_score(scheme, hash) <= atomic_read_u32(best) || !letters_count(scheme, letters))
      continue;
    uint64_t place = lower_bound_u64(trial->keys, keys, word);
    if (place == keys || trial->keys[place] != word)
      atomic_raise_u32(best, hash_score(scheme, hash));
  }
}

/* The last genome is sketched plainly, and the others of the sample by the CPU twin. */
static spate_status validate(struct trial *trial) {
  enum { SAMPLE = CHECKED_SKETCHES - 1 };
  struct sketch_batch one = trial->on_host;
  one.segment_count = 1;
  for (uint64_t i = 0; i <= SAMPLE; i++) {
    uint64_t genome = (trial->bench->genomes - 1) * i / SAMPLE;
    uint32_t found[BENCH_BUCKETS];
    one.segments = &trial->on_host.segments[genome];
    if (i == SAMPLE)
      sketch_plainly(trial, *one.segments, one.scores);
    else
      device_sketch(&trial->twin, &one);
    TRY(device_download(&trial->context->device, found,
                        trial->on_device.scores + genome * BENCH_BUCKETS, sizeof found));
    if (memcmp(found, one.scores, sizeof found) != 0)
      return FAIL(SPATE_ERROR_VALIDATION, "the sketch of genome %" PRIu64 " is wrong", genome);
  }
  return SPATE_OK;
}

static spate_status time_sketching(struct trial *trial, double *median) {
  struct device *device = &trial->context->device;
  double seconds[1 + MOST_BENCH_REPEATS]; /* the first run warms up */
  for (uint32_t run = 0; run <= trial->bench->repeats; run++) {
    TRY(team_agree(&trial->context->team, SPATE_OK));
    double start = clock_seconds();
    device_sketch(device, &trial->on_device);
    TRY(device_wait(device));
    seconds[run] = clock_seconds() - start;
  }
  TRY(validate(trial));
  TRY(team_reduce(&trial->context->team, seconds + 1, trial->bench->repeats, MPI_DOUBLE, MPI_MAX));
  *median = median_of(seconds + 1, trial->bench->repeats);
  return SPATE_OK;
}

static spate_status run_trial(struct trial *trial, struct sketch_timing *timing) {
  const struct sketch_scheme *scheme = &trial->on_host.scheme;
  struct team alone = team_alone(&trial->context->team);
  struct blacklist_shard blacklist;
  cpu_device_open(&trial->twin);
  TRY(make_text(trial));
  TRY(choose_keys(trial));
  plant_keys(trial);
  TRY(upload_text(trial));
  TRY(time_sketching(trial, &timing->seconds));

  TRY(blacklist_shard_build(&alone, scheme, trial->keys, trial->key_count, &trial->pool,
                            &blacklist));
  TRY(blacklist_shard_upload(&blacklist, scheme, &trial->context->device, &trial->pool));
  trial->on_host.blacklist = blacklist.on_host;
  trial->on_device.blacklist = blacklist.on_device;
  timing->blacklist_kmers = trial->key_count;
  return time_sketching(trial, &timing->blacklist_seconds);
}

spate_status bench_sketch(spate_context *context, const struct sketch_bench *bench,
                          struct sketch_timing *timing) {
  ENTER_CONTEXT(context);
  struct trial trial = {.context = context, .bench = bench};
  spate_status status = run_trial(&trial, timing);
  pool_release(&trial.pool);
  return team_finish(&context->team, status);
}
