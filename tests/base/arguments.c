/* Ranks that pass different arguments to a collective call are told so, and can go on. */
#include "base/same_options.h"
#include "tests/harness/ranks.h"

CPU_SUITE(arguments)

#define CHECK_NOTICED(call, what) CHECK_REFUSED(call, "all given the same " what)

struct some_options {
  size_t size;
  const char *text;
  const char *path;
  uint8_t bytes[16];
};

static spate_status compare_options(struct team *team, struct some_options options) {
  EXPECT_SAME_OPTIONS(team, "options", options, BY_TEXT(options.text), BY_PRESENCE(options.path));
  return team_finish(team, SPATE_OK);
}

RANK_TEST(arguments, every_byte_of_an_option_struct_counts_unless_it_has_a_stand_in) {
  struct team *team = &context->team;
  SKIP_IF(team->size == 1, "several ranks are needed");
  bool odd = is_last_rank(context);
  struct some_options same = {24U + odd, odd ? text_of("a") : "a", odd ? "/here/f" : "/there/f"};
  CHECK_OK(compare_options(team, same));
  for (size_t i = 0; i < sizeof same.bytes; i++) {
    struct some_options options = same;
    options.bytes[i] = odd;
    CHECK_NOTICED(compare_options(team, options), "options");
  }
  CHECK_NOTICED(compare_options(team, (struct some_options){.text = odd ? "a" : "b"}), "options");
  CHECK_NOTICED(compare_options(team, (struct some_options){.path = odd ? "a" : NULL}), "options");
}

RANK_TEST(arguments, of_contexts_and_graphs) {
  SKIP_IF(context->team.size == 1, "several ranks are needed");
  bool odd = is_last_rank(context);
  spate_context *other;
  spate_context_options settings = {.size = sizeof settings, .timeout_seconds = 60 + odd};
  CHECK_NOTICED(spate_context_create(MPI_COMM_WORLD, &settings, &other), "context options");
  const spate_estimate_result *estimate;
  spate_estimate_options sizes = {.size = sizeof sizes, 100, 1000, .undirected = odd};
  CHECK_NOTICED(spate_estimate(context, NULL, &sizes, &estimate), "options to estimate with");

  SCOPED_GRAPH graph = NULL;
  spate_generate_options shape = {.size = sizeof shape, .scale = 4, .seed = odd};
  CHECK_NOTICED(spate_graph_generate(context, &shape, &graph), "generator options");
  write_shared_file("edges.txt", "1 2\n");
  spate_import_options import = {.size = sizeof import, .columns = odd ? "2,1" : "1,2"};
  CHECK_NOTICED(spate_graph_open(context, "edges.txt", &import, &graph), "import options");
  const spate_import_options others[] = {{sizeof import, .separator = odd ? "blank" : NULL},
                                         {sizeof import, .comment = odd ? "x" : "y"},
                                         {sizeof import, .allow = odd ? "7" : "9"},
                                         {sizeof import, .as_typed = odd}};
  for (size_t i = 0; i < COUNT_OF(others); i++)
    CHECK_NOTICED(spate_graph_open(context, "edges.txt", &others[i], &graph), "import options");

  SCOPED_SEARCHER searcher = NULL;
  const spate_bfs_result *result;
  spate_query query = {.size = sizeof query, &(spate_vertex){0}, 1};
  spate_write_options writing = {.size = sizeof writing, .reached_only = odd};
  CHECK_OK(spate_graph_open(context, "edges.txt", NULL, &graph));
  CHECK_OK(spate_searcher_create(graph, NULL, &searcher));
  spate_sssp_options distances = {sizeof distances, .nearest = odd};
  CHECK_NOTICED(spate_sssp(searcher, &query, &distances, &(const spate_sssp_result *){0}), "query");
  CHECK_OK(spate_bfs(searcher, &query, &result));
  CHECK_NOTICED(spate_searcher_write(searcher, odd ? "d.h5" : "d.tsv", NULL), "type of output");
  CHECK_NOTICED(spate_searcher_write(searcher, "d.h5", &writing), "write options");
}

RANK_TEST(arguments, of_sketches) {
  SKIP_IF(context->team.size == 1, "several ranks are needed");
  bool odd = is_last_rank(context);
  write_shared_file("a.fa", random_genome(1, 3000, 100));
  const char *paths[] = {"a.fa", "a.fa"};
  spate_sketches *sketches;
  spate_sketch_options options = {.size = sizeof options, paths, 2, .k = odd ? 21 : 25};
  CHECK_NOTICED(spate_sketches_create(context, &options, &sketches), "sketch options");
  options.k = 25;
  uint64_t kmers, genomes;
  CHECK_NOTICED(spate_blacklist_derive(context, &options, 1U + odd, "b.fa", &kmers, &genomes),
                "sketch options");
  CHECK_OK(spate_sketches_create(context, &options, &sketches));
  spate_pairs *pairs;
  spate_compare_options comparing = {.size = sizeof comparing, .min_ani = odd ? 95 : 90};
  CHECK_NOTICED(spate_compare(sketches, &comparing, &pairs), "comparison");
  spate_dereplication *chosen;
  spate_dereplicate_options choosing = {.size = sizeof choosing, .ani = odd ? 95 : 90};
  CHECK_NOTICED(spate_dereplicate(sketches, &choosing, &chosen), "dereplication");
  spate_sketches_free(sketches);
  spate_merge_options merging = {.size = sizeof merging, paths, 1U + odd};
  CHECK_NOTICED(spate_sketches_merge(context, &merging, &sketches), "files to merge");
}
