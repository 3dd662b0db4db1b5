/* Threads parse the reader's buffer in pieces, each into a list of its own, and the lists are then
 * joined in order. A thread works on a copy of the parser, and stops before a line that fails or
 * changes that copy, as a first warning or a first name does. The parser itself takes that line,
 * and the later pieces are parsed again. A file has only a few such lines. */
#include <inttypes.h>
#include <omp.h>

#include "io/text/plain_rows.h"

/* A piece's lines start within PIECE_BYTES, which keeps them and their list in the cache. Threads
 * take many pieces between two barriers, as one may cost milliseconds on a busy host. */
enum { PIECE_BYTES = 1 << 16, PIECES_PER_THREAD = 8, LEAST_SHARED_PIECES = 128, MOST_PIECES = 512 };

struct piece {
  struct pool pool;
  const char *at; /* where it stopped */
  const char *end;
  uint64_t lines;
  uint64_t entries;
  bool lacks_memory;
  char *copy; /* of a line, as the parser edits what it reads */
  size_t copy_bytes;
};

struct pieces {
  uint64_t count;
  struct piece *all;
  struct edge_list *lists;
  struct append_room room;
};

static bool has_same_state(const struct edge_parser *a, const struct edge_parser *b) {
  for (enum row_warning sort = 0; sort < WARNINGS; sort++)
    if (*a->warnings[sort] != *b->warnings[sort])
      return false;
  return a->met_name == b->met_name && a->met_word == b->met_word &&
         a->has_respelt == b->has_respelt;
}

static spate_status parse_copy(struct edge_parser *own, struct piece *piece, struct text line) {
  if (line.length >= piece->copy_bytes) {
    TRY(HOST_RESIZE(own->list->pool, piece->copy, line.length + 1));
    piece->copy_bytes = line.length + 1;
  }
  memcpy(piece->copy, line.start, line.length + 1);
  return parse_line(own, (struct text){piece->copy, line.length});
}

static spate_status parse_piece(const struct edge_parser *parser, const struct plain_form *form,
                                struct piece *piece, struct edge_list *list) {
  struct edge_parser own = *parser;
  own.team = &(struct team){0};
  own.reader = &(struct line_reader){.name = "", .line = UINT32_MAX}; /* only line 1 is excused */
  own.list = list;
  own.stops_at_name = true;
  list->has_kinds = parser->list->has_kinds;
  list->has_weights = parser->list->has_weights;
  list->has_names = parser->list->has_names;
  edge_list_restart(list);
  string_index_restart(&list->relation_index, &list->relations);
  for (piece->lines = piece->entries = 0;; piece->lines++) {
    uint64_t edges = list->edges.count;
    TRY(parse_plain_rows(form, &piece->at, piece->end, PIECE_BYTES, list));
    piece->lines += list->edges.count - edges;
    piece->entries += list->edges.count - edges;
    if (piece->at == piece->end)
      return SPATE_OK;
    const uint64_t before[] = {list->edges.count, list->lone.count, list->names.count,
                               list->relations.count};
    struct text line;
    size_t bytes = line_at(piece->at, &line);
    own.entries = 0;
    spate_status status = parse_copy(&own, piece, line);
    if (status != SPATE_OK || !has_same_state(&own, parser)) {
      list->edges.count = before[0];
      list->lone.count = before[1];
      list->names.count = before[2];
      list->relations.count = before[3];
      return status;
    }
    piece->at += bytes;
    piece->entries += own.entries;
  }
}

/* The first line that starts this many bytes into the reader's lines, or later. */
static const char *line_from(const struct line_reader *reader, uint64_t bytes) {
  return bytes ? (const char *)rawmemchr(reader->at + bytes - 1, '\n') + 1 : reader->at;
}

/* Takes some of the reader's lines. If a thread has stopped, the next is for the parser itself. */
static spate_status parse_pieces(struct edge_parser *parser, struct pieces *pieces,
                                 bool *has_stopped) {
  struct line_reader *reader = parser->reader;
  uint64_t bytes = min_u64((uint64_t)(reader->limit - reader->at), pieces->count * PIECE_BYTES);
  uint64_t count = divide_up(bytes, PIECE_BYTES);
  const struct plain_form form = plain_form_of(parser);
#pragma omp parallel for if (count > FEW_PIECES) schedule(dynamic)
  for (uint64_t i = 0; i < count; i++) {
    /* Neighbours in the arrays share lines of the cache. */
    struct piece piece = pieces->all[i];
    struct edge_list list = pieces->lists[i];
    list.pool = &piece.pool;
    piece.at = line_from(reader, share_start(bytes, i, count));
    piece.end = line_from(reader, share_start(bytes, i + 1, count));
    piece.lacks_memory = parse_piece(parser, &form, &piece, &list) == SPATE_ERROR_MEMORY;
    pieces->all[i] = piece;
    pieces->lists[i] = list;
  }
  for (uint64_t i = 0; i < count; i++)
    if (pieces->all[i].lacks_memory)
      return FAIL(SPATE_ERROR_MEMORY, "out of host memory for parsing %s", reader->name);
  uint64_t taken = 0;
  for (*has_stopped = false; taken < count && !*has_stopped; taken++) {
    const struct piece *piece = &pieces->all[taken];
    reader->at += piece->at - reader->at;
    reader->line += piece->lines;
    parser->entries += piece->entries;
    *has_stopped = piece->at < piece->end;
  }
  return edge_list_append(parser->list, pieces->lists, taken, &pieces->room);
}

static void release_pieces(struct pieces *pieces) {
  for (uint64_t i = 0; i < pieces->count; i++)
    pool_release(&pieces->all[i].pool);
}

static spate_status parse_lines(struct edge_parser *parser, struct pieces *pieces) {
  struct line_reader *reader = parser->reader;
  /* A list that is scattered must not outgrow a round of transfers. */
  reader->wanted = min_u64(pieces->count * PIECE_BYTES, parser->team->round_bytes);
  while (!parser->met_name) {
    TRY(line_reader_fill(reader));
    if (reader->at == reader->limit)
      break;
    bool has_stopped;
    TRY(parse_pieces(parser, pieces, &has_stopped));
    TRY(check_relation_count(reader->name, parser->list->relations.count));
    if (has_stopped) {
      struct text line;
      TRY(line_reader_next(reader, &line));
      TRY(parse_line(parser, line));
    }
    team_progress(parser->team, "reading %s: %" PRIu64 " %s", reader->name,
                  reader->stream ? reader->line : parser->entries,
                  reader->stream ? "lines" : "entries on each rank");
  }
  return SPATE_OK;
}

spate_status parse_body(struct edge_parser *parser) {
  if (!lines_stand_alone(parser->layout))
    return parser->layout->body == BODY_METIS ? parse_metis(parser) : parse_dense(parser);
  SCOPED_POOL(scratch);
  uint64_t threads = (uint64_t)omp_get_max_threads();
  uint64_t count = max_u64(PIECES_PER_THREAD * threads, threads > 1 ? LEAST_SHARED_PIECES : 0);
  struct pieces pieces = {min_u64(count, MOST_PIECES), .room.pool = &scratch};
  TRY(HOST_ARRAY(&scratch, pieces.all, pieces.count));
  TRY(HOST_ARRAY(&scratch, pieces.lists, pieces.count));
  spate_status status = parse_lines(parser, &pieces);
  release_pieces(&pieces);
  return status;
}
