/* From the relations of an input, any number of them, to at most 32 kinds. */
#include <inttypes.h>

#include "io/text/sample.h"
#include "src/import/open.h"

struct name_set {
  struct string_table names;
  struct string_index index;
};

static spate_status intern(struct name_set *set, struct pool *pool, struct text name,
                           uint32_t *place) {
  return string_index_intern(&set->index, &set->names, pool, name, place);
}

static uint32_t place_in(const struct name_set *set, struct text name) {
  return string_index_find(&set->index, &set->names, name);
}

/* In order of first appearance, as the ranks' shares of the input follow each other. */
static spate_status unite_relations(struct team *team, const struct string_table *mine,
                                    struct pool *pool, struct name_set *all) {
  for (int root = 0; root < team->size; root++) {
    SCOPED_POOL(scratch);
    struct string_table theirs = root == team->rank ? *mine : (struct string_table){0};
    TRY(string_table_broadcast(&theirs, &scratch, team, root));
    uint32_t place;
    for (uint64_t i = 0; i < theirs.count; i++)
      TRY(intern(all, pool, string_table_get(&theirs, i), &place));
  }
  return SPATE_OK;
}

struct kind_map {
  struct name_set kinds;
  uint32_t *masks; /* per relation of the input */
  uint32_t others; /* the kinds of "*" */
};

static spate_status read_kind_map(const char *path, const struct name_set *relations,
                                  struct pool *pool, struct kind_map *map) {
  SCOPED_POOL(scratch);
  struct line_reader reader;
  struct sample sample;
  TRY(line_reader_open(&reader, &scratch, path));
  TRY(sample_take(&reader, &scratch, &sample));
  for (bool is_first = true;; is_first = false) {
    struct text line;
    struct row row;
    TRY(next_data_line(&reader, &line));
    if (!line.start)
      return SPATE_OK;
    split_row(line, sample.separator, true, &row);
    if (row.filled != 2 || row.has_open_quote)
      return LINE_FAIL(&reader, "expected two fields, a relation and its kind");
    uint32_t relation = place_in(relations, row.fields[0]);
    if (is_first && relation == NO_STRING && heading_is(row.fields[1], "kind|group|class|type"))
      continue;
    uint32_t kind;
    TRY(intern(&map->kinds, pool, row.fields[1], &kind));
    if (kind >= MOST_KINDS)
      return LINE_FAIL(&reader, "there are more than %d kinds", MOST_KINDS);
    if (relation != NO_STRING)
      map->masks[relation] |= 1U << kind;
    else if (text_is(row.fields[0], "*"))
      map->others |= 1U << kind;
  }
}

static spate_status map_by_file(const struct opening *opening, const struct name_set *relations,
                                struct pool *pool, struct kind_map *map) {
  const char *path = opening->options.kind_map;
  uint64_t count = relations->names.count;
  if (opening->team->rank == 0) {
    TRY(read_kind_map(path, relations, pool, map));
    for (uint64_t i = 0; i < count; i++) {
      map->masks[i] = map->masks[i] ? map->masks[i] : map->others;
      if (!map->masks[i])
        return FAIL(SPATE_ERROR_INPUT,
                    "%s gives no kind for the relation '%.*s' of %s; a line '* KIND' covers all "
                    "that it does not list",
                    path, QUOTED(string_table_get(&relations->names, i)), opening->name);
    }
  }
  TRY(team_broadcast(opening->team, map->masks, count * sizeof *map->masks, 0));
  return string_table_broadcast(&map->kinds.names, pool, opening->team, 0);
}

static spate_status map_one_to_one(const struct opening *opening, const struct name_set *relations,
                                   struct kind_map *map) {
  uint64_t count = relations->names.count;
  if (count > MOST_KINDS)
    return FAIL(SPATE_ERROR_INPUT,
                "%s has %" PRIu64 " relations, more than the %d kinds that a graph can have. Group "
                "them with --kind-map FILE, whose lines are RELATION KIND, such as '%.*s first' "
                "and, for all others, '* other'; or leave them out with %s SRC,DST",
                opening->name, count, MOST_KINDS, QUOTED(string_table_get(&relations->names, 0)),
                opening->graph->file.team ? "--datasets" : "--columns");
  for (uint64_t i = 0; i < count; i++)
    map->masks[i] = 1U << i;
  map->kinds = *relations;
  return SPATE_OK;
}

spate_status assign_kinds(const struct opening *opening, struct edge_list *list) {
  SCOPED_POOL(scratch);
  struct name_set relations = {0};
  struct kind_map map = {0};
  TRY(unite_relations(opening->team, &list->relations, &scratch, &relations));
  TRY(HOST_ARRAY(&scratch, map.masks, relations.names.count));
  TRY(opening->options.kind_map ? map_by_file(opening, &relations, &scratch, &map)
                                : map_one_to_one(opening, &relations, &map));
  for (uint64_t kind = 0; kind < map.kinds.names.count; kind++)
    TRY(graph_add_kind(opening->graph, string_table_get(&map.kinds.names, kind)));

  uint32_t *own_masks;
  TRY(HOST_ARRAY(&scratch, own_masks, list->relations.count));
  for (uint64_t i = 0; i < list->relations.count; i++)
    own_masks[i] = map.masks[place_in(&relations, string_table_get(&list->relations, i))];
  for (uint64_t i = 0; i < list->edges.count; i++)
    list->relations_of[i] = own_masks[list->relations_of[i]];
  return SPATE_OK;
}
