/* Graphs in WebGraph's BV format: NAME.graph, NAME.properties and perhaps NAME.offsets. Rank 0
 * reads the properties. The .graph file stays open, as every sweep decodes it again. */
#include "io/webgraph/webgraph.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "io/input_copies.h"
#include "io/input_stream.h"
#include "src/import/open.h"

enum { SNIFFED_BYTES = 1 << 12 };

struct file_name {
  char text[PATH_MAX + sizeof ".properties"];
};

static struct file_name file_name_of(struct text base, const char *ending) {
  struct file_name name = {""};
  text_append(name.text, sizeof name.text, "%.*s%s", (int)base.length, base.start, ending);
  return name;
}

static bool has_file(struct text base, const char *ending) {
  return access(file_name_of(base, ending).text, F_OK) == 0;
}

/* The path may name any of the files, or be what they share, with a dot as the shell leaves it. */
static struct text base_name(const char *path) {
  static const char *const ENDINGS[] = {".graph", ".properties", ".offsets", "."};
  struct text base = whole_text(path);
  if (!has_file(base, "") && has_file(base, ".properties"))
    return base;
  for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
    if (path_ends_with(path, ENDINGS[i]))
      return (struct text){path, base.length - strlen(ENDINGS[i])};
  return base;
}

/* METIS has the same ending, but is text. */
static spate_status refuse_lone_bits(const char *path, struct text base) {
  SCOPED_POOL(scratch);
  struct input_stream *stream;
  unsigned char bytes[SNIFFED_BYTES];
  size_t count;
  TRY(input_stream_open(&scratch, path, &stream));
  TRY(input_stream_read(stream, bytes, sizeof bytes, &count));
  /* A file may be too short to have a control character, but then it seldom has a line either. */
  bool has_lines = memchr(bytes, '\n', count) || memchr(bytes, '\r', count);
  bool is_binary = false;
  for (size_t i = 0; i < count; i++)
    is_binary |= bytes[i] < '\t' || (!has_lines && !isascii(bytes[i]));
  if (!is_binary)
    return SPATE_OK;
  return FAIL(SPATE_ERROR_INPUT,
              "%s is not text in UTF-8, as METIS is; if it is a WebGraph, it needs %s beside it",
              path, file_name_of(base, ".properties").text);
}

spate_status recognise_webgraph(const char *path, bool *is_webgraph) {
  struct text base = base_name(path);
  bool is_file = identity_at(path).status;
  bool is_named = base.length < strlen(path) || (!is_file && path == input_name(path));
  *is_webgraph = is_named && has_file(base, ".properties");
  if (*is_webgraph || !has_file(base, ".graph"))
    return SPATE_OK;
  struct file_name graph = file_name_of(base, ".graph");
  return is_named && identity_at(graph.text).status ? refuse_lone_bits(graph.text, base) : SPATE_OK;
}

static void close_file(void *owner, void *memory, uint64_t bytes) {
  (void)memory;
  (void)bytes;
  close(((struct input_file *)owner)->descriptor);
}

/* Every rank opens the file. The pool closes it, so `file` must last as long. */
static spate_status open_file(struct team *team, struct file_name name, struct pool *pool,
                              struct input_file *file) {
  const char *path;
  TRY(text_copy(pool, whole_text(name.text), &path));
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0)
    return FAIL(SPATE_ERROR_INPUT, "cannot open %s: %s", path, strerror(errno));
  *file = input_file_of(path, descriptor);
  TRY(pool_adopt(pool, &file->descriptor, 0, close_file, file));
  if (!file->identity.status)
    return FAIL(SPATE_ERROR_INPUT, "%s is no regular file, as a WebGraph's must be", path);
  TRY(inputs_add(path, file->identity));
  TRY(team_agree(team, SPATE_OK));
  TRY(team_agree(team, input_file_check_name(file)));
  return input_compare_copies(team, file, (struct guarded_bytes){0});
}

/* The ranks vote as they go, so that none waits long for another, and Ctrl-C is heard. */
static spate_status survey_share(const struct opening *opening, struct webgraph *webgraph,
                                 const struct input_file *offsets) {
  SCOPED_POOL(scratch);
  struct team *team = opening->team;
  struct survey *survey;
  spate_status status = survey_begin(webgraph, offsets, (uint64_t)team->rank, (uint64_t)team->size,
                                     &scratch, &survey);
  TRY(team_agree(team, status));
  for (uint64_t left = 1, most = 1; left > 0;) {
    left = survey_advance(survey);
    TRY(team_max(team, &left));
    most = max_u64(most, left);
    if (left > 0)
      team_progress(team, "reading %s: %d%%", opening->name, (int)(100 * (most - left) / most));
  }
  status = survey_finish(survey, &opening->graph->pool, &webgraph->own);
  /* A change explains whatever else went wrong. */
  TRY(team_agree(team, input_file_check(&webgraph->file)));
  TRY(team_agree(team, offsets ? input_file_check(offsets) : SPATE_OK));
  return team_agree(team, status);
}

static spate_status read_arcs(void *state, uint64_t first, const struct edge_batch *batch) {
  return webgraph_read(state, first, batch);
}

static spate_status adopt_share(const struct opening *opening, struct webgraph *webgraph) {
  spate_graph_info *info = &opening->graph->info;
  info->entries = webgraph->own.arcs;
  info->loops = webgraph->own.loops;
  TRY(team_sum(opening->team, &info->entries));
  TRY(team_sum(opening->team, &info->loops));
  if (info->entries != webgraph->properties.arcs)
    return FAIL(SPATE_ERROR_INPUT, "%s has %" PRIu64 " arcs, but its .properties promise %" PRIu64,
                webgraph->file.name, info->entries, webgraph->properties.arcs);
  info->arcs = info->entries;
  info->counted = true;
  info->format = "webgraph";
  opening->graph->edges = (struct edge_source){
      .name = opening->name,
      .vertex_count = (uint32_t)webgraph->properties.vertices,
      .local_count = webgraph->own.arcs,
      .has_only_edges = true,
      .reads_sources_alone = true,
      .read = read_arcs,
      .state = webgraph,
  };
  return SPATE_OK;
}

static spate_status refuse_options(const struct opening *opening) {
  const spate_import_options *options = &opening->options;
  const char *why = "a WebGraph";
  TRY(refuse_table_options(opening, why, why));
  TRY(refuse_option(opening, options->group, "--group", why));
  TRY(refuse_option(opening, options->datasets, "--datasets", why));
  TRY(refuse_option(opening, options->vertices, "--vertices", "which numbers its own vertices"));
  return refuse_option(opening, options->kind_map, "--kind-map", "which has no relations");
}

spate_status open_webgraph(const struct opening *opening) {
  struct input_file offsets;
  SCOPED_POOL(scratch);
  struct team *team = opening->team;
  spate_graph *graph = opening->graph;
  TRY(refuse_options(opening));
  struct text base = base_name(opening->path);
  struct webgraph *webgraph;
  TRY(HOST_ARRAY(&graph->pool, webgraph, 1));
  struct webgraph_properties *properties = &webgraph->properties;
  if (team->rank == 0)
    TRY(webgraph_properties_read(file_name_of(base, ".properties").text, properties));
  TRY(team_broadcast(team, properties, sizeof *properties, 0));
  bool has_offsets = team->rank == 0 && has_file(base, ".offsets");
  TRY(team_broadcast(team, &has_offsets, sizeof has_offsets, 0));
  TRY(open_file(team, file_name_of(base, ".graph"), &graph->pool, &webgraph->file));
  if (has_offsets)
    TRY(open_file(team, file_name_of(base, ".offsets"), &scratch, &offsets));
  graph->info.columns =
      has_offsets ? "in ranges, by its .offsets" : "from the start, as it has no .offsets";
  TRY(survey_share(opening, webgraph, has_offsets ? &offsets : NULL));
  return adopt_share(opening, webgraph);
}
