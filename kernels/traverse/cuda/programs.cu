/* The GPU's plans, and each program launched alone. */
#include "kernels/traverse/cuda/programs.cuh"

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
  return cuda_resident_kernel();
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

static spate_status make_plan(struct device *device, const struct plan_shape *shape,
                              struct plan *plan) {
  *plan = {shape->program, kernel_of(shape->program), useful_blocks(device, shape), MOST_THREADS,
           0};
  cudaFuncAttributes attributes;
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
  return SPATE_OK;
}

static void run_stage(struct device *device, const struct plan *plan, enum stage stage,
                      const struct search *search, const struct level *level) {
  void *arguments[] = {&stage, (void *)search, (void *)level};
  (void)cudaLaunchKernel(plan->kernel, plan->blocks, plan->threads, arguments, plan->shared_bytes,
                         stream_of(device));
}

static void run_resident(struct device *device, const struct plan *plan,
                         const struct resident_search *given) {
  struct resident_search search = *given;
  search.burst_blocks = min_u32(search.burst_blocks, plan->blocks);
  void *arguments[] = {&search};
  (void)cudaLaunchCooperativeKernel(plan->kernel, plan->blocks, plan->threads, arguments,
                                    plan->shared_bytes, stream_of(device));
}

const struct program_operations cuda_program_operations = {make_plan, run_stage, run_resident};
