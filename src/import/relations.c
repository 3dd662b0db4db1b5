/* From the relations of an input, any number of them, to at most 32 kinds. */
#include <inttypes.h>

#include "io/table/table.h"
#include "src/import/name_patterns.h"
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

struct kind_map {
  struct name_set kinds;
  uint32_t *masks;    /* per relation of the input */
  uint32_t others;    /* the kinds of "*" */
  uint64_t unmatched; /* lines of the file */
  char first_unmatched[ERROR_MESSAGE_BYTES];
};

static spate_status read_kind_map(struct team *team, const char *path,
                                  const struct name_set *relations, struct pool *pool,
                                  struct kind_map *map) {
  SCOPED_POOL(scratch);
  struct line_reader reader;
  struct text_table *table;
  TRY(line_reader_open(&reader, &scratch, path));
  TRY(table_open(team, &reader, &(struct table_request){{&RELATION_ROLE, &GROUP_ROLE}, 2}, &scratch,
                 &table));
  for (struct text line;;) {
    struct row row;
    enum line_sort sort;
    TRY(line_reader_next(&reader, &line));
    if (!line.start)
      return SPATE_OK;
    TRY(table_split(&table->shape, &reader, line, &row, &sort));
    if (sort == LINE_SKIPPED)
      continue;
    struct text name = field_at(&row, table->shape.columns[0]);
    struct text group = field_at(&row, table->shape.columns[1]);
    uint32_t relation = place_in(relations, name);
    bool may_be_header = map->kinds.names.count == 0 && !text_is(name, "*") &&
                         heading_rank(group, &GROUP_ROLE) != NO_COLUMN;
    if (relation == NO_STRING && (sort == LINE_MARKED || may_be_header))
      continue;
    if (name.length == 0 || group.length == 0)
      return LINE_FAIL(&reader, "expected two fields, a relation and its kind");
    uint32_t kind;
    TRY(intern(&map->kinds, pool, group, &kind));
    if (kind >= MOST_KINDS)
      return LINE_FAIL(&reader, "there are more than %d kinds", MOST_KINDS);
    if (relation != NO_STRING)
      map->masks[relation] |= 1U << kind;
    else if (text_is(name, "*"))
      map->others |= 1U << kind;
    else if (map->unmatched++ == 0)
      text_append(map->first_unmatched, ERROR_MESSAGE_BYTES, "line %" PRIu64 ": '%.*s'",
                  reader.line, QUOTED(name));
  }
}

static spate_status map_by_file(const struct opening *opening, const struct name_set *relations,
                                struct pool *pool, struct kind_map *map) {
  const char *path = opening->options.kind_map;
  uint64_t count = relations->names.count;
  if (opening->team->rank == 0) {
    TRY(read_kind_map(opening->team, path, relations, pool, map));
    if (map->unmatched > 0)
      team_warn(opening->team, "%s, %s is no relation of %s; %" PRIu64 " line%s nothing", path,
                map->first_unmatched, opening->name, map->unmatched,
                map->unmatched == 1 ? " matches" : "s match");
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

/* Each item of --allow becomes a kind, and all past the last kind share that one. */
static spate_status map_by_items(const struct opening *opening, const struct name_set *relations,
                                 struct pool *pool, struct kind_map *map) {
  const struct string_table *names = &relations->names;
  struct name_set items = {0};
  uint32_t *kinds; /* of those that are no exact names */
  struct text rest = whole_text(opening->options.allow);
  TRY(HOST_ARRAY(pool, kinds, rest.length + 1));
  /* A name may itself hold a comma. */
  char between = place_in(relations, rest) == NO_STRING ? ',' : '\0';
  while (rest.start) {
    struct text item = text_trimmed(text_take(&rest, between));
    uint32_t kind = place_in(&map->kinds, item);
    if (kind == NO_STRING) {
      bool is_shared = map->kinds.names.count >= MOST_KINDS - 1;
      TRY(intern(&map->kinds, pool, is_shared ? whole_text("other") : item, &kind));
    }
    uint32_t place = place_in(relations, item);
    if (place != NO_STRING) {
      map->masks[place] |= 1U << kind;
    } else {
      TRY(intern(&items, pool, item, &place));
      kinds[place] = 1U << kind;
    }
  }
  uint32_t unmatched;
  TRY(match_name_patterns(&items.names, kinds, names, map->masks, &unmatched));
  if (unmatched == NO_STRING)
    return SPATE_OK;
  char some[ERROR_MESSAGE_BYTES / 2] = "";
  for (uint64_t i = 0; i < min_u64(names->count, 5); i++)
    text_append(some, sizeof some, "%s'%.*s'", i ? ", " : ", such as ",
                QUOTED(string_table_get(names, i)));
  return FAIL(SPATE_ERROR_INPUT, "%s has no relation that matches '%.*s'; it has %" PRIu64 "%s",
              opening->name, QUOTED(string_table_get(&items.names, unmatched)), names->count, some);
}

/* Where they are few enough, each relation that is kept becomes a kind of its own. */
static spate_status map_one_to_one(const struct opening *opening, const struct name_set *relations,
                                   struct pool *pool, struct kind_map *map) {
  bool keeps_all = !opening->graph->info.relations_picked;
  uint64_t kept = 0;
  for (uint64_t i = 0; i < relations->names.count; i++) {
    map->masks[i] |= keeps_all ? DEFAULT_KIND : 0;
    kept += map->masks[i] != 0;
  }
  if (kept > MOST_KINDS && keeps_all)
    team_warn(opening->team,
              "%s has %" PRIu64 " relations, more than the %d kinds that a graph can have, so all "
              "edges are kept without kinds; --allow picks relations by name or pattern, and "
              "--kind-map groups them",
              opening->name, kept, MOST_KINDS);
  if (kept > MOST_KINDS)
    return SPATE_OK;
  map->kinds = (struct name_set){0};
  for (uint64_t i = 0; i < relations->names.count; i++) {
    uint32_t kind;
    if (map->masks[i] == 0)
      continue;
    TRY(intern(&map->kinds, pool, string_table_get(&relations->names, i), &kind));
    map->masks[i] = 1U << kind;
  }
  return SPATE_OK;
}

static spate_status map_relations(const struct opening *opening, const struct name_set *relations,
                                  struct pool *pool, struct kind_map *map) {
  const spate_import_options *options = &opening->options;
  spate_graph_info *info = &opening->graph->info;
  info->relations = relations->names.count;
  if (options->kind_map)
    return map_by_file(opening, relations, pool, map);
  info->relations_picked =
      options->allow && (!opening->is_for_query || info->relations > MOST_KINDS);
  if (info->relations_picked)
    TRY(map_by_items(opening, relations, pool, map));
  return map_one_to_one(opening, relations, pool, map);
}

spate_status assign_kinds(const struct opening *opening, struct edge_list *list) {
  SCOPED_POOL(scratch);
  struct name_set relations = {0};
  struct kind_map map = {0};
  /* In order of first appearance, as the ranks' shares of the input follow each other. */
  TRY(string_table_unite(&list->relations, opening->team, &scratch, &relations.names,
                         &relations.index));
  TRY(check_relation_count(opening->name, relations.names.count));
  TRY(HOST_ARRAY(&scratch, map.masks, relations.names.count));
  TRY(map_relations(opening, &relations, &scratch, &map));
  for (uint64_t kind = 0; kind < map.kinds.names.count; kind++)
    TRY(graph_add_kind(opening->graph, string_table_get(&map.kinds.names, kind)));
  if (map.kinds.names.count == 0) {
    pool_free(list->pool, list->relations_of);
    list->relations_of = NULL;
    return SPATE_OK;
  }
  uint32_t *own_masks;
  TRY(HOST_ARRAY(&scratch, own_masks, list->relations.count));
  for (uint64_t i = 0; i < list->relations.count; i++)
    own_masks[i] = map.masks[place_in(&relations, string_table_get(&list->relations, i))];
#pragma omp parallel for if (list->edges.count > 1 << 14)
  for (uint64_t i = 0; i < list->edges.count; i++)
    list->relations_of[i] = own_masks[list->relations_of[i]];
  return SPATE_OK;
}
