/* A collection of genomes to its representatives.
 *
 * Genomes are taken best first: by completeness - 5 * contamination if the sketches have been given
 * their quality, and else by size. Ties go to the earlier input. A genome becomes a representative
 * unless one is already within the threshold. Each other genome joins its nearest, and of equally
 * near ones the first taken. The result is the same on any ranks, threads and back end. */
#ifndef SPATE_DEREPLICATE_H
#define SPATE_DEREPLICATE_H

#include "spate/sketch.h"

typedef struct spate_dereplication spate_dereplication;

typedef struct spate_dereplicate_options {
  size_t size;
  double ani;            /* the threshold in percent; required */
  double min_size_ratio; /* these two as in spate_compare_options */
  int32_t min_matches;
  uint32_t unused;

  /* Genomes that stay representatives, and are taken before all others. */
  const char *keep;     /* a file: an earlier result, or a name on each line */
  const uint64_t *kept; /* indices of sketches */
  uint64_t kept_count;
  const char *const *keep_names; /* matched as a file's are: by path, file name or stem */
  uint64_t keep_name_count;
} spate_dereplicate_options;

#define SPATE_DEREPLICATE_OPTIONS_INIT                                                             \
  { .size = sizeof(spate_dereplicate_options) }

/* The same on every rank. */
typedef struct spate_dereplication_info {
  uint64_t genomes;
  uint64_t representatives;
  uint64_t kept;        /* of those */
  uint64_t largest;     /* the most genomes that share a representative */
  uint64_t counted;     /* pairs that had matches enough to be looked at */
  uint64_t min_matches; /* as given, or the default */

  /* For each sketch, in their order. A representative has its own index, and 100. */
  const uint64_t *representative;
  const double *ani;     /* in percent, as spate_compare gives it */
  const double *ani_low; /* its 95% interval, likewise */
  const double *ani_high;
} spate_dereplication_info;

/* Collective. The sketches may be freed afterwards. */
SPATE_API spate_status spate_dereplicate(const spate_sketches *sketches,
                                         const spate_dereplicate_options *options,
                                         spate_dereplication **dereplication);

/* Local. Lives as long as the dereplication, as do its arrays. */
SPATE_API const spate_dereplication_info *
spate_dereplication_get_info(const spate_dereplication *dereplication);

/* Collective. Writes a table if the path ends in .tsv, and HDF5 if in .h5 or .hdf5. */
SPATE_API spate_status spate_dereplication_save(const spate_dereplication *dereplication,
                                                const char *path);

/* Local. Accepts NULL. */
SPATE_API void spate_dereplication_free(spate_dereplication *dereplication);

#endif
