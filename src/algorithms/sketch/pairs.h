/* The inside of a spate_pairs. */
#pragma once

#include "io/input_list.h"
#include "spate/sketch.h"
#include "src/algorithms/sketch/comparison.h"

struct spate_pairs {
  struct pool pool; /* holds the pairs themselves, and all that they own */
  spate_context *context;
  struct sketch_scheme scheme;
  spate_compare_options options; /* without its queries */

  /* Of the queries, and then of the references. */
  struct string_table names;
  struct string_table labels; /* for optional_text */
  struct genome_facts *facts;
  uint32_t *shares; /* optional: for pair_completeness */
  uint32_t first_reference;
  bool labels_queries;
  bool labels_references;
  uint64_t most_text_bytes; /* of a name and its label */

  struct kept_pairs kept;
  uint32_t *ranks; /* of those, with queries and a top */
  spate_pairs_info info;
  spate_compared_genome lent_genome;
  char *lent_texts;
  struct input_list inputs;
};

/* The weighted k-mer identity that stands for an ANI in percent. */
double wkid_of_ani(double ani, uint32_t k);

/* In percent. */
double ani_of_wkid(double wkid, uint32_t k);
double ani_of(struct identity identity, uint32_t k);

/* Refuses values of these two options that are out of range. */
spate_status check_pair_limits(const spate_sketches *sketches, int32_t min_matches,
                               double min_size_ratio);

/* One of this rank's pairs. The first leaves out the interval, which costs the most. */
spate_pair pair_at(const spate_pairs *pairs, uint64_t index);
spate_pair pair_with_interval(const spate_pairs *pairs, uint64_t index);
double p_value_at(const spate_pairs *pairs, uint64_t index);

/* Local. What an option's `min_matches` stands for. `queries` may be NULL. */
uint32_t matches_in_use(const spate_sketches *references, const spate_sketches *queries,
                        int32_t asked);

/* Collective. For pairs of queries: ranks their hits, and lists those without. */
spate_status pairs_review_hits(spate_pairs *pairs);

/* Collective. */
spate_status pairs_write_table(const spate_pairs *pairs, const char *path);
