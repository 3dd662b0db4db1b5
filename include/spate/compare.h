/* Sketches to the pairs that are similar. Results are the same on any ranks, threads and back end.
 */
#ifndef SPATE_COMPARE_H
#define SPATE_COMPARE_H

#include "spate/graph.h"

struct spate_sketches; /* of sketch.h, which includes this header */

/* The pairs that a comparison kept, spread over the ranks. */
typedef struct spate_pairs spate_pairs;

/* Quality, in percent, stays with a collection until it is freed or given another; it is not saved.
 * Comparisons then correct each ANI for the completeness of the two genomes. */

/* Collective. From a table of CheckM, CheckM2 or dRep, which must have one row for each genome. */
SPATE_API spate_status spate_sketches_read_quality(struct spate_sketches *sketches,
                                                   const char *path);

/* Collective. From arrays in the order of the sketches. `contamination` may be NULL; if both are,
 * the collection loses its quality. */
SPATE_API spate_status spate_sketches_set_quality(struct spate_sketches *sketches,
                                                  const double *completeness,
                                                  const double *contamination);

typedef struct spate_quality_rows {
  size_t size;
  const char *path;         /* of a table; or else: */
  const char *const *names; /* paths, file names or stems, in any order */
  const double *completeness;
  const double *contamination; /* optional */
  uint64_t count;
  bool allow_missing; /* a genome without a row counts as complete, with a warning */
  uint8_t unused[7];
  struct spate_sketches *queries; /* optional: gets its quality too, and no row serves two paths */
} spate_quality_rows;

#define SPATE_QUALITY_ROWS_INIT                                                                    \
  { .size = sizeof(spate_quality_rows) }

/* Collective. From rows that name their genomes. Rows of other genomes are passed over. */
SPATE_API spate_status spate_sketches_match_quality(struct spate_sketches *sketches,
                                                    const spate_quality_rows *rows);

/* Collective. Labels, such as taxonomy, from a table whose rows name their genomes. A genome
 * without a row keeps its label, with a warning. */
SPATE_API spate_status spate_sketches_read_labels(struct spate_sketches *sketches,
                                                  const char *path);

/* Collective. The same from `count` rows in memory. */
SPATE_API spate_status spate_sketches_match_labels(struct spate_sketches *sketches,
                                                   const char *const *names,
                                                   const char *const *labels, uint64_t count);

/* As `min_matches`, asks for none. */
#define SPATE_NO_MATCHES (-1)

typedef struct spate_compare_options {
  size_t size;
  const struct spate_sketches
      *queries;           /* compared with the references; default: all pairs of those */
  double min_ani;         /* in percent */
  int32_t min_matches;    /* equal buckets; default: beyond chance, usually 5 */
  double min_size_ratio;  /* of the smaller genome to the larger, up to 1 */
  uint32_t top;           /* keep only what is among either end's, or a query's, best */
  uint32_t bucket_shards; /* ranks that share the buckets; it must divide their number */
} spate_compare_options;

#define SPATE_COMPARE_OPTIONS_INIT                                                                 \
  { .size = sizeof(spate_compare_options) }

typedef struct spate_pairs_info {
  uint64_t compared;
  uint64_t counted; /* the others had too few matches to pass */
  uint64_t kept;
  uint64_t kept_here; /* on this rank */
  uint32_t bucket_shards;
  uint32_t min_matches; /* as given, or the default */
  uint64_t references;
  uint64_t queries; /* 0 for all pairs */
  uint64_t queries_without_hit;
  const uint64_t *without_hit; /* their indices, ascending, on every rank */
  double unrelated_distance;   /* in a distance matrix, of the pairs that were not kept */
} spate_pairs_info;

typedef struct spate_pair {
  uint64_t query; /* the index of a sketch; without queries, the earlier of the two */
  uint64_t reference;
  uint32_t lower; /* buckets where the query's score is lower */
  uint32_t equal;
  uint32_t higher;
  uint32_t both_empty;
  double ani; /* in percent */
  double wkid;
  double containment; /* of the query in the reference */
  double completeness;
  uint64_t rank;  /* among its query's hits, from 1; 0 without both `queries` and `top` */
  double ani_low; /* the ANI's 95% interval */
  double ani_high;
} spate_pair;

/* Collective. The sketches may be freed afterwards. */
SPATE_API spate_status spate_compare(const struct spate_sketches *references,
                                     const spate_compare_options *options, spate_pairs **pairs);

/* Local. Lives as long as the pairs. */
SPATE_API const spate_pairs_info *spate_pairs_get_info(const spate_pairs *pairs);

/* Local. Copies `count` of this rank's pairs, which ascend by query and reference. `pair_size` is
 * the caller's sizeof(spate_pair). */
SPATE_API spate_status spate_pairs_read(const spate_pairs *pairs, uint64_t first, uint64_t count,
                                        size_t pair_size, spate_pair *rows);

typedef struct spate_compared_genome {
  const char *name;  /* unique among the queries, or among the references */
  const char *label; /* empty for none */
} spate_compared_genome;

/* Local. Any genome, the queries first and then the references. It is valid until the next such
 * call; NULL past the last. */
SPATE_API const spate_compared_genome *spate_pairs_get_genome(spate_pairs *pairs, uint64_t index);

/* Local. The chance that unrelated genomes of those sizes have as many equal buckets, for `count`
 * of this rank's pairs. */
SPATE_API spate_status spate_pairs_read_p_values(const spate_pairs *pairs, uint64_t first,
                                                 uint64_t count, double *values);

/* Collective. An undirected graph with a vertex for each sketch, queries first. An edge has the ANI
 * as its weight, and as its kinds `kept` and each tier that it reaches, from `ani80` to `ani99.9`.
 */
SPATE_API spate_status spate_pairs_to_graph(const spate_pairs *pairs, spate_graph **graph);

/* Collective. Writes a table if the path ends in .tsv, and if in .h5 or .hdf5, that graph with
 * the intervals of its pairs. */
SPATE_API spate_status spate_pairs_save(const spate_pairs *pairs, const char *path);

/* Collective. Writes the five columns of `mash dist`, to any name or "-". */
SPATE_API spate_status spate_pairs_save_mash(const spate_pairs *pairs, const char *path);

/* Local. Accepts NULL. */
SPATE_API void spate_pairs_free(spate_pairs *pairs);

typedef struct spate_matrix_options {
  size_t size;
  const char *path;  /* to write in PHYLIP's format, or "-"; and, or instead: */
  double *distances; /* room for sketches x sketches, which is filled on every rank */
  int32_t min_matches;
  uint32_t bucket_shards;
} spate_matrix_options;

#define SPATE_MATRIX_OPTIONS_INIT                                                                  \
  { .size = sizeof(spate_matrix_options) }

/* Collective. The square matrix of 1 - ANI / 100, for up to 100,000 sketches. A pair with too few
 * matches gets the `unrelated_distance`. `info` may be NULL; it lasts until the next such call. */
SPATE_API spate_status spate_distance_matrix(struct spate_sketches *sketches,
                                             const spate_matrix_options *options,
                                             const spate_pairs_info **info);

#endif
