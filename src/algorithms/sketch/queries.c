/* Queries from any mix of sketch files, sequence files and folders. */
#include <sys/stat.h>

#include "io/hdf5/file.h"
#include "src/algorithms/sketch/sketcher.h"

static bool is_pipe(const char *path) {
  struct stat facts;
  return strcmp(path, "-") == 0 ||
         (stat(path, &facts) == 0 && !S_ISDIR(facts.st_mode) && !S_ISREG(facts.st_mode));
}

/* A pipe can be read only once, so there is no looking into it. */
static bool holds_sketches(const char *path) {
  return is_pipe(path) || hdf5_has_signature(path) || bbtools_file_has_signature(path);
}

static spate_status add_sketch_file(spate_sketches *queries, const spate_sketches *references,
                                    const char *path) {
  struct sketch_header header;
  struct team *team = &queries->context->team;
  spate_status status = sketches_read(team, path, false, &header, &queries->table);
  if (status == SPATE_ERROR_INPUT && team->rank == 0 && is_pipe(path))
    error_set("%s (a pipe is read as BBTools' text, so give sequence as a file)",
              spate_error_message());
  TRY(status);
  pool_free(&queries->table.pool, header.blacklist.keys);
  return check_comparable(&header, path, &references->table.made, references->source);
}

/* Neighbouring sequence files are sketched together, so that ranks and threads share them. */
static spate_status add_inputs(spate_sketches *queries, const spate_sketch_options *options) {
  SCOPED_POOL(scratch);
  struct team *team = &queries->context->team;
  uint64_t count = options->path_count;
  bool *is_sketched;
  TRY(HOST_ARRAY(&scratch, is_sketched, count));
  for (uint64_t i = 0; team->rank == 0 && i < count; i++)
    is_sketched[i] = holds_sketches(options->paths[i]);
  TRY(team_broadcast(team, is_sketched, count * sizeof *is_sketched, 0));
  for (uint64_t first = 0, end = 0; end <= count; first = ++end) {
    while (end < count && !is_sketched[end])
      end++;
    if (end < count && options->name)
      return FAIL(SPATE_ERROR_INPUT, "%s holds sketches, and only sequence is pooled under a name",
                  options->paths[end]);
    spate_sketch_options part = *options;
    part.paths = count ? options->paths + first : NULL;
    part.path_count = end - first;
    part.list = end == count ? options->list : NULL;
    if (part.path_count || part.list || !count)
      TRY(sketches_add_genomes(queries, &part));
    if (end < count)
      TRY(add_sketch_file(queries, options->like_sketches, options->paths[end]));
  }
  return SPATE_OK;
}

static spate_status create_queries(const spate_sketches *references,
                                   const spate_sketch_options *given, spate_sketches **queries) {
  spate_context *context = references->context;
  spate_sketch_options options;
  TRY(options_adopt(&options, sizeof options, given));
  if (options.checkpoint)
    return FAIL(SPATE_ERROR_INPUT, "queries take no checkpoint; sketch a long job first");
  options.like_sketches = references;
  TRY(sketches_start(context, "the queries", queries));
  TRACK_INPUTS(&(*queries)->inputs);
  TRY(choose_parameters(*queries, &options));
  TRY(add_inputs(*queries, &options));
  return sketches_complete(*queries);
}

spate_status spate_sketches_create_queries(const spate_sketches *references,
                                           const spate_sketch_options *options,
                                           spate_sketches **queries) {
  ENTER_CONTEXT(references->context);
  *queries = NULL;
  return sketches_finish(references->context, create_queries(references, options, queries),
                         queries);
}
