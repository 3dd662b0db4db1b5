#include "partition/ranks/context.h"

#include <omp.h>

#include "base/fault.h"
#include "base/watchdog.h"
#include "partition/ranks/placement.h"

static spate_status equip(spate_context *context, const spate_context_options *options) {
  TRY(watchdog_start(&context->team, &context->pool, options->stuck, options->notice_user));
  context->sharded_tables = options->sharded_tables;
  team_expect_same(&context->team, "context options",
                   HASH_OF(options->exchange, options->sharded_tables));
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

spate_status spate_context_create(MPI_Comm comm, const spate_context_options *given,
                                  spate_context **context) {
  *context = NULL;
  int started = 0;
  MPI_Initialized(&started);
  if (!started)
    return FAIL(SPATE_ERROR_INPUT, "call MPI_Init_thread before spate_context_create");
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

struct thread_settings context_enter(const spate_context *context) {
  struct thread_settings callers = {context->device.is_gpu, NULL, omp_get_max_threads()};
  if (callers.has_gpu)
    callers.driver_context = cuda_swap_context(context->device.driver_context);
  if (context->info.threads > 0)
    omp_set_num_threads(context->info.threads);
  return callers;
}

void context_leave(const struct thread_settings *callers) {
  if (callers->has_gpu)
    (void)cuda_swap_context(callers->driver_context);
  omp_set_num_threads(callers->threads);
}

void spate_context_free(spate_context *context) {
  if (!context)
    return;
  ENTER_CONTEXT(context);
  exchange_close(&context->exchange);
  if (context->device.memory)
    context->device.memory->close(&context->device);
  team_close(&context->team);
  pool_release(&context->pool);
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
    status = apertures_reserve(&context->exchange.apertures, &context->team, &context->device,
                               aperture_bytes(0));
  if (status != SPATE_OK)
    exchange_close(*exchange);
  return status;
}
