#include "src/ids/name_directory.h"

#include <inttypes.h>
#include <xxhash.h>

#include "src/ids/lookup.h"

/* The ranks that keep the names are asked four things in turn. The last three are about new names
 * only:
 *   1. Where do you keep this name, and has it a vertex?
 *   2. Am I the lowest rank that has it?
 *   3. If so, this is its vertex.
 *   4. If not, which is? */
struct numbering_names {
  struct name_directory *directory;
  uint64_t known;  /* later places hold the lowest asker in place of a vertex, until 3 */
  uint64_t *notes; /* for each name, its place at its keeper above its vertex */
  uint32_t *answers;
};

static uint64_t note_of(uint32_t place, uint32_t vertex) {
  return (uint64_t)place << 32 | vertex;
}

static spate_status enter_names(struct name_directory *directory, const struct string_table *heard,
                                struct pool *pool, uint32_t *places) {
  struct text *texts;
  TRY(HOST_ARRAY(pool, texts, heard->count));
  string_table_list(heard, texts);
  uint64_t before = directory->names.count;
  TRY(string_index_intern_all(&directory->index, &directory->names, directory->pool, texts,
                              heard->count, places));
  if (directory->names.count > directory->capacity) {
    TRY(HOST_RESIZE(directory->pool, directory->vertices, before + directory->names.count));
    directory->capacity = before + directory->names.count;
  }
  for (uint64_t place = before; place < directory->names.count; place++)
    directory->vertices[place] = NO_VERTEX;
  return SPATE_OK;
}

static spate_status ask_for_places(struct lookup *lookup, void *user) {
  const struct numbering_names *job = user;
  struct string_table heard;
  uint32_t *places;
  uint64_t *replies;
  TRY(lookup_ask_texts(lookup, &heard));
  TRY(HOST_ARRAY(lookup->pool, places, heard.count));
  TRY(HOST_ARRAY(lookup->pool, replies, heard.count));
  TRY(enter_names(job->directory, &heard, lookup->pool, places));
  uint32_t *vertices = job->directory->vertices;
  uint64_t i = 0;
  for (uint32_t asker = 0; i < heard.count; asker++)
    for (uint64_t end = i + lookup->routed[asker]; i < end; i++) {
      bool is_new = places[i] >= job->known;
      if (is_new)
        vertices[places[i]] = min_u32(vertices[places[i]], asker);
      replies[i] = note_of(places[i], is_new ? NO_VERTEX : vertices[places[i]]);
    }
  return lookup_answer(lookup, replies, sizeof *replies, job->notes);
}

static spate_status ask_what_is_held(struct lookup *lookup, void *user) {
  const struct numbering_names *job = user;
  uint64_t *heard;
  uint32_t *replies;
  TRY(lookup_ask(lookup, job->notes, sizeof *heard, (void *)&heard));
  TRY(HOST_ARRAY(lookup->pool, replies, lookup->heard));
  for (uint64_t i = 0; i < lookup->heard; i++)
    replies[i] = job->directory->vertices[heard[i] >> 32];
  return lookup_answer(lookup, replies, sizeof *replies, job->answers);
}

static spate_status tell_vertices(struct lookup *lookup, void *user) {
  const struct numbering_names *job = user;
  uint64_t *heard;
  TRY(lookup_ask(lookup, job->notes, sizeof *heard, (void *)&heard));
  for (uint64_t i = 0; i < lookup->heard; i++)
    if ((uint32_t)heard[i] != NO_VERTEX)
      job->directory->vertices[heard[i] >> 32] = (uint32_t)heard[i];
  return SPATE_OK;
}

/* Drops the names that have their vertex from the questions to come. */
static void drop_settled(const uint64_t *notes, uint64_t count, uint32_t *owners) {
  for (uint64_t i = 0; i < count; i++)
    owners[i] = (uint32_t)notes[i] == NO_VERTEX ? owners[i] : NO_OWNER;
}

spate_status name_directory_number(struct name_directory *directory,
                                   const struct string_table *names, uint32_t *vertices) {
  SCOPED_POOL(scratch);
  struct team *team = directory->team;
  uint64_t count = names->count;
  struct numbering_names job = {directory, directory->names.count, .answers = vertices};
  uint32_t *owners;
  TRY(HOST_ARRAY(&scratch, owners, count));
  TRY(HOST_ARRAY(&scratch, job.notes, count));
#pragma omp parallel for if (count > TEXTS_PER_THREAD)
  for (uint64_t i = 0; i < count; i++) {
    struct text name = string_table_get(names, i);
    owners[i] = owner_of_hash(team, XXH3_64bits(name.start, name.length));
  }
  struct lookup lookup = {team, count, owners, 2 * sizeof(uint64_t), names};
  TRY(look_up_remotely(&lookup, ask_for_places, &job));
  lookup.texts = NULL;
  drop_settled(job.notes, count, owners);
  TRY(look_up_remotely(&lookup, ask_what_is_held, &job));
  uint64_t firsts = 0;
  for (uint64_t i = 0; i < count; i++)
    firsts += owners[i] != NO_OWNER && vertices[i] == (uint32_t)team->rank;
  uint64_t next;
  TRY(team_prefix(team, firsts, &next, &firsts));
  next += directory->count;
  directory->count += firsts;
  if (directory->count > MOST_VERTICES)
    return FAIL(SPATE_ERROR_INPUT, "there are more than %" PRIu32 " distinct names", MOST_VERTICES);
  for (uint64_t i = 0; i < count; i++) {
    if (owners[i] != NO_OWNER && vertices[i] == (uint32_t)team->rank)
      job.notes[i] = note_of((uint32_t)(job.notes[i] >> 32), (uint32_t)next++);
    vertices[i] = (uint32_t)job.notes[i];
  }
  TRY(look_up_remotely(&lookup, tell_vertices, &job));
  drop_settled(job.notes, count, owners);
  return look_up_remotely(&lookup, ask_what_is_held, &job);
}

struct moving_names {
  const struct name_directory *directory;
  struct string_table slab;
  uint64_t first;
};

/* The names go twice: for their lengths, and once the slab is laid out for their bytes. */
static spate_status move_names(struct lookup *lookup, void *user) {
  const struct moving_names *job = user;
  uint32_t *vertices;
  struct string_table heard;
  TRY(lookup_ask(lookup, job->directory->vertices, sizeof *vertices, (void *)&vertices));
  TRY(lookup_ask_texts(lookup, &heard));
  for (uint64_t i = 0; i < heard.count; i++)
    if (job->slab.bytes)
      string_table_fill(&job->slab, vertices[i] - job->first, string_table_get(&heard, i));
    else
      job->slab.offsets[vertices[i] - job->first + 1] = string_table_get(&heard, i).length;
  return SPATE_OK;
}

spate_status name_directory_finish(struct name_directory *directory, spate_graph *graph) {
  SCOPED_POOL(scratch);
  struct team *team = directory->team;
  struct share own = team_share(team, directory->count);
  struct moving_names job = {directory, {own.count}, own.first};
  uint32_t *owners;
  string_index_free(&directory->index, directory->pool);
  TRY(HOST_ARRAY(&scratch, owners, directory->names.count));
  TRY(HOST_ARRAY(&graph->pool, job.slab.offsets, own.count + 1));
  for (uint64_t i = 0; i < directory->names.count; i++)
    owners[i] = (uint32_t)team_owner(team, directory->count, directory->vertices[i]);
  struct lookup lookup = {team, directory->names.count, owners, 2 * sizeof(uint64_t),
                          &directory->names};
  TRY(look_up_remotely(&lookup, move_names, &job));
  TRY(string_table_lay_out(&job.slab, &graph->pool));
  TRY(look_up_remotely(&lookup, move_names, &job));
  string_table_free(&directory->names, directory->pool);
  pool_free(directory->pool, directory->vertices);
  return vertex_ids_adopt_names(&graph->ids, team, &graph->pool, &job.slab, directory->count);
}
