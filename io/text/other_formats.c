/* Refuses, by name, what would otherwise be read as an edge list with odd ids. */
#include <regex.h>

#include "io/table/numbers.h"
#include "io/text/layout.h"

enum { TOP_BYTES = 2048 };

#define AS_LIST "; save its edges as an edge list"
#define BY_PYTHON(maker)                                                                           \
  " read it in Python, where spate.Graph." maker                                                   \
  "(...).save(\"g.h5\") writes a file for this program"
#define LINE "[^\n]*\n"

static const struct {
  size_t offset;
  const char *signature;
  const char *extensions;
  const char *what;
} BINARY[] = {
    {0, "\211HDF", NULL, "HDF5, which is read only from an uncompressed, regular file"},
    {0, "MATLAB ", NULL,
     "a MATLAB file older than v7.3; save it with -v7.3, or use its Matrix Market copy"},
    {0, "PK\3\4", NULL, "a zip archive or a spreadsheet; unpack it, or save it as CSV"},
    {257, "ustar", NULL, "a tar archive; unpack it, and give the graph's file"},
    {0, "PAR1\25", "parquet", "Parquet; save its edges as CSV, or" BY_PYTHON("open")},
    {0, "\223NUMPY", NULL, "a NumPy array; save its edges with numpy.savetxt"},
    {0, "SQLite format 3", NULL, "an SQLite database; export its edges as CSV"},
};

/* Each pattern is matched at the file's start, past any empty lines, in any letter case. */
static const struct {
  const char *pattern;
  const char *extensions;
  const char *what;
} TEXT[] = {
    {"(Weighted)?AdjacencyGraph\n", NULL, "Ligra's adjacency format" AS_LIST},
    {"version [^ \n]*git-lfs[^ \n]*\n", NULL,
     "a Git LFS pointer, and not the file that it stands for; fetch that with git lfs pull"},
    {"<(!doctype )?html[ >\n]", NULL, "a web page; download the file that it shows"},
    {"<(\\?xml|graphml|gexf)[ >]", "graphml|gexf|xml",
     "XML, such as GraphML or GEXF" AS_LIST ", or" BY_PYTHON("from_networkx")},
    {"(%" LINE ")*\\*(Vertices|Network)[ \t\n]", "paj", "a Pajek network" AS_LIST},
    {"((Creator|Version|#)" LINE ")*graph[ \n]*\\[", "gml",
     "GML" AS_LIST ", or" BY_PYTHON("from_networkx")},
    {"((//|#)" LINE ")*(strict +)?(di)?graph( [^\n]*)?\n?\\{[^}']", "dot|gv",
     "a Graphviz file" AS_LIST},
    {"(\\[[ \t\n]*)?\\{[ \t\n]*\"", "json|jsonl|cyjs", "JSON" AS_LIST},
    {"((#[^\n]*)?\n)*(@prefix|@base|prefix [a-z0-9]*: )", NULL, "Turtle; convert it to N-Triples"},
    {"(#" LINE ")*(H\t[a-z]{2}:[a-z]:|S\t[^\t\n]+\t([ACGTN]{4,}|\\*)[\t\n]"
     "|L\t[^\t\n]+\t[+-]\t[^\t\n]+\t[+-]\t)",
     "gfa|gfa1|gfa2",
     "GFA; awk '$1 == \"L\" { print $2, $4 }' lists its links, to be read with --undirected"},
    {"(# [^ \t\n]+\n([a-z_][^ \t\n]*( [0-9.e+-]+)?\n)+){3}", "lgl", "LGL; save it as NCOL"},
    {"(#" LINE ")*([^ \n]+ 0\n)*[^ \n]+ [0-9]+\n[^ \n]+ \\{[}']", NULL,
     "NetworkX's multiline adjacency list; save it with write_edgelist"},
    {"dl[ ,\n]+n *=", NULL, "UCINET's DL" AS_LIST},
    {"nodedef>", NULL, "GDF" AS_LIST},
    {"(#" LINE ")*LEDA\\.GRAPH", NULL, "LEDA's format" AS_LIST},
    {"\\(tlp ", "tlp", "Tulip's format" AS_LIST},
    {">>(di)?(graph|sparse)6<<", "g6|s6|d6", "graph6 or its kin" AS_LIST},
    {"t [#0-9][ 0-9]*\nv [0-9]+ ", NULL,
     "a list of labelled vertices and edges, as for gSpan" AS_LIST},
    {NULL, "tgf", "TGF; the lines below its # are an edge list"},
    {NULL, "rb|rua|rsa|psa|pua", "a Harwell-Boeing matrix; use its Matrix Market copy"},
    {">" LINE "[ACGTUN]{20}", "fa|fna|fasta|fq|fastq", "a sequence file; see `spate sketch`"},
};

static spate_status starts_with_pattern(const char *text, const char *pattern, bool *matches) {
  char anchored[256] = "";
  regex_t compiled;
  text_append(anchored, sizeof anchored, "^[ \t\n]*(%s)", pattern);
  if (regcomp(&compiled, anchored, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
    return FAIL(SPATE_ERROR_MEMORY, "out of memory while telling a file's format");
  *matches = regexec(&compiled, text, 0, NULL, 0) == 0;
  regfree(&compiled);
  return SPATE_OK;
}

spate_status refuse_other_formats(const struct line_reader *reader, const char *path,
                                  const char *format) {
  size_t available = reader->filled - (size_t)(reader->at - reader->buffer);
  for (size_t i = 0; !format && i < COUNT_OF(BINARY); i++) {
    size_t length = strlen(BINARY[i].signature);
    if ((available >= BINARY[i].offset + length &&
         memcmp(reader->at + BINARY[i].offset, BINARY[i].signature, length) == 0) ||
        (BINARY[i].extensions && has_extension(path, BINARY[i].extensions)))
      return FAIL(SPATE_ERROR_INPUT, "%s is %s", reader->name, BINARY[i].what);
  }
  /* ASCII with line feeds, so that no locale or line end matters to the patterns. */
  char top[TOP_BYTES + 1] = "";
  for (size_t i = 0, length = 0; i < min_u64(available, TOP_BYTES); i++)
    if (reader->at[i] != '\r')
      top[length++] = (char)(reader->at[i] & 0x80 ? '_' : reader->at[i]);
  /* The user's word overrules all but Ligra's, which --format adjacency would seem to read. */
  for (size_t i = 0; i < (format ? 1 : COUNT_OF(TEXT)); i++) {
    bool matches = TEXT[i].extensions && has_extension(path, TEXT[i].extensions);
    if (!matches && TEXT[i].pattern)
      TRY(starts_with_pattern(top, TEXT[i].pattern, &matches));
    if (matches)
      return FAIL(SPATE_ERROR_INPUT, "%s is %s", reader->name, TEXT[i].what);
  }
  return SPATE_OK;
}

/* As Python prints pairs: the bracket that opens the first field closes in a later one. */
static bool is_bracketed(struct text line, char separator) {
  struct row row;
  line = text_trimmed(line);
  split_row(line, separator, false, &row);
  struct text first = field_at(&row, 0);
  for (const char *pair = "()[]{}"; *pair; pair += 2)
    if (line.start[0] == pair[0])
      return !memchr(first.start, pair[1], first.length) &&
             memchr(line.start, pair[1], line.length);
  return false;
}

spate_status refuse_brackets(const struct sample *sample, char separator, const char *name) {
  uint64_t count = 0;
  uint64_t first = 0;
  for (uint64_t i = 0; i < sample->rows.count; i++)
    if (is_bracketed(sample_line(sample, i), separator) && count++ == 0)
      first = i;
  if (count == 0 || 2 * count < sample->rows.count)
    return SPATE_OK;
  ERROR_AT(name, sample->lines[first],
           "'%.*s' is in brackets, which would become part of the ids; remove them if they enclose "
           "an edge, and put them in quotes if they enclose an id",
           QUOTED(sample_line(sample, first)));
  return SPATE_ERROR_INPUT;
}

/* Whether the rows are a square of numbers, after a column of any labels. A few
 * weighted edges are a square too, so a small one must have a matrix's zeros, or nothing above 1.
 */
static bool is_square(const struct text_table *table) {
  const struct sample *sample = &table->sample;
  uint64_t first = table->first_data;
  uint64_t size = sample->rows.count - min_u64(first, sample->rows.count);
  struct row row;
  table_row(table, first, &row);
  uint32_t width = row.filled;
  uint32_t labels = width > size;
  if (size < 3 || width < size || (sample->is_whole && width > size + 1))
    return false;
  bool has_no_loops = true;
  uint64_t zeros = 0;
  bool is_within_one = true;
  double value;
  for (uint32_t i = 0; i < size; i++) {
    table_row(table, first + i, &row);
    if (row.filled != width)
      return false;
    for (uint32_t column = labels; column < min_u32(width, MOST_FIELDS); column++) {
      if (!parse_weight(row.fields[column], &value))
        return false;
      zeros += value == 0;
      is_within_one &= value <= 1;
      has_no_loops &= column != i + labels || value == 0;
    }
  }
  return size > 6 || has_no_loops || is_within_one || 2 * zeros > size * size;
}

spate_status refuse_dense_matrix(const struct text_table *table) {
  if (find_end_headings(&table->header, NULL).rank || !is_square(table))
    return SPATE_OK;
  return TABLE_FAIL(table, table->sample.lines[table->titles],
                    "this is a dense matrix, with a column for each vertex; save it as an edge "
                    "list or Matrix Market, or if each row is one edge, give --format edges");
}
