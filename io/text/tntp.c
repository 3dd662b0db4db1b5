/* A network of TNTP: lines of metadata such as <NUMBER OF LINKS> 76, comments that start with ~, of
 * which the last has the headings, and a row for each link, parted by tabs or blanks and closed by
 * ;. */
#include <inttypes.h>

#include "io/table/numbers.h"
#include "io/text/edge_table.h"
#include "kernels/shard/edges.h"

static const char STANDARD_HEADINGS[] =
    "init_node term_node capacity length free_flow_time b power speed toll link_type";

static spate_status read_metadata(struct line_reader *reader, uint64_t *first_through,
                                  struct text_layout *layout) {
  for (struct text line;;) {
    TRY(line_reader_next(reader, &line));
    struct text value = after_mark(line, "<");
    struct text tag = text_take(&value, '>');
    if (text_is(tag, "end of metadata"))
      break;
    if (!line.start || (!value.start && !is_empty_row(line) && !starts_with_mark(line, "~")))
      return LINE_FAIL(reader, "expected TNTP's metadata, up to <END OF METADATA>");
    uint64_t count;
    if (!text_is_any(tag, "number of nodes|number of links|first thru node"))
      continue;
    if (!parse_count(text_trimmed(value), &count) ||
        (count > MOST_VERTICES && !text_is(tag, "number of links")))
      return LINE_FAIL(reader, "'%.*s' is no count that a graph can have",
                       QUOTED(text_trimmed(value)));
    if (text_is(tag, "number of nodes")) {
      layout->vertices = count;
    } else if (text_is(tag, "first thru node")) {
      *first_through = count;
    } else {
      layout->entries = count;
      layout->declares_entries = true;
      layout->declaring_line = reader->line;
    }
  }
  if (layout->declares_entries)
    return SPATE_OK;
  return FAIL(
      SPATE_ERROR_INPUT,
      "%s has no <NUMBER OF LINKS>, so it is TNTP's table of trips or the like; the graph is "
      "in the file that ends in _net.tntp",
      reader->name);
}

/* Headings may hold blanks if tabs part them. Without usable ones, the standard order holds. */
static void take_headings(struct text_table *table) {
  struct text comment = text_trimmed(table->sample.comment);
  comment.length -= comment.length > 0 && comment.start[comment.length - 1] == ';';
  bool has_tabs = comment.length > 0 && memchr(comment.start, '\t', comment.length);
  split_row(comment, has_tabs ? '\t' : BLANKS, false, &table->header);
  struct heading_pair ends = find_end_headings(&table->header, NULL);
  if (!ends.rank || ends.source != 0 || ends.target != 1 ||
      (!has_tabs && table->header.filled != table->width))
    split_row(whole_text(STANDARD_HEADINGS), BLANKS, false, &table->header);
  table->header.count = table->header.filled = min_u32(table->header.filled, table->width);
  table->header_line = table->sample.comment_line;
}

/* Nodes count from 1, but some published networks keep the numbers of their source. */
static bool counts_nodes_from_one(const struct text_table *table, uint64_t nodes) {
  struct row row;
  for (uint64_t i = 0, id; i < table->sample.rows.count; i++) {
    table_row(table, i, &row);
    for (uint32_t end = 0; end < 2; end++)
      if (!parse_count(field_at(&row, end), &id) || id - 1 >= nodes)
        return false;
  }
  return true;
}

spate_status read_tntp_head(struct team *team, struct line_reader *reader,
                            const spate_import_options *options, struct text_layout *layout) {
  SCOPED_POOL(scratch);
  uint64_t first_through = 1;
  TRY(read_metadata(reader, &first_through, layout));
  layout->shape.comments = (struct comment_rule){"~", true};
  layout->shape.row_end = ';';
  spate_import_options bare = *options;
  bare.header = SPATE_HEADER_NO;
  struct text_table *table;
  TRY(look_at_edge_table(team, reader, &bare, layout, &scratch, &table));
  take_headings(table);
  layout->declares_vertices = counts_nodes_from_one(table, layout->vertices);
  if (first_through > 1)
    team_warn(team,
              "%s: nodes 1 to %" PRIu64 " are zones, which its traffic may not pass through; "
              "to heed that, list them with 'seq %" PRIu64 " > zones.txt', and search with "
              "--stop-at zones.txt --leave-stops",
              reader->name, first_through - 1, first_through - 1);
  return enter_edge_table(table, reader, &bare, layout);
}
