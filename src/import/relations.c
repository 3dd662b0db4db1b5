/* From the relations of an input to kinds: each to one of its own, unless --kind-map groups them.
 */
#include <inttypes.h>

#include "base/bitset.h"
#include "io/table/table.h"
#include "src/import/open.h"

/* The kinds that a file gives to one relation, or to "*". */
struct given_kinds {
  uint32_t mask;   /* of those that a mask can hold */
  uint32_t latest; /* from 1 */
};

struct kind_map {
  struct name_set kinds;
  uint32_t *words;           /* per relation of the input */
  struct given_kinds *given; /* likewise, and last for "*" */
  uint64_t second_line;      /* the first that gives a relation a second kind */
  uint64_t unmatched;        /* lines of the file */
  char first_unmatched[ERROR_MESSAGE_BYTES];
};

static void give_kind(struct kind_map *map, uint64_t relation, uint32_t kind, uint64_t line) {
  struct given_kinds *given = &map->given[relation];
  if (given->latest && given->latest != kind + 1 && !map->second_line)
    map->second_line = line;
  given->latest = kind + 1;
  given->mask |= kind < MASK_KINDS ? 1U << kind : 0;
}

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
    TRY(string_index_intern(&map->kinds.index, &map->kinds.names, pool, group, &kind));
    if (kind >= MOST_KINDS)
      return LINE_FAIL(&reader, "there are more than %d kinds", MOST_KINDS);
    if (relation != NO_STRING || text_is(name, "*"))
      give_kind(map, min_u64(relation, relations->names.count), kind, reader.line);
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
    TRY(HOST_ARRAY(pool, map->given, count + 1));
    TRY(read_kind_map(opening->team, path, relations, pool, map));
    bool numbers_kinds = map->kinds.names.count > MASK_KINDS;
    if (numbers_kinds && map->second_line)
      return FAIL(SPATE_ERROR_INPUT,
                  "%s, line %" PRIu64 ": with more than %d kinds, a relation can have only one",
                  path, map->second_line, MASK_KINDS);
    if (map->unmatched > 0)
      team_warn(opening->team, "%s, %s is no relation of %s; %" PRIu64 " line%s nothing", path,
                map->first_unmatched, opening->name, map->unmatched,
                map->unmatched == 1 ? " matches" : "s match");
    for (uint64_t i = 0; i < count; i++) {
      struct given_kinds given = map->given[map->given[i].latest ? i : count];
      map->words[i] = numbers_kinds ? given.latest - 1 : given.mask;
      if (!given.latest)
        return FAIL(SPATE_ERROR_INPUT,
                    "%s gives no kind for the relation '%.*s' of %s; a line '* KIND' covers all "
                    "that it does not list",
                    path, QUOTED(string_table_get(&relations->names, i)), opening->name);
    }
  }
  TRY(team_broadcast(opening->team, map->words, count * sizeof *map->words, 0));
  return string_table_broadcast(&map->kinds.names, pool, opening->team, 0);
}

static spate_status pick_relations(const struct opening *opening, const struct name_set *relations,
                                   struct pool *pool, uint32_t **picked) {
  struct string_table unmatched = {0};
  TRY(HOST_ARRAY(pool, *picked, bitset_words(relations->names.count)));
  TRY(pick_names(relations, opening->options.allow, *picked, pool, &unmatched));
  if (unmatched.count == 0)
    return SPATE_OK;
  struct text item = string_table_get(&unmatched, 0);
  char near[ERROR_MESSAGE_BYTES / 2] = "";
  append_near_names(near, sizeof near, &relations->names, item);
  return FAIL(SPATE_ERROR_INPUT, "%s has no relation that matches '%.*s'; it has %" PRIu64 "%s%s",
              opening->name, QUOTED(item), relations->names.count, *near ? ", such as " : "", near);
}

static spate_status map_one_to_one(const struct opening *opening, const struct name_set *relations,
                                   struct pool *pool, struct kind_map *map) {
  struct string_table *kinds = &map->kinds.names;
  uint64_t count = relations->names.count;
  uint32_t *picked = NULL;
  opening->graph->info.relations_picked = opening->options.allow && !opening->is_for_query;
  if (opening->graph->info.relations_picked)
    TRY(pick_relations(opening, relations, pool, &picked));
  for (uint64_t i = 0; i < count; i++) {
    map->words[i] = !picked || bitset_has(picked, i) ? (uint32_t)kinds->count : LEFT_OUT;
    if (map->words[i] != LEFT_OUT)
      TRY(string_table_add(kinds, pool, string_table_get(&relations->names, i)));
  }
  for (uint64_t i = 0; i < count; i++)
    if (map->words[i] != LEFT_OUT)
      map->words[i] = word_of_kind(map->words[i], kinds->count);
  return SPATE_OK;
}

spate_status assign_kinds(const struct opening *opening, struct edge_list *list) {
  SCOPED_POOL(scratch);
  struct name_set relations = {0};
  struct kind_map map = {0};
  /* In order of first appearance, as the ranks' shares of the input follow each other. */
  TRY(string_table_unite(&list->relations, opening->team, &scratch, &relations.names,
                         &relations.index));
  TRY(check_relation_count(opening->name, relations.names.count));
  TRY(HOST_ARRAY(&scratch, map.words, relations.names.count));
  opening->graph->info.relations = relations.names.count;
  TRY((opening->options.kind_map ? map_by_file : map_one_to_one)(opening, &relations, &scratch,
                                                                 &map));
  for (uint64_t kind = 0; kind < map.kinds.names.count; kind++)
    TRY(graph_add_kind(opening->graph, string_table_get(&map.kinds.names, kind)));
  if (map.kinds.names.count == 0) {
    pool_free(list->pool, list->relations_of);
    list->relations_of = NULL;
    return SPATE_OK;
  }
  uint32_t *own_words;
  TRY(HOST_ARRAY(&scratch, own_words, list->relations.count));
  for (uint64_t i = 0; i < list->relations.count; i++)
    own_words[i] = map.words[place_in(&relations, string_table_get(&list->relations, i))];
#pragma omp parallel for if (list->edges.count > 1 << 14)
  for (uint64_t i = 0; i < list->edges.count; i++)
    list->relations_of[i] = own_words[list->relations_of[i]];
  return SPATE_OK;
}
