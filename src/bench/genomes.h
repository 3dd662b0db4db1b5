/* Timed, validated runs of the genome kernels, on made-up genomes, at k = 25 and 2,048 buckets. */
#pragma once

#include "spate.h"

enum { BENCH_K = 25, BENCH_BUCKETS = 2048, BENCH_EXPONENT_BITS = 5, MOST_BENCH_REPEATS = 1000 };

/* Checking on the host takes far longer than a run, so only samples of these sizes get it. */
enum { CHECKED_SKETCHES = 9, CHECKED_QUERIES = 8, CHECKED_GENOMES = 32 };

/* In percent: the most that the members of a family differ from their ancestor. */
enum { BENCH_DIVERGENCE = 3 };

struct sketch_bench {
  uint32_t genomes; /* on each rank; 3 or more */
  uint32_t genome_bases;
  uint32_t repeats;
  spate_scheme scheme;
};

/* Median times of the slowest rank. */
struct sketch_timing {
  double seconds;
  double blacklist_seconds;
  uint64_t blacklist_kmers;
};

/* Collective. Sketches text that is resident on the device, without and with a blacklist. */
spate_status bench_sketch(spate_context *context, const struct sketch_bench *bench,
                          struct sketch_timing *timing);

struct compare_bench {
  uint32_t sketches;
  uint32_t family_size; /* 1 for unrelated genomes */
  double min_ani;
  bool exhaustive; /* count every pair, even if an index would be quicker */
  uint32_t bucket_shards;
  uint32_t repeats;
};

struct compare_timing {
  double seconds; /* the median, from resident sketches to kept pairs on the host */
  spate_pairs_info pairs;
};

/* Collective. */
spate_status bench_compare(spate_context *context, const struct compare_bench *bench,
                           struct compare_timing *timing);

struct dereplicate_bench {
  uint32_t sketches;
  uint32_t family_size;
  double divergence; /* in percent */
  double ani;
  uint32_t repeats;
};

struct dereplicate_timing {
  double seconds; /* the median, from resident sketches to the result on every rank */
  uint64_t representatives;
  uint64_t counted;
  uint64_t device_bytes; /* the highest peak of any rank */
};

/* Collective. */
spate_status bench_dereplicate(spate_context *context, const struct dereplicate_bench *bench,
                               struct dereplicate_timing *timing);
