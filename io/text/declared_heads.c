/* The heads of the formats that declare their sizes: Matrix Market, DIMACS and PACE, METIS, and
 * the comments of SNAP and KONECT. */
#include <inttypes.h>

#include "io/table/numbers.h"
#include "io/table/sample.h"
#include "io/text/layout.h"
#include "kernels/shard/edges.h"

enum { MOST_BYTES_AHEAD = 1 << 28 };

static void use_weights(struct text_layout *layout) {
  layout->shape.columns[ROLE_WEIGHT] = layout->shape.columns[ROLE_TARGET] + 1;
  layout->shape.least_fields = layout->shape.most_fields = layout->shape.columns[ROLE_WEIGHT] + 1;
}

/* The next line that has fields and starts with none of the marks; none at the end. */
static spate_status next_row(struct line_reader *reader, const char *marks, struct row *row) {
  struct text line;
  do {
    TRY(line_reader_next(reader, &line));
    split_row(line, BLANKS, false, row);
  } while (line.start && (row->count == 0 || starts_with_mark(line, marks)));
  return SPATE_OK;
}

static spate_status declare(const struct line_reader *reader, struct text vertices,
                            struct text entries, const char *form, struct text_layout *layout) {
  if (!parse_count(vertices, &layout->vertices) || !parse_count(entries, &layout->entries))
    return LINE_FAIL(reader, "expected the sizes, as '%s'", form);
  if (layout->vertices > MOST_VERTICES)
    return LINE_FAIL(reader, "%" PRIu64 " vertices are more than the limit of %" PRIu32,
                     layout->vertices, MOST_VERTICES);
  layout->declares_vertices = layout->declares_entries = true;
  layout->declaring_line = reader->line;
  return SPATE_OK;
}

static spate_status read_banner(struct line_reader *reader, struct text_layout *layout) {
  struct row row;
  TRY(next_row(reader, "", &row));
  struct text storage = field_at(&row, 2);
  struct text field = field_at(&row, 3);
  struct text symmetry = row.count > 4 ? field_at(&row, 4) : whole_text("general");
  if (!text_is_any(field_at(&row, 0), "%%MatrixMarket|%MatrixMarket") ||
      !text_is(field_at(&row, 1), "matrix") || !text_is_any(storage, "coordinate|array"))
    return LINE_FAIL(reader, "expected a banner such as '%%%%MatrixMarket matrix coordinate "
                             "pattern general'");
  if (!text_is_any(field, "pattern|real|double|integer|unsigned-integer|complex"))
    return LINE_FAIL(reader, "unknown field '%.*s' in the banner", QUOTED(field));
  if (!text_is_any(symmetry, "general|unsymmetric|symmetric|skew-symmetric|hermitian"))
    return LINE_FAIL(reader, "unknown symmetry '%.*s' in the banner", QUOTED(symmetry));
  layout->undirected = !text_is_any(symmetry, "general|unsymmetric");
  layout->omits_diagonal = text_is(symmetry, "skew-symmetric");
  layout->body = text_is(storage, "array") ? BODY_DENSE : BODY_ROWS;
  text_append(layout->description, DESCRIPTION_BYTES, "%.*s %.*s %.*s", QUOTED(storage),
              QUOTED(field), QUOTED(symmetry));
  if (text_is(field, "pattern") && layout->body == BODY_ROWS)
    layout->shape.most_fields = 3; /* some writers add a 1 all the same */
  else
    use_weights(layout);
  if (text_is(field, "complex")) {
    layout->shape.columns[ROLE_IMAGINARY] = 3;
    layout->shape.least_fields = layout->shape.most_fields = 4;
  }
  return SPATE_OK;
}

static bool has_square_sizes(const struct row *row) {
  uint64_t count;
  return row->count == 3 && text_equals(row->fields[0], row->fields[1]) &&
         parse_count(row->fields[0], &count) && parse_count(row->fields[2], &count);
}

/* People hide the sizes from readers of edge lists by making them a comment. */
static spate_status next_sizes(struct line_reader *reader, bool is_dense, struct row *row) {
  SCOPED_POOL(scratch);
  struct sample sample;
  TRY(sample_read(reader, &scratch, COMMENT_MARKS, &sample));
  split_row(sample_line(&sample, 0), BLANKS, false, row);
  bool is_plain = is_dense || has_square_sizes(row);
  split_row(sample.comment, BLANKS, false, row);
  if (is_plain || !has_square_sizes(row))
    return next_row(reader, COMMENT_MARKS, row);
  struct text line = {"", 0};
  while (reader->line < sample.comment_line)
    TRY(line_reader_next(reader, &line));
  split_row(after_mark(line, COMMENT_MARKS), BLANKS, false, row);
  return SPATE_OK;
}

spate_status read_matrix_market_head(struct line_reader *reader, struct text_layout *layout) {
  TRY(read_banner(reader, layout));
  bool is_dense = layout->body == BODY_DENSE;
  const char *form = is_dense ? "ROWS COLUMNS" : "ROWS COLUMNS ENTRIES";
  struct row row;
  uint64_t columns;
  TRY(next_sizes(reader, is_dense, &row));
  TRY(declare(reader, field_at(&row, 0), field_at(&row, is_dense ? 1 : 2), form, layout));
  if (!parse_count(field_at(&row, 1), &columns))
    return LINE_FAIL(reader, "expected the sizes, as '%s'", form);
  uint64_t rows = layout->vertices;
  if (rows != columns)
    return LINE_FAIL(reader,
                     "the matrix is rectangular (%" PRIu64 " x %" PRIu64
                     "), and only a square one is a graph",
                     rows, columns);
  if (is_dense && layout->undirected)
    layout->entries = rows * (rows + 1) / 2 - (layout->omits_diagonal ? rows : 0);
  else if (is_dense)
    layout->entries = rows * rows;
  return SPATE_OK;
}

spate_status read_dimacs_head(struct line_reader *reader, struct text_layout *layout) {
  static const char FORM[] = "p PROBLEM VERTICES EDGES";
  struct row row;
  TRY(next_row(reader, "c C # %", &row));
  if (!text_is(field_at(&row, 0), "p") || row.count != 4)
    return LINE_FAIL(reader, "expected the sizes, as '%s'", FORM);
  TRY(declare(reader, field_at(&row, 2), field_at(&row, 3), FORM, layout));
  text_append(layout->description, DESCRIPTION_BYTES, "problem %.*s", QUOTED(field_at(&row, 1)));
  /* Lines of "n" describe vertices. */
  layout->shape.comments = (struct comment_rule){"c n %"};

  line_reader_mark(reader);
  TRY(next_row(reader, layout->shape.comments.marks, &row));
  bool has_arcs = text_is(field_at(&row, 0), "a");
  if (has_arcs || text_is(field_at(&row, 0), "e")) {
    layout->tag = field_at(&row, 0).start[0];
    layout->shape.columns[ROLE_SOURCE] = 1;
    layout->shape.columns[ROLE_TARGET] = 2;
    layout->shape.least_fields = layout->shape.most_fields = 3;
  }
  if (row.count == layout->shape.most_fields + 1)
    use_weights(layout);
  layout->shape.most_fields = max_u32(layout->shape.most_fields, layout->tag ? row.count : 0);
  layout->undirected = !has_arcs;
  name_format(layout, layout->tag ? "dimacs" : "pace");
  line_reader_rewind(reader);
  return SPATE_OK;
}

/* Format 100 gives each vertex a size in METIS, but in DIMACS10 and GAP it is a multigraph whose
 * count is of entries. Only the number of fields tells them apart. */
static spate_status is_multigraph(struct line_reader *reader, uint64_t entries, bool *is) {
  uint64_t fields = 0;
  line_reader_mark(reader);
  for (struct row row = {.count = 1};
       row.count > 0 && fields <= entries && line_reader_offset(reader) < MOST_BYTES_AHEAD;
       fields += row.count)
    TRY(next_row(reader, COMMENT_MARKS, &row));
  line_reader_rewind(reader);
  *is = fields == entries;
  return SPATE_OK;
}

spate_status read_metis_head(struct line_reader *reader, struct text_layout *layout) {
  static const char FORM[] = "VERTICES EDGES [FORMAT [WEIGHTS]]";
  struct row row;
  TRY(next_row(reader, COMMENT_MARKS, &row));
  TRY(declare(reader, field_at(&row, 0), field_at(&row, 1), FORM, layout));
  uint64_t flags = 0;
  uint64_t weights = 1;
  if (row.count > 4 || (row.count > 2 && !parse_count(field_at(&row, 2), &flags)) ||
      (row.count > 3 && !parse_count(field_at(&row, 3), &weights)) || weights > MOST_FIELDS ||
      flags > 111 || flags % 10 > 1 || flags / 10 % 10 > 1 || layout->entries > INT64_MAX)
    return LINE_FAIL(reader,
                     "expected a METIS header, as '%s'; for an edge list, give --format "
                     "edges",
                     FORM);
  layout->body = BODY_METIS;
  layout->undirected = true;
  bool counts_entries = false;
  if (flags == 100)
    TRY(is_multigraph(reader, layout->entries, &counts_entries));
  flags = counts_entries ? 0 : flags;
  layout->entries *= 2;
  layout->vertex_fields = (uint32_t)(flags / 100 + flags / 10 % 10 * max_u64(weights, 1));
  if (flags % 10)
    use_weights(layout);
  return SPATE_OK;
}

static spate_status read_konect_comment(const struct line_reader *reader, const struct row *row,
                                        struct text_layout *layout) {
  uint64_t count;
  if (reader->line == 1 && text_is_any(field_at(row, 1), "sym|asym|bip")) {
    if (text_is(field_at(row, 1), "bip"))
      return LINE_FAIL(reader, "the network is bipartite, so its two columns number different "
                               "vertices and its matrix is rectangular; --format edges would take "
                               "equal numbers for one vertex");
    if (text_is(field_at(row, 2), "dynamic"))
      return LINE_FAIL(reader,
                       "the network is dynamic, so its rows add and remove edges over time; "
                       "--format edges would take each row for an edge, removals too");
    name_format(layout, "konect");
    layout->undirected = text_is(field_at(row, 1), "sym");
  } else if (reader->line == 2 && strcmp(layout->format, "konect") == 0 && row->count == 4 &&
             parse_count(field_at(row, 1), &count) &&
             text_equals(field_at(row, 2), field_at(row, 3))) {
    return declare(reader, field_at(row, 2), field_at(row, 1), "% EDGES VERTICES VERTICES", layout);
  }
  return SPATE_OK;
}

static void read_snap_comment(const struct line_reader *reader, const struct row *row,
                              struct text_layout *layout) {
  if (text_is_any(field_at(row, 1), "Directed|Undirected") &&
      text_is_any(field_at(row, 2), "graph|graph:")) {
    name_format(layout, "snap");
    layout->undirected = text_is(field_at(row, 1), "Undirected");
  } else if (text_is(field_at(row, 1), "Nodes:") && text_is(field_at(row, 3), "Edges:") &&
             parse_count(field_at(row, 4), &layout->entries)) {
    name_format(layout, "snap");
    /* Some of SNAP's files count an edge once and list it twice. */
    layout->declares_entries = layout->count_is_advisory = true;
    layout->declaring_line = reader->line;
  }
}

spate_status read_edge_list_comments(struct line_reader *reader, struct text_layout *layout) {
  line_reader_mark(reader);
  for (struct row row; reader->line < SAMPLE_ROWS;) {
    TRY(next_row(reader, "", &row));
    if (text_is(field_at(&row, 0), "%"))
      TRY(read_konect_comment(reader, &row, layout));
    else if (text_is(field_at(&row, 0), "#"))
      read_snap_comment(reader, &row, layout);
    else if (!starts_with_mark(field_at(&row, 0), COMMENT_MARKS))
      break;
  }
  line_reader_rewind(reader);
  return SPATE_OK;
}
