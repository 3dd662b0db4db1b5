#include "src/ids/name_directory.h"

#include <inttypes.h>
#include <xxhash.h>

#include "src/ids/lookup.h"

struct numbering_names {
  struct name_directory *directory;
  uint32_t *vertices;
};

/* A new name's vertex is NO_VERTEX until its asker has chosen one. */
static spate_status enter(struct name_directory *directory, struct text name, uint32_t *place) {
  uint64_t known = directory->names.count;
  if (known == directory->capacity) {
    TRY(HOST_RESIZE(directory->pool, directory->vertices, 2 * known + 64));
    directory->capacity = 2 * known + 64;
  }
  directory->vertices[known] = NO_VERTEX;
  return string_index_intern(&directory->index, &directory->names, directory->pool, name, place);
}

static spate_status number_round(struct lookup *lookup, void *user) {
  const struct numbering_names *job = user;
  struct name_directory *directory = job->directory;
  struct string_table heard;
  uint32_t *places;
  uint32_t *replies;
  TRY(lookup_ask_texts(lookup, &heard));
  TRY(HOST_ARRAY(lookup->pool, places, heard.count));
  TRY(HOST_ARRAY(lookup->pool, replies, heard.count));
  for (uint64_t i = 0; i < heard.count; i++) {
    TRY(enter(directory, string_table_get(&heard, i), &places[i]));
    replies[i] = directory->vertices[places[i]];
  }
  TRY(lookup_answer(lookup, replies, sizeof *replies, job->vertices));
  for (uint64_t i = lookup->first; i < lookup->end; i++)
    if (job->vertices[i] == NO_VERTEX)
      job->vertices[i] = (uint32_t)directory->count++;
  if (directory->count > MOST_VERTICES)
    return FAIL(SPATE_ERROR_INPUT, "there are more than %" PRIu32 " distinct names", MOST_VERTICES);
  uint32_t *chosen;
  TRY(lookup_ask(lookup, job->vertices, sizeof *chosen, (void *)&chosen));
  for (uint64_t i = 0; i < heard.count; i++)
    directory->vertices[places[i]] = chosen[i];
  return SPATE_OK;
}

spate_status name_directory_number(struct name_directory *directory,
                                   const struct string_table *names, uint32_t *vertices) {
  SCOPED_POOL(scratch);
  uint32_t *owners;
  TRY(HOST_ARRAY(&scratch, owners, names->count));
  for (uint64_t i = 0; i < names->count; i++) {
    struct text name = string_table_get(names, i);
    owners[i] = owner_of_hash(directory->team, XXH3_64bits(name.start, name.length));
  }
  struct lookup lookup = {directory->team, names->count, owners, 2 * sizeof(uint64_t), names};
  TRY(look_up_remotely(&lookup, number_round, &(struct numbering_names){directory, vertices}));
  return team_max(directory->team, &directory->count);
}

static spate_status send_to_slabs(struct name_directory *directory, struct pool *pool,
                                  struct string_table *names, uint32_t **vertices) {
  struct team *team = directory->team;
  uint64_t *counts[2];
  for (int i = 0; i < 2; i++)
    TRY(HOST_ARRAY(pool, counts[i], (uint64_t)team->size));
  for (uint64_t i = 0; i < directory->names.count; i++)
    counts[0][team_owner(team, directory->count, directory->vertices[i])]++;
  memcpy(counts[1], counts[0], (size_t)team->size * sizeof *counts[0]);
  string_index_free(&directory->index, directory->pool);
  TRY(string_table_route(&directory->names, team, counts[0], pool, names));
  string_table_free(&directory->names, directory->pool);
  uint64_t count;
  TRY(team_route(team, directory->vertices, sizeof **vertices, counts[1], pool, (void **)vertices,
                 &count));
  pool_free(directory->pool, directory->vertices);
  return SPATE_OK;
}

spate_status name_directory_finish(struct name_directory *directory, spate_graph *graph) {
  SCOPED_POOL(scratch);
  struct string_table arrived;
  uint32_t *vertices;
  TRY(send_to_slabs(directory, &scratch, &arrived, &vertices));
  uint64_t first = team_share(directory->team, directory->count).first;
  struct string_table slab = {arrived.count};
  TRY(HOST_ARRAY(&graph->pool, slab.offsets, slab.count + 1));
  for (uint64_t i = 0; i < slab.count; i++)
    slab.offsets[vertices[i] - first + 1] = string_table_get(&arrived, i).length;
  TRY(string_table_lay_out(&slab, &graph->pool));
  for (uint64_t i = 0; i < slab.count; i++)
    string_table_fill(&slab, vertices[i] - first, string_table_get(&arrived, i));
  return vertex_ids_adopt_names(&graph->ids, directory->team, &graph->pool, &slab,
                                directory->count);
}
