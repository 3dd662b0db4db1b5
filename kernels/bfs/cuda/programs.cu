/* The GPU's plans, and each program launched alone. */
#include "kernels/bfs/cuda/programs.cuh"

#include "kernels/bfs/relay.h"

template <enum program program>
static __global__ void __launch_bounds__(MOST_THREADS, 1)
    program_kernel(enum stage stage, const __grid_constant__ struct search search,
                   const __grid_constant__ struct level level) {
  run_stage_in_block<program>(stage, search, level);
}

static const void *kernel_of(enum program wanted) {
#define MATCH_PROGRAM(stage, program, function)                                                    \
  if (wanted == (program))                                                                         \
    return (const void *)program_kernel<program>;
  STAGES(MATCH_PROGRAM)
  return cuda_resident_kernel(false);
}

/* Blocks beyond the work only make barriers slower. */
static uint32_t useful_blocks(const struct device *device, const struct plan_shape *shape) {
  enum { ARCS_PER_BLOCK = 1 << 13, WORDS_PER_BLOCK = 64 };
  if (shape->program == PROGRAM_QUEUE_LEN_INIT ||
      shape->program == PROGRAM_FRONTIER_WORD_BLOCK_OFFSETS)
    return 1;
  return (uint32_t)min_u64(device->processors,
                           shape->arcs / ARCS_PER_BLOCK + shape->words / WORDS_PER_BLOCK + 1);
}

/* A grid barrier needs all of a launch's blocks on the card at once. */
static spate_status check_resident_fits(const struct device *device, const struct plan *plan,
                                        uint32_t processors) {
  int cooperates;
  int per_processor;
  TRY_CUDA(cudaDeviceGetAttribute(&cooperates, cudaDevAttrCooperativeLaunch, device->ordinal));
  if (!cooperates)
    return FAIL(SPATE_ERROR_DEVICE,
                "%s cannot launch cooperative kernels, which a search needs; "
                "--backend cpu works without",
                device->name);
  TRY_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_processor, plan->kernel,
                                                         (int)plan->threads, plan->shared_bytes));
  if (plan->blocks == 0 || plan->blocks > (uint32_t)per_processor * processors)
    return FAIL(SPATE_ERROR_DEVICE,
                "the search kernel does not fit on %s: it needs %u blocks at once, of %u threads "
                "and %u bytes of shared memory each, but its %u multiprocessors hold %d each",
                device->name, max_u32(plan->blocks, 1), plan->threads, plan->shared_bytes,
                processors, per_processor);
  return SPATE_OK;
}

static spate_status make_plan(struct device *device, const struct plan_shape *shape,
                              struct plan *plan) {
  *plan = {shape->program, kernel_of(shape->program), useful_blocks(device, shape), MOST_THREADS,
           0};
  uint32_t processors = device->processors / max_u32(shape->sharing_parts, 1);
  cudaFuncAttributes attributes;
  if (shape->program == PROGRAM_RESIDENT && shape->sharing_parts) {
    /* Relays need the same blocks on every rank, whatever its shard. */
    *plan = {shape->program, cuda_superstep_kernel(), processors, MOST_THREADS, 0};
    TRY_CUDA(cudaFuncGetAttributes(&attributes, cuda_relay_kernel()));
  }
  TRY_CUDA(cudaFuncGetAttributes(&attributes, plan->kernel)); /* this also loads the kernel */
  if (shape->program == PROGRAM_QUEUE_LEN_INIT)
    plan->threads = 32;
  if (shape->program != PROGRAM_SPARSE_DENSE && shape->program != PROGRAM_RESIDENT)
    return SPATE_OK;

  int limit;
  TRY_CUDA(
      cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, device->ordinal));
  uint32_t room = (uint32_t)limit - (uint32_t)attributes.sharedSizeBytes;
  if (plan->threads * LIST_BYTES_PER_THREAD > room)
    plan->threads /= 2;
  plan->shared_bytes = plan->threads * LIST_BYTES_PER_THREAD;
  TRY_CUDA(cudaFuncSetAttribute(plan->kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                (int)plan->shared_bytes));
  if (plan->kernel == cuda_resident_kernel(false)) /* its other form needs no more room */
    TRY_CUDA(cudaFuncSetAttribute(cuda_resident_kernel(true),
                                  cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  (int)plan->shared_bytes));
  return shape->program == PROGRAM_RESIDENT ? check_resident_fits(device, plan, processors)
                                            : SPATE_OK;
}

static void run_stage(struct device *device, const struct plan *plan, enum stage stage,
                      const struct search *search, const struct level *level) {
  void *arguments[] = {&stage, (void *)search, (void *)level};
  (void)cudaLaunchKernel(plan->kernel, plan->blocks, plan->threads, arguments, plan->shared_bytes,
                         stream_of(device));
}

static void run_resident(struct device *device, const struct plan *plan,
                         const struct resident_search *search) {
  void *arguments[] = {(void *)search};
  (void)cudaLaunchCooperativeKernel(cuda_resident_kernel(search_is_plain(&search->search)),
                                    plan->blocks, plan->threads, arguments, plan->shared_bytes,
                                    stream_of(device));
}

static void run_superstep(struct device *device, const struct plan *plans,
                          const struct shared_search *shared, const struct launch_order *order) {
  const struct plan *plan = &plans[PROGRAM_RESIDENT];
  void *arguments[] = {(void *)shared, (void *)order};
  (void)cudaLaunchCooperativeKernel(plan->kernel, plan->blocks, plan->threads, arguments,
                                    plan->shared_bytes, stream_of(device));
}

static void run_relay(struct device *device, uint32_t blocks, const struct relay_launch *launch) {
  void *arguments[] = {(void *)launch};
  (void)cudaLaunchKernel(cuda_relay_kernel(), blocks, MOST_THREADS, arguments, 0,
                         stream_of(device));
}

const struct program_operations cuda_program_operations = {
    make_plan, run_stage, run_resident, 1U << PROGRAM_RESIDENT, run_superstep, run_relay};
