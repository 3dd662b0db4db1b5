#include "io/genome/kmer_set.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

#include "io/genome/sequence_file.h"
#include "io/genome/texts.h"
#include "io/text_rows.h"

enum {
  MOST_KMERS = 1 << 27,
  PIECE_LETTERS = 1 << 14,
  FILE_VERSION = 1,
  RECORD_BYTES = 160,
  LABEL_BYTES = 16
};

spate_status kmer_set_identify(const struct kmer_set *set, uint32_t k, uint64_t *identity) {
  static const uint64_t CUDDL_IDENTITY_SEED = 0x435544444C424C31;
  SCOPED_POOL(scratch);
  const uint64_t head[] = {1, k, set->count};
  uint64_t *words;
  *identity = 0;
  if (!set->count)
    return SPATE_OK;
  TRY(HOST_ARRAY(&scratch, words, COUNT_OF(head) + set->count));
  memcpy(words, head, sizeof head);
  memcpy(words + COUNT_OF(head), set->keys, set->count * sizeof *words);
  *identity =
      max_u64(1, XXH64(words, sizeof head + set->count * sizeof *words, CUDDL_IDENTITY_SEED));
  return SPATE_OK;
}

/* What the records of a blacklist that Spate derived start with. */
static const char *label_of(const struct sketch_scheme *scheme, char label[LABEL_BYTES]) {
  (void)snprintf(label, LABEL_BYTES, "%s_k%" PRIu32, scheme->bbtools ? "bbtools" : "cuddl",
                 scheme->k);
  return label;
}

struct gathering {
  struct team *team;
  const char *path;
  const struct sketch_scheme *scheme;
  struct pool *pool;
  struct kmer_set *set;
  uint64_t capacity;
  uint64_t forward; /* the latest bases */
  uint32_t run;     /* how many of them there are, up to k */
};

static spate_status add_letter(struct gathering *into, uint8_t letter) {
  struct kmer_set *set = into->set;
  uint32_t k = into->scheme->k;
  bool is_base = is_acgt(letter) || (into->scheme->bbtools && (letter | 0x20) == 'u');
  into->run = is_base ? min_u32(into->run + 1, k) : 0;
  into->forward = (into->forward << 2 | base_code(letter)) & kmer_mask(k);
  if (into->run < k)
    return SPATE_OK;
  if (set->count == MOST_KMERS)
    return FAIL(SPATE_ERROR_INPUT, "%s: a blacklist holds at most %d k-mers", into->path,
                MOST_KMERS);
  if (set->count == into->capacity) {
    into->capacity = 2 * set->count + PIECE_LETTERS;
    TRY(HOST_RESIZE(into->pool, set->keys, into->capacity));
  }
  set->keys[set->count++] = canonical_word(into->forward, k);
  return SPATE_OK;
}

static spate_status add_line(void *user, struct text line, uint64_t number) {
  struct gathering *into = user;
  into->run = 0;
  for (size_t i = 0; line.length == into->scheme->k && i < line.length; i++)
    TRY(add_letter(into, (uint8_t)line.start[i]));
  if (into->run < into->scheme->k)
    return FAIL(SPATE_ERROR_INPUT,
                "%s, line %" PRIu64 ": '%.*s' is not %" PRIu32 " letters of ACGT; a blacklist is "
                "FASTA, FASTQ or one k-mer a line",
                into->path, number, QUOTED(line), into->scheme->k);
  return SPATE_OK;
}

/* Other k-mers win under another hash, so such a list would do next to nothing. */
static void check_label(const struct gathering *into, struct text id) {
  char label[LABEL_BYTES];
  struct text made_for = text_take(&id, ':');
  struct text rest = made_for;
  if (id.start && text_is_any(text_take(&rest, '_'), "cuddl|bbtools") &&
      !text_is(made_for, label_of(into->scheme, label)))
    team_warn(into->team,
              "the blacklist %s was derived for %.*s, but these sketches are %s; derive it again "
              "with their options",
              into->path, QUOTED(made_for), label);
}

static spate_status add_records(struct gathering *into, struct sequence_file *file) {
  struct letter_counts counts = {0};
  for (struct text id;;) {
    TRY(sequence_next(file, &id));
    if (!id.start)
      break;
    if (counts.bases == 0)
      check_label(into, id);
    into->run = 0;
    for (size_t count = PIECE_LETTERS; count == PIECE_LETTERS;) {
      uint8_t letters[PIECE_LETTERS];
      TRY(sequence_read(file, letters, PIECE_LETTERS, &count, &counts));
      for (size_t i = 0; i < count; i++)
        TRY(add_letter(into, letters[i]));
    }
  }
  if (counts.bases && !into->set->count)
    return FAIL(SPATE_ERROR_INPUT,
                "%s holds no run of %" PRIu32 " bases; was this blacklist made for a smaller k?",
                into->path, into->scheme->k);
  return SPATE_OK;
}

static spate_status gather_keys(struct gathering *into) {
  SCOPED_POOL(scratch);
  struct kmer_set *set = into->set;
  struct sequence_file *file;
  TRY(sequence_open(&scratch, into->path, &file));
  TRY(sequence_has_records(file) ? add_records(into, file)
                                 : visit_lines(into->path, add_line, into));
  if (!set->count)
    return SPATE_OK;
  qsort(set->keys, set->count, sizeof *set->keys, compare_u64);
  uint64_t distinct = 1;
  for (uint64_t i = 1; i < set->count; i++) {
    if (set->keys[i] != set->keys[distinct - 1])
      set->keys[distinct++] = set->keys[i];
  }
  set->count = distinct;
  return kmer_set_identify(set, into->scheme->k, &set->identity);
}

spate_status kmer_set_read(struct team *team, const char *path, const struct sketch_scheme *scheme,
                           struct pool *pool, struct kmer_set *set) {
  *set = (struct kmer_set){0};
  if (team->rank == 0)
    TRY(gather_keys(&(struct gathering){team, path, scheme, pool, set}));
  TRY(team_broadcast(team, &set->count, sizeof set->count, 0));
  TRY(team_broadcast(team, &set->identity, sizeof set->identity, 0));
  if (set->count)
    return text_copy(pool, whole_text(basename(path)), &set->name);
  team_warn(team, "the blacklist %s is empty", path);
  return SPATE_OK;
}

struct listing {
  const struct sketch_scheme *scheme;
  const struct common_kmer *kmers;
};

static char *put_record(char *to, const void *user, uint64_t row) {
  const struct listing *listing = user;
  struct common_kmer kmer = listing->kmers[row];
  char label[LABEL_BYTES];
  to +=
      snprintf(to, RECORD_BYTES, ">%s:%" PRIx64 " genomes=%" PRIu64 " spate_blacklist_version=%d\n",
               label_of(listing->scheme, label), kmer.word, kmer.genomes, FILE_VERSION);
  for (uint32_t left = listing->scheme->k; left > 0; left--)
    *to++ = "ACTG"[(kmer.word >> (2 * (left - 1))) & 3];
  *to = '\n';
  return to + 1;
}

spate_status common_kmers_write(struct team *team, const char *path,
                                const struct sketch_scheme *scheme, const struct common_kmer *kmers,
                                uint64_t count) {
  struct listing listing = {scheme, kmers};
  return text_rows_write(team, path,
                         &(struct text_rows){"", count, RECORD_BYTES, put_record, &listing});
}
