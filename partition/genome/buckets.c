#include "partition/genome/buckets.h"

static uint32_t first_bucket_of(const struct team *team, const struct sketch_scheme *scheme,
                                int rank) {
  return (uint32_t)share_start(scheme->buckets, (uint64_t)rank, (uint64_t)team->size);
}

static uint32_t bucket_of_word(const struct sketch_scheme *scheme, uint64_t word) {
  return hash_bucket(scheme, word_hash(scheme, word));
}

spate_status words_to_owners(struct team *team, const struct sketch_scheme *scheme,
                             const uint64_t *words, uint64_t count, uint64_t *places,
                             struct pool *pool, struct owned_words *owned) {
  SCOPED_POOL(scratch);
  uint64_t *starts, *grouped;
  TRY(HOST_ARRAY(&scratch, starts, scheme->buckets + 1ULL));
  TRY(HOST_ARRAY(&scratch, grouped, count));
  TRY(HOST_ARRAY(pool, owned->counts, (uint64_t)team->size));
  for (uint64_t i = 0; i < count; i++)
    starts[bucket_of_word(scheme, words[i]) + 1]++;
  for (uint32_t bucket = 0; bucket < scheme->buckets; bucket++)
    starts[bucket + 1] += starts[bucket];
  for (int rank = 0; rank < team->size; rank++)
    owned->counts[rank] = starts[first_bucket_of(team, scheme, rank + 1)] -
                          starts[first_bucket_of(team, scheme, rank)];
  for (uint64_t i = 0; i < count; i++) {
    uint64_t place = starts[bucket_of_word(scheme, words[i])]++;
    grouped[place] = words[i];
    if (places)
      places[i] = place;
  }
  return team_route(team, grouped, sizeof *grouped, owned->counts, pool, (void **)&owned->words,
                    &owned->count);
}

static uint64_t presence_words(const struct blacklist *list) {
  return bitset_words(1ULL << list->presence_bits);
}

static spate_status build_filters(struct team *team, const struct sketch_scheme *scheme,
                                  const uint64_t *keys, uint64_t count, struct pool *pool,
                                  struct blacklist *list) {
  uint64_t *fingerprints;
  uint32_t *presence;
  list->presence_bits = bit_width(32 * count - 1); /* 32 to 64 bits a key */
  TRY(HOST_ARRAY(pool, fingerprints, scheme->buckets));
  TRY(HOST_ARRAY(pool, presence, presence_words(list)));
  for (uint64_t i = 0; team->rank == 0 && i < count; i++) {
    uint64_t hash = word_hash(scheme, keys[i]);
    fingerprints[hash_bucket(scheme, hash)] |= fingerprint_of(hash);
    bitset_add(presence, presence_slot(keys[i], list->presence_bits));
  }
  list->fingerprints = fingerprints;
  list->presence = presence;
  TRY(team_broadcast(team, fingerprints, scheme->buckets * sizeof *fingerprints, 0));
  return team_broadcast(team, presence, presence_words(list) * sizeof *presence, 0);
}

spate_status blacklist_shard_build(struct team *team, const struct sketch_scheme *scheme,
                                   const uint64_t *keys, uint64_t count, struct pool *pool,
                                   struct blacklist_shard *shard) {
  *shard = (struct blacklist_shard){0};
  if (!count)
    return SPATE_OK;
  struct blacklist *list = &shard->on_host;
  struct owned_words owned;
  TRY(build_filters(team, scheme, keys, count, pool, list));
  TRY(words_to_owners(team, scheme, keys, team->rank == 0 ? count : 0, NULL, pool, &owned));
  list->first_bucket = first_bucket_of(team, scheme, team->rank);
  list->buckets = first_bucket_of(team, scheme, team->rank + 1) - list->first_bucket;
  uint64_t *offsets;
  TRY(HOST_ARRAY(pool, offsets, list->buckets + 1ULL));
  for (uint64_t i = 0; i < owned.count; i++)
    offsets[bucket_of_word(scheme, owned.words[i]) - list->first_bucket + 1]++;
  for (uint32_t bucket = 0; bucket < list->buckets; bucket++)
    offsets[bucket + 1] += offsets[bucket];
  list->offsets = offsets;
  list->keys = owned.words;
  shard->key_count = owned.count;
  shard->has_peers = team->size > 1;
  return SPATE_OK;
}

/* Replaces the host array at `*pointer` by a copy on the device. */
static spate_status move_to_device(struct device *device, struct pool *pool, void *pointer,
                                   uint64_t bytes) {
  const void *host = *(const void **)pointer;
  TRY(device_allocate(device, pool, pointer, bytes, 1, false, "the blacklist"));
  device_copy(device, *(void **)pointer, host, bytes);
  return SPATE_OK;
}

spate_status blacklist_shard_upload(struct blacklist_shard *shard,
                                    const struct sketch_scheme *scheme, struct device *device,
                                    struct pool *pool) {
  struct blacklist *list = &shard->on_device;
  *list = shard->on_host;
  if (!list->fingerprints || !device->is_gpu)
    return SPATE_OK;
  TRY(move_to_device(device, pool, (void *)&list->fingerprints,
                     scheme->buckets * sizeof(uint64_t)));
  TRY(move_to_device(device, pool, (void *)&list->presence,
                     presence_words(list) * sizeof(uint32_t)));
  TRY(move_to_device(device, pool, (void *)&list->offsets, (list->buckets + 1) * sizeof(uint64_t)));
  TRY(move_to_device(device, pool, (void *)&list->keys, shard->key_count * sizeof(uint64_t)));
  return device_wait(device);
}

spate_status blacklist_shard_ask(struct team *team, const struct sketch_scheme *scheme,
                                 const struct blacklist_shard *shard, const uint64_t *words,
                                 uint64_t count, bool *banned) {
  SCOPED_POOL(scratch);
  struct owned_words asked;
  uint64_t *places;
  TRY(HOST_ARRAY(&scratch, places, count));
  TRY(words_to_owners(team, scheme, words, count, places, &scratch, &asked));

  bool *given;
  TRY(HOST_ARRAY(&scratch, given, asked.count));
  for (uint64_t i = 0; i < asked.count; i++) {
    uint64_t hash = word_hash(scheme, asked.words[i]);
    given[i] = blacklist_judge(&shard->on_host, asked.words[i], hash, hash_bucket(scheme, hash)) ==
               KMER_BANNED;
  }
  bool *answers;
  uint64_t answered;
  TRY(team_route(team, given, sizeof *given, asked.counts, &scratch, (void **)&answers, &answered));
  for (uint64_t i = 0; i < count; i++)
    banned[i] = answers[places[i]];
  return SPATE_OK;
}
