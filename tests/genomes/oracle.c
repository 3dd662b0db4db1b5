#include "tests/genomes/oracle.h"

#include "src/algorithms/sketch/sketches.h"

uint64_t draw(uint64_t *state, uint64_t bound) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (*state >> 32) % bound;
}

char *random_letters(uint64_t *state, size_t length, const char *alphabet) {
  char *letters = test_array(length + 1, 1);
  size_t choices = strlen(alphabet);
  for (size_t i = 0; i < length; i++)
    letters[i] = alphabet[draw(state, choices)];
  return letters;
}

char *mutated(uint64_t *state, const char *letters, double share) {
  char *copy = test_array(strlen(letters) + 1, 1);
  for (size_t i = 0; letters[i]; i++) {
    copy[i] = letters[i];
    if ((double)draw(state, 1000000) < 1e6 * share)
      copy[i] = strchr("ACGTACG", letters[i])[1 + draw(state, 3)];
  }
  return copy;
}

char *letters_of(uint64_t word, unsigned k) {
  char *letters = test_array(k + 1, 1);
  for (unsigned i = k; i-- > 0; word /= 4)
    letters[i] = "ACTG"[word % 4];
  return letters;
}

void write_genome(const char *path, const char *letters) {
  write_file(path, text_of(">genome\n%s\n", letters));
}

void write_assembly(const char *path, uint64_t *state, const char *letters, size_t contigs,
                    size_t percent) {
  size_t length = strlen(letters) / contigs;
  FILE *file = fopen(path, "w");
  for (size_t i = 0, wanted = contigs * percent / 100; i < contigs; i++) {
    if (draw(state, contigs - i) < wanted) {
      CHECK(fprintf(file, ">%zu\n%.*s\n", i, (int)length, letters + i * length) > 0);
      wanted--;
    }
  }
  CHECK(fclose(file) == 0);
}

static uint64_t hash_of(const struct oracle *oracle, uint64_t x) {
  if (oracle->bbtools) {
    x ^= 12345;
    x = ~x + (x << 21);
    x ^= x >> 24;
    x += (x << 3) + (x << 8);
    x ^= x >> 14;
    x += (x << 2) + (x << 4);
    x ^= x >> 28;
    return x + (x << 31);
  }
  x ^= 42;
  x ^= x >> 30;
  x *= 0xBF58476D1CE4E5B9;
  x ^= x >> 27;
  x *= 0x94D049BB133111EB;
  return x ^ x >> 31;
}

/* Right for a hash with up to 31 leading zeros. The golden vectors cover the others. */
static uint16_t score_of(const struct oracle *oracle, uint64_t hash) {
  unsigned fraction_bits = 16 - oracle->exponent_bits;
  unsigned zeros = 0;
  for (; !(hash >> 63); hash <<= 1)
    zeros++;
  uint64_t score = ((zeros + 1ULL) << fraction_bits) - 1 - (hash << 1 >> (64 - fraction_bits));
  return (uint16_t)(score ? score : 1);
}

static bool read_window(const struct oracle *oracle, const char *letters, uint64_t *word) {
  uint64_t forward = 0, reverse = 0;
  for (unsigned i = 0; i < oracle->k; i++) {
    if (!letters[i] || (oracle->bbtools ? i && letters[i] & 8 : !strchr("ACGTacgt", letters[i])))
      return false;
    uint64_t code = (uint64_t)letters[i] / 2 % 4;
    forward = 4 * forward + code;
    reverse += (code ^ 2) << 2 * i;
  }
  *word = forward > reverse ? forward : reverse;
  return true;
}

void oracle_add_record(const struct oracle *oracle, const char *letters,
                       struct oracle_sketch *sketch) {
  for (uint64_t word; *letters; letters++) {
    if (!read_window(oracle, letters, &word) ||
        (oracle->banned &&
         bsearch(&word, oracle->banned, oracle->banned_count, sizeof word, ascending_words)))
      continue;
    uint64_t bucket = hash_of(oracle, word) % oracle->buckets;
    uint16_t score = score_of(oracle, hash_of(oracle, word));
    if (score > sketch->scores[bucket] ||
        (score == sketch->scores[bucket] && word < sketch->winners[bucket])) {
      sketch->scores[bucket] = score;
      sketch->winners[bucket] = word;
    }
  }
}

spate_pair oracle_pair(const uint16_t *query, const uint16_t *reference, unsigned buckets,
                       unsigned k) {
  spate_pair pair = {0};
  for (unsigned i = 0; i < buckets; i++) {
    if (query[i] != reference[i])
      ++*(query[i] < reference[i] ? &pair.lower : &pair.higher);
    else
      ++*(query[i] ? &pair.equal : &pair.both_empty);
  }
  pair.wkid = pair.equal / fmax(6, pair.equal + fmin(pair.lower, pair.higher));
  pair.ani = 100 * pow(pair.wkid, 1.0 / k);
  return pair;
}

void correct_pair(spate_pair *pair, double completeness, unsigned k) {
  double smaller = pair->equal + fmin(pair->lower, pair->higher);
  if (completeness >= 0.2)
    pair->wkid = fmin(1, pair->equal / fmax(6, smaller * completeness));
  pair->ani = 100 * pow(pair->wkid, 1.0 / k);
}

bool pair_passes(const spate_pair *pair, int32_t matches, double ani, double size_ratio) {
  return (int32_t)pair->equal >= matches && pair->ani >= ani &&
         pair->equal + fmin(pair->lower, pair->higher) >=
             size_ratio * (pair->equal + fmax(pair->lower, pair->higher));
}

const uint16_t *own_scores(const spate_sketches *sketches, uint64_t index) {
  const struct sketch_run *run = sketches->table.runs;
  while (index >= run->first + run->count)
    run++;
  if (run->owner != sketches->context->team.rank)
    return NULL;
  return run->scores + (index - run->first) * sketches->info.buckets;
}
