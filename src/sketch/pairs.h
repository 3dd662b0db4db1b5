/* The inside of a spate_pairs. */
#ifndef SRC_SKETCH_PAIRS_H
#define SRC_SKETCH_PAIRS_H

#include "spate/sketch.h"
#include "src/sketch/comparison.h"

struct spate_pairs {
  struct pool pool; /* holds the pairs themselves, and all that they own */
  spate_context *context;
  struct sketch_scheme scheme;
  spate_compare_options options; /* without its queries, and with the matches asked for */
  struct string_table names;     /* of the queries, and then of the references */
  uint32_t *shares;              /* in the same order, or NULL: for pair_completeness */
  uint32_t first_reference;
  struct kept_pairs kept;
  spate_pairs_info info;
  spate_pair lent;
};

/* The weighted k-mer identity that stands for an ANI in percent. */
double wkid_of_ani(double ani, uint32_t k);

/* In percent. */
double ani_of_wkid(double wkid, uint32_t k);
double ani_of(struct identity identity, uint32_t k);

/* Refuses values of these two options that are out of range. */
spate_status check_pair_limits(const spate_sketches *sketches, int32_t min_matches,
                               double min_size_ratio);

/* One of this rank's pairs. */
spate_pair pair_at(const spate_pairs *pairs, uint64_t index);

/* Collective. */
spate_status pairs_write_table(const spate_pairs *pairs, const char *path);

#endif
