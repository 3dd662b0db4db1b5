/* Ranks compare an option struct whole, so a new field is compared as soon as it exists. Only the
 * fields whose bytes may rightly differ are named, each with what is compared in its place:
 *
 *   EXPECT_SAME_OPTIONS(team, "import options", options, BY_TEXT(options.format),
 *                       BY_PRESENCE(options.vertices));
 *
 * A pointer that is not named is compared as an address, which fails as soon as it is used. */
#pragma once

#include "base/team.h"

struct stand_in {
  const void *field;
  size_t bytes;
  uint64_t hash;
};

#define BY_HASH(field, hash) ((struct stand_in){&(field), sizeof(__typeof__(field)), hash})
#define BY_TEXT(field) BY_HASH(field, hash_of_text(field))
/* For a path, as hosts may mount one file at different places; and for a handle. */
#define BY_PRESENCE(field) BY_HASH(field, (field) != NULL)
/* For what is a rank's own, or is compared later. */
#define NOT_COMPARED(field) BY_HASH(field, 0)

/* Local. As team_expect_same, for a struct from options_adopt and any of the above. */
#define EXPECT_SAME_OPTIONS(team, what, ...)                                                       \
  EXPECT_SAME_WITH(team, what, __VA_ARGS__, (struct stand_in){0})

#define EXPECT_SAME_WITH(team, what, options, ...)                                                 \
  do {                                                                                             \
    __typeof__((void)0, options) copy_; /* the comma drops a const */                              \
    memcpy(&copy_, &(options), sizeof copy_);                                                      \
    CLEAR_PADDING(&copy_);                                                                         \
    team_expect_same(                                                                              \
        team, what,                                                                                \
        hash_of_struct(&(options), &copy_, sizeof copy_, (const struct stand_in[]){__VA_ARGS__})); \
  } while (0)

/* Without the built-in, this relies on the zeros that an _INIT macro leaves between fields. */
#define CLEAR_PADDING(pointer) (void)0
#ifdef __has_builtin
#if __has_builtin(__builtin_clear_padding)
#undef CLEAR_PADDING
#define CLEAR_PADDING(pointer) __builtin_clear_padding(pointer)
#endif
#endif

/* The size is left out, as it is 0 for options that were given as NULL. */
static inline uint64_t hash_of_struct(const void *options, void *copy, size_t bytes,
                                      const struct stand_in *stand_in) {
  uint64_t seed = 0;
  for (; stand_in->field; stand_in++) {
    memset((char *)copy + ((const char *)stand_in->field - (const char *)options), 0,
           stand_in->bytes);
    seed = HASH_OF(seed, stand_in->hash);
  }
  return XXH3_64bits_withSeed((char *)copy + sizeof(size_t), bytes - sizeof(size_t), seed);
}
