/* Genomes to sketches.
 *
 * A sketch is DynamicDemiLog's: the highest 16-bit score of a genome's k-mers in each of some
 * thousand buckets. Results are the same on any ranks, threads and back end. */
#ifndef SPATE_SKETCH_H
#define SPATE_SKETCH_H

#include "spate/compare.h"

/* A collection of sketches, whose scores are spread over the ranks. */
typedef struct spate_sketches spate_sketches;

/* Whose hash to use. Sketches of different schemes cannot be compared. */
typedef enum spate_scheme { SPATE_SCHEME_CUDDL = 0, SPATE_SCHEME_BBTOOLS = 1 } spate_scheme;

typedef struct spate_sketch_options {
  size_t size;
  const char *const *paths; /* FASTA or FASTQ files, compressed or not, and folders of them */
  uint64_t path_count;
  const char *list; /* a file that names more of them, one a line */
  bool per_record;  /* a sketch for each record, not for each file */
  bool skip_bad;    /* leave out a file that cannot be read, with a warning */

  spate_scheme scheme;
  uint32_t k;             /* 1 to 31; default 25 */
  uint32_t buckets;       /* a power of two from 2048, the default, to 32768 */
  uint32_t exponent_bits; /* 5 (default) or 6 */
  const char *blacklist;  /* k-mers to ignore: FASTA, FASTQ, or one a line */
  const char *like;       /* a sketch file to take these five from; leave them zero */

  /* A folder in which a long run keeps its finished work, and from which a later one resumes. It
   * is made when needed, and removed when the sketches have been saved. */
  const char *checkpoint;

  const spate_sketches *like_sketches; /* as `like`, from a collection of the same context */
  const char *name;                    /* pool all inputs into one sketch of this name */
} spate_sketch_options;

#define SPATE_SKETCH_OPTIONS_INIT                                                                  \
  { .size = sizeof(spate_sketch_options) }

typedef struct spate_sketches_info {
  uint64_t sketches;
  uint64_t bases;
  uint64_t records;
  uint64_t empty; /* sketches without a k-mer */
  spate_scheme scheme;
  uint32_t k;
  uint32_t buckets;
  uint32_t exponent_bits;
  uint64_t blacklist_kmers;
  uint64_t blacklist_identity; /* cuDDL's; 0 for none */

  /* Of the run that made them, and zero for sketches from a file. */
  uint64_t resumed_files;
  uint64_t skipped_files;
  const char *const *skipped_paths;

  uint64_t labelled; /* sketches that have a label */

  /* Left out by the merge that made them. */
  uint64_t dropped; /* by `drop` and `only` */
  uint64_t replaced;
  const char *const *dropped_names; /* the unique names that those had, in their order */
} spate_sketches_info;

typedef struct spate_sketch {
  const char *name;
  uint64_t bases;
  uint64_t records;
  double cardinality; /* the estimated number of distinct k-mers */
  const char *label;  /* such as its taxonomy; empty for none */

  /* What tables and graphs call it: the name, or NAME#1, NAME#2, ... where several share one. */
  const char *unique_name;
} spate_sketch;

/* Collective. Sketches are in the order of their inputs; a folder's files are sorted by path. */
SPATE_API spate_status spate_sketches_create(spate_context *context,
                                             const spate_sketch_options *options,
                                             spate_sketches **sketches);

/* Collective. Queries for the references, in the order of the paths. A sketch file is read, and all
 * else is sketched with the references' parameters and blacklist, so leave those zero. */
SPATE_API spate_status spate_sketches_create_queries(const spate_sketches *references,
                                                     const spate_sketch_options *options,
                                                     spate_sketches **queries);

/* Local. Whether the file holds sketches, as Spate's HDF5 or BBTools' text, and not a graph. */
SPATE_API bool spate_is_sketch_file(spate_context *context, const char *path);

/* Collective. Reads a file of Spate's, or BBTools' text. */
SPATE_API spate_status spate_sketches_open(spate_context *context, const char *path,
                                           spate_sketches **sketches);

typedef struct spate_merge_options {
  size_t size;
  const char *const *paths; /* sketch files with the same parameters and blacklist */
  uint64_t path_count;
  const char *blacklist; /* the one that BBTools' text names but does not hold */

  const spate_sketches *const *collections; /* of the same context; copied, after the files */
  uint64_t collection_count;

  /* Of the sketches that share a name only the last stays, at its own place in the order. */
  bool replace;

  /* Sketches to leave out, from a file and from memory, by path, file name, stem or unique name.
   * A name that fits no sketch gets a warning. The collection remembers the names of those that it
   * loses to either list, and a row that named one of them never passes to another genome. */
  const char *drop_list;
  const char *const *drop;
  uint64_t drop_count;

  /* The only ones to keep, likewise, but such a name is an error. Of a table with the column
   * `representative`, that column counts, and the genomes that it has no row for stay. */
  const char *only_list;
  const char *const *only;
  uint64_t only_count;
} spate_merge_options;

#define SPATE_MERGE_OPTIONS_INIT                                                                   \
  { .size = sizeof(spate_merge_options) }

/* Collective. Joins files and collections in their order, with their labels but not their quality.
 */
SPATE_API spate_status spate_sketches_merge(spate_context *context,
                                            const spate_merge_options *options,
                                            spate_sketches **sketches);

/* Collective. Writes HDF5 if the path ends in .h5 or .hdf5, and BBTools' text if in .tsv. The
 * path may be a sketch file that they were read from, unless that has changed since. */
SPATE_API spate_status spate_sketches_save(spate_sketches *sketches, const char *path);

/* Local. Lives as long as the sketches. */
SPATE_API const spate_sketches_info *spate_sketches_get_info(const spate_sketches *sketches);

/* Local. Any sketch of the collection, valid until the next such call; NULL past the last. */
SPATE_API const spate_sketch *spate_sketches_get(spate_sketches *sketches, uint64_t index);

/* Local. Accepts NULL. */
SPATE_API void spate_sketches_free(spate_sketches *sketches);

/* Collective. Writes as FASTA the k-mers that win their bucket in `min_genomes` or more of the
 * inputs, and counts them. Takes no blacklist, `like`, name or checkpoint. */
SPATE_API spate_status spate_blacklist_derive(spate_context *context,
                                              const spate_sketch_options *options,
                                              uint64_t min_genomes, const char *path,
                                              uint64_t *kmers, uint64_t *genomes);

#endif
