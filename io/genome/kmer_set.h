/* A blacklist as its files hold it. */
#pragma once

#include "base/team.h"
#include "kernels/sketch/sketch_math.h"

/* All zeros for no blacklist. */
struct kmer_set {
  const char *name; /* of the file that it came from, or NULL */
  uint64_t count;
  uint64_t identity;
  uint64_t *keys; /* canonical and ascending; on rank 0 alone, which writes them out again */
};

/* BBTools' text only names its blacklist, so that the name must serve as its identity. */
static inline bool kmer_set_is_only_named(const struct kmer_set *set) {
  return set->identity && !set->count;
}

/* Local. cuDDL's digest of the keys. */
spate_status kmer_set_identify(const struct kmer_set *set, uint32_t k, uint64_t *identity);

/* Collective. Every k-mer of a FASTA or FASTQ file, or the lines of a file with one on each. */
spate_status kmer_set_read(struct team *team, const char *path, const struct sketch_scheme *scheme,
                           struct pool *pool, struct kmer_set *set);

struct common_kmer {
  uint64_t word;
  uint64_t genomes;
};

/* Collective. Writes every rank's k-mers as FASTA. */
spate_status common_kmers_write(struct team *team, const char *path,
                                const struct sketch_scheme *scheme, const struct common_kmer *kmers,
                                uint64_t count);
