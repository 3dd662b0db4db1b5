/* Tells a text file's format, from the user's word, its first lines or its name. */
#include "io/text/layout.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>

#include "io/text/numbers.h"
#include "io/text/sample.h"

bool has_extension(const char *path, const char *extensions) {
  const char *end = path + strlen(path);
  for (const char *dot; (dot = memrchr(path, '.', (size_t)(end - path))); end = dot) {
    struct text extension = {dot + 1, (size_t)(end - dot - 1)};
    if (!text_is_any(extension, "gz|bgz|xz|bz2|zst"))
      return text_is_any(extension, extensions);
  }
  return false;
}

/* Most of these would otherwise be read as an edge list with odd names. */
static spate_status refuse_other_formats(const struct line_reader *reader, const char *path) {
  static const struct {
    size_t offset;
    const char *signature;
    const char *extensions;
    const char *what;
  } OTHERS[] = {
      {0, "\211HDF", NULL, "HDF5, which is read only from an uncompressed, regular file"},
      {0, "MATLAB ", NULL,
       "a MATLAB file older than v7.3; save it with -v7.3, or use its Matrix Market copy"},
      {0, "PK\3\4", NULL, "a zip archive or a spreadsheet; unpack it, or save it as CSV"},
      {257, "ustar", NULL, "a tar archive; unpack it, and give the graph's file"},
      {0, "PAR1\25", "parquet", "Parquet; save its edges as CSV"},
      {0, "<?xml", "graphml|gexf|xml", "XML; save its edges as an edge list"},
      {0, "*Vertices", "paj", "a Pajek network; save its edges as an edge list"},
      {0, "graph [", "gml", "GML; save its edges as an edge list"},
      {0, "digraph ", "dot|gv", "a Graphviz file; save its edges as an edge list"},
      {0, "{\"", "json", "JSON; save its edges as an edge list"},
      {0, NULL, "fa|fna|fasta|fq|fastq", "a sequence file; see `spate sketch`"},
  };
  size_t available = reader->filled - (size_t)(reader->at - reader->buffer);
  for (size_t i = 0; i < COUNT_OF(OTHERS); i++) {
    const char *signature = OTHERS[i].signature;
    if ((signature && available >= OTHERS[i].offset + strlen(signature) &&
         memcmp(reader->at + OTHERS[i].offset, signature, strlen(signature)) == 0) ||
        (OTHERS[i].extensions && has_extension(path, OTHERS[i].extensions)))
      return FAIL(SPATE_ERROR_INPUT, "%s is %s", reader->name, OTHERS[i].what);
  }
  return SPATE_OK;
}

static spate_status guess_format(struct line_reader *reader, const char *path,
                                 const char **format) {
  TRY(refuse_other_formats(reader, path));
  struct text line;
  struct row row;
  line_reader_mark(reader);
  do {
    TRY(line_reader_next(reader, &line));
    split_row(line, BLANKS, false, &row);
  } while (line.start && reader->line < SAMPLE_ROWS &&
           (row.count == 0 || text_is(field_at(&row, 0), "c")));
  uint64_t count;
  bool is_dimacs = text_is(field_at(&row, 0), "p") && !parse_count(field_at(&row, 1), &count) &&
                   parse_count(field_at(&row, 2), &count) && parse_count(field_at(&row, 3), &count);
  bool is_mtx = text_is_any(field_at(&row, 0), "%%MatrixMarket|%MatrixMarket");
  line_reader_rewind(reader);
  if (is_mtx || has_extension(path, "mtx"))
    *format = "mtx";
  else if (is_dimacs || has_extension(path, "gr|dimacs"))
    *format = "dimacs";
  else if (has_extension(path, "graph|metis"))
    *format = "metis";
  else if (has_extension(path, "adj|adjlist"))
    *format = "adjacency";
  else
    *format = has_extension(path, "e") ? "graphalytics" : "edges";
  return SPATE_OK;
}

static spate_status read_adjacency_head(struct line_reader *reader, struct text_layout *layout) {
  SCOPED_POOL(scratch);
  struct sample sample;
  TRY(sample_take(reader, &scratch, &sample));
  layout->body = BODY_ADJACENCY;
  layout->separator = sample.separator;
  return SPATE_OK;
}

static spate_status read_head(struct team *team, struct line_reader *reader,
                              const spate_import_options *options, struct text_layout *layout) {
  struct text format = whole_text(layout->format);
  if (text_is_any(format, "edges|csv|tsv|triples|snap|konect|graphalytics")) {
    if (!options->format || text_is_any(format, "snap|konect"))
      TRY(read_edge_list_comments(reader, layout));
    return read_table_head(team, reader, options, layout);
  }
  if (!text_is_any(format, "mtx|dimacs|pace|gr|metis|adjacency"))
    return FAIL(SPATE_ERROR_INPUT,
                "unknown format '%s'; use edges, triples, adjacency, snap, konect, graphalytics, "
                "mtx, dimacs, pace, metis or hdf5",
                options->format);
  if (options->columns || options->header != SPATE_HEADER_AUTO)
    return FAIL(SPATE_ERROR_INPUT, "%s is read as %s, to which --columns and --header do not apply",
                reader->name, layout->format);
  if (text_is(format, "mtx"))
    return read_matrix_market_head(reader, layout);
  if (text_is(format, "metis"))
    return read_metis_head(reader, layout);
  if (text_is(format, "adjacency"))
    return read_adjacency_head(reader, layout);
  return read_dimacs_head(reader, layout);
}

/* An entry takes two bytes at the least, and a line of METIS one. */
static spate_status check_promises(const struct line_reader *reader,
                                   const struct text_layout *layout) {
  uint64_t bytes = layout->file_bytes;
  bool has_too_many_lines = layout->body == BODY_METIS && layout->vertices > bytes;
  if (bytes == 0 || layout->count_is_advisory ||
      (layout->entries <= bytes / 2 && !has_too_many_lines))
    return SPATE_OK;
  return FAIL(SPATE_ERROR_INPUT,
              "%s, line %" PRIu64 ": the header promises %" PRIu64
              " %s, more than a file of %" PRIu64 " bytes could hold",
              reader->name, layout->declaring_line,
              has_too_many_lines ? layout->vertices : layout->entries,
              has_too_many_lines ? "vertices" : "entries", bytes);
}

spate_status text_layout_read(struct team *team, struct line_reader *reader, const char *path,
                              const spate_import_options *options, struct text_layout *layout) {
  *layout = (struct text_layout){
      .separator = BLANKS,
      .comment_marks = COMMENT_MARKS,
      .columns = {0, 1, NO_COLUMN, NO_COLUMN, NO_COLUMN},
      .least_fields = 2,
      .most_fields = 2,
  };
  const char *format = options->format;
  if (!format)
    TRY(guess_format(reader, path, &format));
  for (size_t i = 0; format[i] && i + 1 < sizeof layout->format; i++)
    layout->format[i] = (char)(format[i] | 0x20);
  TRY(read_head(team, reader, options, layout));

  const char *compression = input_stream_compression(reader->stream);
  struct stat found;
  if (compression)
    (void)snprintf(layout->compression, sizeof layout->compression, "%s", compression);
  else if (reader->name == path && !reader->returns_end_lines && stat(path, &found) == 0 &&
           S_ISREG(found.st_mode))
    layout->file_bytes = (uint64_t)found.st_size;
  layout->body_start = line_reader_offset(reader);
  return check_promises(reader, layout);
}
