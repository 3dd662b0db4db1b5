/* Groups of ranks that each hold a copy of the graph, and divide a list of jobs. */
#include <unistd.h>

#include "src/searcher/jobs.h"
#include "tests/algorithms/oracle.h"

/* Four ranks are the fewest that make several groups of several. */
DECLARE_BODY(copies, ranks)
FORM(copies, ranks, cpu_3, ON_CPU(3))
FORM(copies, ranks, cpu_4, ON_CPU(4))
FORM(copies, ranks, gpu_nccl_4, ON_NCCL(4))
BODY(copies, ranks) {
  launch_suite(launch, "copies");
}

static spate_searcher *load_copies(spate_graph *graph, uint64_t shards) {
  spate_searcher_options options = {.size = sizeof options, .graph_shards = shards};
  spate_searcher *searcher;
  CHECK_OK(spate_searcher_create(graph, &options, &searcher));
  return searcher;
}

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
  struct plain_graph plain = plain_graph(60, 151);
  add_random_edges(&plain, &dice, 151);
  add_kinds(&plain, &dice);
  context->team.round_bytes = context->device.is_gpu ? 1 << 20 : 1024;
  struct loaded whole = load_plain(context, &plain, SPATE_DIRECTION_FORWARD);
  spate_searcher *searcher = load_copies(whole.graph, shards_for(context));
  CHECK_EQUAL(spate_searcher_get_info(searcher)->arcs, whole.searcher->info.arcs);
  CHECK_EQUAL(spate_searcher_get_info(searcher)->graph_shards, shards_for(context));
  spate_vertex sources[] = {3, 59, 0, 3, 17};
  spate_query query = {sizeof query, sources, COUNT_OF(sources), .allow_mask = 11,
                       .validates = true};
  const spate_each_result *each;
  CHECK_OK(spate_bfs_each(searcher, &query, &each));
  for (size_t i = 0; i < COUNT_OF(sources); i++) {
    spate_query one = query_from(&sources[i]);
    one.allow_mask = query.allow_mask;
    struct plain_tree tree = plain_bfs(&plain, SPATE_DIRECTION_FORWARD, &one);
    CHECK_EQUAL(each->reached[i], tree.reached);
    CHECK_EQUAL(each->depth_sums[i], tree.depth_sum);
  }
  const spate_bfs_result *single;
  CHECK_FAILS(spate_bfs(searcher, &query, &single), SPATE_ERROR_INPUT, "copies of the graph");
  spate_searcher_free(searcher);
  unload(whole);
}

RANK_TEST(copies, are_as_many_as_fit) {
  spate_graph *graph = small_grid(context);
  spate_searcher *searcher = load_copies(graph, SPATE_FEWEST_SHARDS);
  CHECK_EQUAL(spate_searcher_get_info(searcher)->graph_shards, 1);
  CHECK_EQUAL(spate_searcher_get_info(searcher)->arcs, 2 * 2 * 8 * 7);
  spate_searcher_free(searcher);
  spate_searcher_options options = {.size = sizeof options, .graph_shards = 5};
  CHECK_FAILS(spate_searcher_create(graph, &options, &searcher), SPATE_ERROR_INPUT, "must divide");
  spate_graph_free(graph);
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
  spate_graph *graph = small_grid(context);
  spate_searcher *searcher = load_copies(graph, shards_for(context));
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
  spate_searcher_free(searcher);
  spate_graph_free(graph);
}
