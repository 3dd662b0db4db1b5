/* Groups of ranks that each hold a copy of the graph, and divide a list of jobs. */
#include "src/searcher/jobs.h"
#include "tests/algorithms/checks.h"

/* Four ranks are the fewest that make several groups of several. */
SUITE_FORM(copies, cpu_3, ON_CPU(3))
SUITE_FORM(copies, cpu_4, ON_CPU(4))
SUITE_FORM(copies, gpu_nccl_4, ON_NCCL(4))

static uint64_t shards_for(const spate_context *context) {
  return context->team.size == 4 ? 2 : 1;
}

static spate_graph *small_grid(spate_context *context) {
  spate_generate_options options = {
      .size = sizeof options, .generator = SPATE_GENERATOR_GRID, .scale = 6};
  spate_graph *graph;
  CHECK_OK(spate_graph_generate(context, &options, &graph));
  return graph;
}

RANK_TEST(copies, each_holds_all_edges) {
  struct dice dice = {7};
  struct plain_graph plain = uniform_graph(&dice, 60, 151);
  add_kinds(&plain, &dice);
  context->team.round_bytes = context->device.is_gpu ? 1 << 20 : 1024;
  SCOPED_LOADED whole = load_plain(context, &plain);
  SCOPED_SEARCHER searcher = load_copies(whole.graph, SPATE_DIRECTION_FORWARD, shards_for(context));
  CHECK_EQUAL(spate_searcher_get_info(searcher)->arcs, whole.searcher->info.arcs);
  CHECK_EQUAL(spate_searcher_get_info(searcher)->graph_shards, shards_for(context));
  spate_query query = QUERY_FROM(3, 59, 0, 3, 17);
  query.allow_mask = 11;
  query.validates = true;
  check_each(searcher, &plain, query);
  const spate_bfs_result *single;
  CHECK_REFUSED(spate_bfs(searcher, &query, &single), "copies of the graph");
}

RANK_TEST(copies, are_as_many_as_fit) {
  SCOPED_GRAPH graph = small_grid(context);
  spate_searcher *searcher = load_copies(graph, SPATE_DIRECTION_FORWARD, SPATE_FEWEST_SHARDS);
  CHECK_EQUAL(spate_searcher_get_info(searcher)->graph_shards, 1);
  CHECK_EQUAL(spate_searcher_get_info(searcher)->arcs, 2 * 2 * 8 * 7);
  spate_searcher_free(searcher);
  spate_searcher_options options = {.size = sizeof options, .graph_shards = 5};
  CHECK_REFUSED(spate_searcher_create(graph, &options, &searcher), "must divide");
}

enum { JOBS = 100, JOB_MICROSECONDS = 40000 };

/* Only the first group is slow. */
static spate_status note_place(spate_searcher *copy, struct jobs *jobs, void *user) {
  uint64_t place = job_place(jobs, jobs->done++);
  ((uint64_t *)user)[place] += place + 1;
  if (jobs->group > 0)
    return SPATE_OK;
  usleep(JOB_MICROSECONDS);
  return team_agree(copy->team, SPATE_OK);
}

static spate_status fail_in_last_rank(spate_searcher *copy, struct jobs *jobs, void *user) {
  const struct team *everyone = user;
  if (everyone->rank == everyone->size - 1)
    return FAIL(SPATE_ERROR_DEVICE, "it broke");
  jobs->done++;
  return team_agree(copy->team, SPATE_OK);
}

RANK_TEST(copies, wait_for_a_slow_group_and_stop_for_a_failed_one) {
  SCOPED_GRAPH graph = small_grid(context);
  SCOPED_SEARCHER searcher = load_copies(graph, SPATE_DIRECTION_FORWARD, shards_for(context));
  struct team *team = &context->team;
  uint64_t places[JOBS] = {0};
  double seconds;
  double timeout = team->timeout_seconds;
  CHECK_OK(team_agree(team, SPATE_OK));
  team->timeout_seconds = searcher->groups.counterparts.timeout_seconds = 1;
  CHECK_OK(jobs_run(searcher, JOBS, "jobs", note_place, places, &seconds));
  team->timeout_seconds = searcher->groups.counterparts.timeout_seconds = timeout;
  CHECK(seconds > 1 && spate_searcher_get_info(searcher)->busiest_group > 1.5);
  CHECK_OK(jobs_join(searcher, places, JOBS));
  for (uint64_t place = 0; place < JOBS; place++)
    CHECK_EQUAL(places[place], place + 1);

  CHECK_FAILS(
      team_finish(team, jobs_run(searcher, UINT32_MAX, "jobs", fail_in_last_rank, team, &seconds)),
      SPATE_ERROR_DEVICE, "it broke");
  const char *place = text_of("rank %d on ", team->size - 1);
  CHECK(strstr(spate_error_message(), place) == spate_error_message());
  CHECK(!strstr(spate_error_message() + 1, "rank "));
}
