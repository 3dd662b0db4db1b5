/* The ranks share the body if it is an uncompressed list of numbers; otherwise rank 0 parses it
 * and scatters the edges. */
#include "src/import/text_body.h"

#include "io/input_copies.h"
#include "src/ids/numeric_ids.h"

/* The first rank with a warning speaks for all. */
static spate_status relay_warning(struct team *team, char warning[ERROR_MESSAGE_BYTES]) {
  uint64_t earlier;
  uint64_t all;
  TRY(team_prefix(team, *warning != 0, &earlier, &all));
  if (all == 0)
    return SPATE_OK;
  uint64_t speaker = *warning && !earlier ? (uint64_t)team->rank : 0;
  TRY(team_sum(team, &speaker));
  TRY(team_broadcast(team, warning, ERROR_MESSAGE_BYTES, (int)speaker));
  team_warn(team, "%s", warning);
  return SPATE_OK;
}

/* Rank 0 has held the file open since it read the head, and each rank has now opened its name. */
static spate_status check_same_file(const struct text_job *job) {
  TRY(team_agree(job->team, SPATE_OK));
  return job->team->rank == 0 ? input_file_check_name(input_stream_file(job->reader.stream))
                              : SPATE_OK;
}

/* A change explains whatever else went wrong. */
static spate_status check_unchanged(const struct text_job *job, const struct input_file *own) {
  TRY(team_agree(job->team, input_file_check(own)));
  return team_agree(job->team, job->team->rank == 0
                                   ? input_file_check(input_stream_file(job->reader.stream))
                                   : SPATE_OK);
}

static spate_status parse_share(struct text_job *job, bool *met_name) {
  SCOPED_POOL(scratch);
  const struct text_layout *layout = &job->layout;
  uint64_t bytes = layout->file_bytes - min_u64(layout->body_start, layout->file_bytes);
  struct share own = team_share(job->team, bytes);
  uint64_t start = layout->body_start + own.first;
  uint64_t end = start + own.count;
  struct line_reader reader;
  struct edge_parser parser = {job->team,
                               &reader,
                               layout,
                               &job->list,
                               .shares_file = true,
                               .met_name = job->scatter.kept.has_names};
  TRY(line_reader_open_range(&reader, &scratch, job->opening->path, start, end,
                             start == layout->body_start));
  struct input_file file = input_file_of(reader.name, reader.descriptor);
  TRY(team_agree(job->team, check_same_file(job)));
  TRY(input_compare_copies(job->team, &file, (struct guarded_bytes){0}));
  spate_status status = parse_body(&parser);
  TRY(check_unchanged(job, &file));
  job->entries = parser.entries;
  uint64_t earlier;
  uint64_t all;
  TRY(team_prefix(job->team, parser.met_name, &earlier, &all));
  *met_name = all > 0;
  /* A rank that stopped at a name may have an earlier fault ahead of it. */
  TRY(team_agree(job->team, earlier && status == SPATE_ERROR_INPUT ? SPATE_OK : status));
  for (enum doubt doubt = 0; !*met_name && doubt < DOUBT_COUNT; doubt++)
    TRY(relay_warning(job->team, parser.doubts[doubt]));
  return SPATE_OK;
}

static spate_status parse_whole_body(void *user) {
  struct text_job *job = user;
  struct edge_parser parser = {job->team, &job->reader, &job->layout, &job->list};
  TRY(parse_body(&parser));
  for (enum doubt doubt = 0; doubt < DOUBT_COUNT; doubt++)
    if (*parser.doubts[doubt])
      team_warn(job->team, "%s", parser.doubts[doubt]);
  job->entries = parser.entries;
  return SPATE_OK;
}

spate_status collect_edges(struct text_job *job) {
  if (job->team->size > 1 && job->layout.file_bytes && job->layout.body == BODY_ROWS) {
    bool met_name;
    TRY(parse_share(job, &met_name));
    if (!met_name)
      return scatter_hand_over(&job->scatter);
    edge_list_clear(&job->list);
    job->entries = 0;
  }
  TRY(scatter_run(&job->scatter, parse_whole_body, job));
  return scatter_hand_over(&job->scatter);
}

spate_status settle_vertices(struct text_job *job, uint32_t *vertices) {
  spate_graph *graph = job->opening->graph;
  if (job->layout.declares_vertices) {
    *vertices = (uint32_t)job->layout.vertices;
    graph->ids.first = 1;
    return SPATE_OK;
  }
  if (job->list.has_names) {
    TRY(scatter_name_vertices(&job->scatter, graph));
    *vertices = (uint32_t)graph->ids.count;
  } else {
    TRY(number_vertices(graph, &job->list, vertices));
  }
  if (*vertices == 0)
    return FAIL(SPATE_ERROR_INPUT, "%s is empty: it has no edge and no vertex", job->opening->name);
  return SPATE_OK;
}
