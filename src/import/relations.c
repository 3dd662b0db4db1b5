/* From the relations of an input, any number of them, to at most 32 kinds. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "io/text/sample.h"
#include "src/graph/kinds.h"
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
    else if (map->unmatched++ == 0)
      text_append(map->first_unmatched, ERROR_MESSAGE_BYTES, "line %" PRIu64 ": '%.*s'",
                  reader.line, QUOTED(row.fields[0]));
  }
}

static spate_status map_by_file(const struct opening *opening, const struct name_set *relations,
                                struct pool *pool, struct kind_map *map) {
  const char *path = opening->options.kind_map;
  uint64_t count = relations->names.count;
  if (opening->team->rank == 0) {
    TRY(read_kind_map(path, relations, pool, map));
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

/* The relations in order of their names, read from one end and in any letter case. Those that
 * start or end as an item does then stand together. */
struct name_order {
  const struct string_table *names;
  bool from_end;
  uint32_t *places;
};

/* Compares no more than `most` letters. */
static int compare_ends(struct text a, struct text b, bool from_end, size_t most) {
  for (size_t i = 0; i < most; i++) {
    if (i == a.length || i == b.length)
      return (i < a.length) - (i < b.length);
    int difference = tolower((unsigned char)a.start[from_end ? a.length - 1 - i : i]) -
                     tolower((unsigned char)b.start[from_end ? b.length - 1 - i : i]);
    if (difference)
      return difference;
  }
  return 0;
}

static int compare_places(const void *a, const void *b, void *user) {
  const struct name_order *order = user;
  return compare_ends(string_table_get(order->names, *(const uint32_t *)a),
                      string_table_get(order->names, *(const uint32_t *)b), order->from_end,
                      SIZE_MAX);
}

static spate_status sort_names(struct name_order *order, struct pool *pool) {
  TRY(HOST_ARRAY(pool, order->places, order->names->count));
  for (uint32_t i = 0; i < order->names->count; i++)
    order->places[i] = i;
  qsort_r(order->places, order->names->count, sizeof *order->places, compare_places, order);
  return interrupt_poll();
}

struct candidates {
  const uint32_t *places; /* NULL for all relations */
  uint64_t count;
};

/* Those that have the item's letters, from this end up to the first sign of a pattern. */
static struct candidates sharing_an_end(const struct name_order *order, struct text item) {
  size_t plain = 0;
  while (plain < item.length &&
         !strchr("*?[]\\", item.start[order->from_end ? item.length - 1 - plain : plain]))
    plain++;
  uint64_t bounds[2] = {0};
  for (int side = 0; side < 2; side++)
    for (uint64_t high = order->names->count; bounds[side] < high;) {
      uint64_t middle = (bounds[side] + high) / 2;
      struct text name = string_table_get(order->names, order->places[middle]);
      if (compare_ends(name, item, order->from_end, plain) < side)
        bounds[side] = middle + 1;
      else
        high = middle;
    }
  return (struct candidates){order->places + bounds[0], bounds[1] - bounds[0]};
}

struct picker {
  const struct name_set *relations;
  struct pool *pool;
  struct name_set searched; /* the items that were no exact names */
  struct name_order orders[2];
};

/* Sorting costs as much as a few looks at all relations, so it waits for those. */
static spate_status find_candidates(struct picker *picker, struct text item,
                                    struct candidates *fewest) {
  enum { MOST_FULL_LOOKS = 4 };
  uint32_t place;
  *fewest = (struct candidates){NULL, picker->relations->names.count};
  TRY(intern(&picker->searched, picker->pool, item, &place));
  for (int end = 0; end < 2 && place >= MOST_FULL_LOOKS; end++) {
    struct name_order *order = &picker->orders[end];
    if (!order->places)
      TRY(sort_names(order, picker->pool));
    struct candidates some = sharing_an_end(order, item);
    if (some.count < fewest->count)
      *fewest = some;
  }
  return interrupt_poll();
}

/* Gives the kind to the relations that the item stands for, and says whether it has any. */
static spate_status pick(struct picker *picker, struct text item, uint32_t kind, uint32_t *masks,
                         bool *has_any) {
  uint32_t exact = place_in(picker->relations, item);
  *has_any = true;
  if (exact != NO_STRING)
    masks[exact] |= 1U << kind;
  if (exact != NO_STRING || place_in(&picker->searched, item) != NO_STRING)
    return SPATE_OK;
  struct candidates some;
  TRY(find_candidates(picker, item, &some));
  uint64_t counts[NAME_MATCH_COUNT] = {0};
  for (int pass = 0; pass < 2; pass++)
    for (uint64_t i = 0; i < some.count; i++) {
      uint64_t place = some.places ? some.places[i] : i;
      enum name_match match =
          match_kind_name(item, string_table_get(&picker->relations->names, place));
      if (pass == 0)
        counts[match]++;
      else if (match == deciding_match(counts))
        masks[place] |= 1U << kind;
    }
  *has_any = counts[deciding_match(counts)] > 0;
  return SPATE_OK;
}

/* Each item of --allow becomes a kind, and all past the last kind share that one. */
static spate_status map_by_items(const struct opening *opening, const struct name_set *relations,
                                 struct pool *pool, struct kind_map *map) {
  const struct string_table *names = &relations->names;
  struct picker picker = {relations, pool, .orders = {{names, false}, {names, true}}};
  struct text rest = whole_text(opening->options.allow);
  /* A name may itself hold a comma. */
  char between = place_in(relations, rest) == NO_STRING ? ',' : '\0';
  while (rest.start) {
    struct text item = text_trimmed(text_take(&rest, between));
    uint32_t kind = place_in(&map->kinds, item);
    if (kind == NO_STRING) {
      bool is_shared = map->kinds.names.count >= MOST_KINDS - 1;
      TRY(intern(&map->kinds, pool, is_shared ? whole_text("other") : item, &kind));
    }
    bool has_any;
    TRY(pick(&picker, item, kind, map->masks, &has_any));
    if (has_any)
      continue;
    char some[ERROR_MESSAGE_BYTES / 2] = "";
    for (uint64_t i = 0; i < min_u64(names->count, 5); i++)
      text_append(some, sizeof some, "%s'%.*s'", i ? ", " : ", such as ",
                  QUOTED(string_table_get(names, i)));
    return FAIL(SPATE_ERROR_INPUT, "%s has no relation that matches '%.*s'; it has %" PRIu64 "%s",
                opening->name, QUOTED(item), names->count, some);
  }
  return SPATE_OK;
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
      options->allow && (!options->allow_only_if_many || info->relations > MOST_KINDS);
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
  for (uint64_t i = 0; i < list->edges.count; i++)
    list->relations_of[i] = own_masks[list->relations_of[i]];
  return SPATE_OK;
}
