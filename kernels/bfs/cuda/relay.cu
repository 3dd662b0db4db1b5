/* A level of a relay as a launch of its own, between two all-gathers. */
#include "kernels/bfs/cuda/relay.cuh"

#include "kernels/bfs/cuda/programs.cuh"

static __global__ void __launch_bounds__(MOST_THREADS, 1)
    relay_kernel(const struct relay_launch launch) {
  __shared__ struct shared_search shared;
  __shared__ struct superstep_state state;
  __shared__ struct relay_memory memory;
  const struct launch_order &order = launch.order;
  uint32_t start = (uint32_t)wide_nanoseconds();
  copy_words(shared, *launch.shared, threadIdx.x);
  copy_words(state, launch.memory->states[order.side ^ 1], blockDim.x - 1 - threadIdx.x);
  if (threadIdx.x == 0)
    memory.found = memory.calls = 0;
  __syncthreads();
  struct relay_view view = view_of(state, 0);
  bool applies = state.sequel == THEN_RELAY;
  view.sent = {order.side, order.segment_capacity};
  __syncthreads();
  if (applies)
    relay_level<false>(shared, view, memory, state);
  if (blockIdx.x == 0 && keeps_relay_state()) {
    state.launches++;
    launch.memory->states[order.side] = state;
    if (order.reports)
      report_sequel(&shared, &state);
    if (shared.profiles)
      shared.reports->busy_nanoseconds[order.side] = (uint32_t)wide_nanoseconds() - start;
  }
}

const void *cuda_relay_kernel(void) {
  return (const void *)relay_kernel;
}
