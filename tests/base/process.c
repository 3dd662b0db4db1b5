/* Contexts in a process that is somebody else's. Each test starts without MPI. */
#include <omp.h>
#include <signal.h>
#include <sys/wait.h>

#include "tests/algorithms/oracle.h"

CPU_SUITE(guests)

static const spate_context_options ON_TWO_THREADS = {
    .size = sizeof(spate_context_options), SPATE_BACKEND_CPU, .threads = 2};

/* Large enough to start OpenMP's threads, and from a file that stays open. */
static struct loaded load_grid(spate_context *context) {
  spate_generate_options grid = {.size = sizeof grid, SPATE_GENERATOR_GRID, .scale = 14};
  struct loaded loaded;
  CHECK_OK(spate_graph_generate(context, &grid, &loaded.graph));
  CHECK_OK(spate_graph_save(loaded.graph, "grid.h5"));
  spate_graph_free(loaded.graph);
  CHECK_OK(spate_graph_open(context, "grid.h5", NULL, &loaded.graph));
  CHECK_OK(spate_searcher_create(loaded.graph, NULL, &loaded.searcher));
  return loaded;
}

static spate_status search(struct loaded loaded) {
  spate_query query = QUERY_FROM(0);
  const spate_bfs_result *result;
  TRY(spate_bfs(loaded.searcher, &query, &result));
  CHECK_EQUAL(result->max_depth, 2 * 127);
  return SPATE_OK;
}

/* Gives the exit status of a child that runs the body and then exits as a program does. */
static int in_a_child(int (*body)(void *user), void *user) {
  pid_t child = fork();
  if (child == 0) {
    alarm(30);
    exit(body(user));
  }
  int status;
  CHECK(waitpid(child, &status, 0) == child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void ignore(int number) {
  (void)number;
}

/* In any order. */
static uint64_t hash_of_environment(void) {
  uint64_t sum = 0;
  for (char **entry = environ; *entry; entry++)
    sum += hash_of_text(*entry);
  return sum;
}

Test(process, starting_mpi_changes_no_variable_and_no_handler) {
  static const char *const step[] = {"SLURM_JOB_ID",        "SLURM_JOBID",    "SLURM_STEP_ID",
                                     "SLURM_STEPID",        "SLURM_NODELIST", "SLURM_PROCID",
                                     "SLURM_STEP_NUM_TASKS"};
  for (size_t i = 0; i < COUNT_OF(step); i++)
    setenv(step[i], "2", 1);
  unsetenv("OMPI_MCA_ess_singleton_isolated");
  (void)signal(SIGINT, ignore);
  (void)signal(SIGABRT, SIG_DFL);
  uint64_t before = hash_of_environment();
  spate_context *context;
  CHECK_OK(spate_context_create_alone(&ON_TWO_THREADS, &context));
  CHECK(hash_of_environment() == before);
  CHECK(signal(SIGINT, SIG_DFL) == ignore && signal(SIGABRT, SIG_DFL) == SIG_DFL);
  CHECK(waitpid(-1, NULL, WNOHANG) < 0); /* no daemon */
  int level;
  MPI_Query_thread(&level);
  CHECK(level >= MPI_THREAD_SERIALIZED);
  for (size_t i = 0; i < COUNT_OF(step); i++)
    unsetenv(step[i]);
  CHECK_EQUAL(integer_at(spate_json(ON_CPU(2), "components grid:4"), "ranks"), 2);
  spate_context_free(context);
  MPI_Finalize();
}

struct handles {
  spate_context *context;
  struct loaded loaded;
};

static void check_refused_and_free(struct handles *held, const char *cause) {
  spate_context *other;
  spate_graph *graph;
  spate_searcher *searcher;
  CHECK_REFUSED(search(held->loaded), cause);
  CHECK_REFUSED(spate_context_create_alone(NULL, &other), cause);
  CHECK_REFUSED(spate_context_create_fortran(0, NULL, &other), cause);
  CHECK_REFUSED(spate_graph_open(held->context, "grid.h5", NULL, &graph), cause);
  CHECK_REFUSED(spate_searcher_create(held->loaded.graph, NULL, &searcher), cause);
  CHECK_REFUSED(spate_graph_save(held->loaded.graph, "copy.h5"), cause);
  unload(&held->loaded);
  spate_context_free(held->context);
}

static int use_inherited_handles(void *held) {
  check_refused_and_free(held, "was forked after MPI had started");
  _exit(7); /* what it could not free would count as leaked */
}

Test(process, a_forked_child_and_a_finalised_mpi_are_refused) {
  struct handles held;
  CHECK_OK(spate_context_create_alone(&ON_TWO_THREADS, &held.context));
  held.loaded = load_grid(held.context);
  CHECK_OK(search(held.loaded));
  CHECK_EQUAL(in_a_child(use_inherited_handles, &held), 7);
  CHECK_OK(search(held.loaded));
  MPI_Finalize();
  check_refused_and_free(&held, "MPI has been finalised");
}

static int note_the_end(MPI_Comm comm, int key, void *value, void *user) {
  (void)comm, (void)key, (void)value, (void)user;
  FILE *ends = fopen("ends", "a");
  return ends && fputs("end\n", ends) >= 0 && fclose(ends) == 0 ? MPI_SUCCESS : MPI_ERR_OTHER;
}

static int do_nothing(void *user) {
  (void)user;
  return 0;
}

static int start_fork_and_exit(void *user) {
  spate_context *context;
  int key;
  CHECK_OK(spate_context_create_alone(&ON_TWO_THREADS, &context));
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, note_the_end, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  spate_context_free(context);
  return in_a_child(do_nothing, user);
}

Test(process, mpi_ends_at_exit_and_not_in_a_forked_child) {
  CHECK_EQUAL(in_a_child(start_fork_and_exit, NULL), 0);
  assert_file_is("ends", "end\n");
}

Test(process, a_handle_without_our_mpi_is_of_another_library) {
  spate_context *context;
  CHECK_REFUSED(spate_context_create_fortran(0, NULL, &context),
                "seems to be of another MPI library");
}

RANK_TEST(guests, come_by_a_fortran_handle_or_alone) {
  int threads = omp_get_max_threads();
  spate_context_options options = {.size = sizeof options, SPATE_BACKEND_CPU, .threads = 5};
  spate_context *all;
  spate_context *alone;
  CHECK_OK(spate_context_create_fortran(MPI_Comm_c2f(MPI_COMM_WORLD), &options, &all));
  setenv("OMP_NUM_THREADS", "3", 1);
  options.threads = 0;
  CHECK_OK(spate_context_create_alone(&options, &alone));
  CHECK(all->info.ranks == context->info.ranks && all->info.threads == 5);
  CHECK(alone->info.ranks == 1 && alone->info.threads == 3);
  CHECK(alone->info.device == -1 && !alone->info.stream);
  CHECK_EQUAL(omp_get_max_threads(), threads);
  spate_context_free(all);
  spate_context_free(alone);

  options.picks_device = true;
  CHECK_REFUSED(spate_context_create_alone(&options, &alone), "GPU 0 was picked");
  CHECK_REFUSED(spate_context_create_fortran(MPI_Comm_c2f(MPI_COMM_NULL), NULL, &all),
                "the communicator is null");
  SKIP_IF(context->info.ranks != 2, "two ranks are needed");
  MPI_Comm between;
  MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - context->info.rank, 0, &between);
  CHECK_REFUSED(spate_context_create_fortran(MPI_Comm_c2f(between), NULL, &all),
                "inter-communicator");
  MPI_Comm_free(&between);
}
