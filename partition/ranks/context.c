#include "partition/ranks/context.h"

#include <omp.h>
#include <pthread.h>

#include "base/fault.h"
#include "base/process.h"
#include "base/same_options.h"
#include "base/watchdog.h"
#include "io/table/picked_columns.h"
#include "partition/ranks/placement.h"

static const double INTERRUPT_SECONDS = 0.05;

static spate_status equip(spate_context *context, const spate_context_options *options) {
  TRY(HOST_ARRAY(&context->pool, context->interrupt, 1));
  *context->interrupt =
      (struct interrupt){options->interrupted, options->notice_user, INTERRUPT_SECONDS};
  TRY(watchdog_start(&context->team, &context->pool, options->stuck, options->notice_user));
  EXPECT_SAME_OPTIONS(&context->team, "context options", *options, NOT_COMPARED(options->notice),
                      NOT_COMPARED(options->notice_user), NOT_COMPARED(options->stuck),
                      NOT_COMPARED(options->interrupted), NOT_COMPARED(options->threads),
                      NOT_COMPARED(options->device), NOT_COMPARED(options->picks_device));
  return place_rank(context, options);
}

static spate_status build_context(struct team *team, const spate_context_options *options,
                                  spate_context **made) {
  struct pool pool = {0};
  spate_context *context = NULL;
  spate_status status = team_agree(team, HOST_ARRAY(&pool, context, 1));
  if (status != SPATE_OK || !context) {
    pool_release(&pool);
    team_close(team);
    return status;
  }
  context->pool = pool;
  context->team = *team;
  status = team_finish(&context->team, equip(context, options));
  if (status == SPATE_OK)
    *made = context;
  else
    spate_context_free(context);
  return status;
}

static spate_status check_communicator(MPI_Comm comm) {
  if (comm == MPI_COMM_NULL || !comm)
    return FAIL(SPATE_ERROR_INPUT,
                "the communicator is null, has been freed, or is of another MPI library");
  int joins_two_groups = 0;
  MPI_Comm_test_inter(comm, &joins_two_groups);
  if (joins_two_groups)
    return FAIL(SPATE_ERROR_INPUT, "an inter-communicator cannot hold a graph; merge it first");
  return SPATE_OK;
}

spate_status spate_context_create(MPI_Comm comm, const spate_context_options *given,
                                  spate_context **context) {
  *context = NULL;
  TRY(process_check());
  if (!process_has_started_mpi())
    return FAIL(SPATE_ERROR_INPUT, "call MPI_Init_thread before spate_context_create");
  TRY(check_communicator(comm));
  spate_context_options options;
  TRY(options_adopt(&options, sizeof options, given));
  struct team team;
  spate_status status = team_open(&team, comm, &options);
  status = team_finish(&team, status);
  if (status != SPATE_OK) {
    team_close(&team);
    return status;
  }
  fault_arm(team.rank);
  return build_context(&team, &options, context);
}

static spate_status create_as_guest(MPI_Comm comm, const spate_context_options *options,
                                    spate_context **context) {
  int callers_threads = omp_get_max_threads();
  spate_status status = spate_context_create(comm, options, context);
  omp_set_num_threads(callers_threads);
  return status;
}

spate_status spate_context_create_alone(const spate_context_options *options,
                                        spate_context **context) {
  /* MPI lets only one thread at a time make a collective call on a communicator. */
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  *context = NULL;
  TRY(process_start_mpi());
  pthread_mutex_lock(&lock);
  spate_status status = create_as_guest(MPI_COMM_SELF, options, context);
  pthread_mutex_unlock(&lock);
  return status;
}

spate_status spate_context_create_fortran(int64_t comm, const spate_context_options *options,
                                          spate_context **context) {
  *context = NULL;
  TRY(process_check());
  if (process_has_started_mpi())
    return create_as_guest(comm == (MPI_Fint)comm ? MPI_Comm_f2c((MPI_Fint)comm) : MPI_COMM_NULL,
                           options, context);
  char library[MPI_NAME_BYTES];
  process_name_mpi(library);
  return FAIL(SPATE_ERROR_INPUT,
              "Spate's MPI (%s) has not been started, so the communicator seems to be of another "
              "MPI library; build both with the same one",
              library);
}

/* Threads that wait for one that has lost its core to CUDA's start would undo the overlap. */
static int threads_to_use(const spate_context *context) {
  int threads = context->info.threads;
  return threads - (context->gpu_start && threads > 2 && threads >= omp_get_num_procs());
}

/* A forked child gets as far as its first vote, with no thread and no device. */
struct thread_settings context_enter(const spate_context *context) {
  bool is_forked = process_is_forked();
  struct thread_settings callers = {context->device.is_gpu && !is_forked, NULL,
                                    omp_get_max_threads(),
                                    interrupt_swap(context->interrupt, true)};
  if (callers.has_gpu)
    callers.driver_context = cuda_swap_context(context->device.driver_context);
  if (context->info.threads > 0)
    omp_set_num_threads(is_forked ? 1 : threads_to_use(context));
  process_count_call(1);
  return callers;
}

void context_leave(const struct thread_settings *callers) {
  if (callers->has_gpu)
    (void)cuda_swap_context(callers->driver_context);
  omp_set_num_threads(callers->threads);
  interrupt_swap(callers->interrupt, false);
  process_count_call(-1);
}

spate_status spate_context_take_gpu(spate_context *context) {
  ENTER_CONTEXT(context);
  return take_deferred_gpu(context);
}

spate_context context_like(const spate_context *context) {
  spate_context like = *context;
  like.pool = (struct pool){0};
  like.exchange = like.small_exchange = (struct exchange){0};
  like.plan_cache = NULL;
  return like;
}

static void close_exchanges(spate_context *context) {
  exchange_close(&context->exchange);
  exchange_close(&context->small_exchange);
}

void context_release(spate_context *context) {
  close_exchanges(context);
  team_close(&context->team);
  pool_release(&context->pool);
}

void spate_context_free(spate_context *context) {
  if (!context || process_is_forked())
    return;
  join_gpu_start(context);
  ENTER_CONTEXT_TO_FREE(context);
  close_exchanges(context);
  if (context->device.memory)
    context->device.memory->close(&context->device);
  team_close(&context->team);
  pool_release(&context->pool);
}

spate_status spate_context_agree(spate_context *context, spate_status status, const char *message) {
  ENTER_CONTEXT(context);
  return team_finish(&context->team,
                     status == SPATE_OK ? status : FAIL(status, "%s", message ? message : ""));
}

spate_status spate_context_pick_columns(spate_context *context, const char *path,
                                        const char *columns) {
  if (!path)
    return FAIL(SPATE_ERROR_INPUT, "the path of a table is NULL");
  return pick_columns(&context->team, &context->pool, path, columns);
}

const spate_context_info *spate_context_get_info(const spate_context *context) {
  return &context->info;
}

spate_status context_exchange(spate_context *context, struct exchange **exchange) {
  *exchange = &context->exchange;
  if (context->exchange.team)
    return SPATE_OK;
  spate_status status =
      exchange_open(*exchange, &context->team, &context->device, context->carrier);
  if (status == SPATE_OK && context->info.exchange == SPATE_EXCHANGE_PEER) /* to refuse early */
    status = peer_buffers_reserve(&context->exchange.peer_buffers, &context->team, &context->device,
                                  peer_buffer_bytes(0));
  if (status != SPATE_OK)
    exchange_close(*exchange);
  return status;
}
