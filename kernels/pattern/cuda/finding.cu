/* The twins of the operations that find nodes. Rows are shared as by a ROW_OPERATION. But a warp
 * stays for many, so that it seldom touches the list's cursor, and the tally only once. */
#include "kernels/pattern/product.h"
#include "kernels/shard/cuda/row_operation.cuh"

/* More blocks would leave a thread too few registers. */
enum { BLOCK_WARPS = ITEM_THREADS / 32, BLOCKS_PER_PROCESSOR = 4 };

DEVICE struct finder start_finder(void) {
  __shared__ struct gathered_nodes gathered[BLOCK_WARPS];
  struct finder finder = {&gathered[threadIdx.x / 32], {}};
  finder.gathered->count = 0;
  __syncwarp();
  return finder;
}

/* For the whole warp. */
DEVICE void list_gathered(const struct product *product, struct finder *finder, uint32_t least) {
  __syncwarp();
  uint32_t count = from_lane(min_u32(finder->gathered->count, GATHERED_NODES), 0);
  if (count < least)
    return;
  uint64_t place = from_lane(lane() ? 0 : atomic_add_u64(&product->tally->nodes, count), 0);
  for (uint32_t i = lane(); i < count; i += 32)
    list_node(product, &finder->tally, place + i, finder->gathered->nodes[i]);
  finder->gathered->count = 0;
  __syncwarp();
}

DEVICE void end_finder(const struct product *product, struct finder *finder) {
  struct node_tally *tally = &finder->tally;
  list_gathered(product, finder, 1);
  for (int distance = 16; distance; distance /= 2) {
    tally->states |= __shfl_down_sync(ALL_LANES, tally->states, distance);
    tally->matches += __shfl_down_sync(ALL_LANES, tally->matches, distance);
    tally->targets += __shfl_down_sync(ALL_LANES, tally->targets, distance);
    for (int against = 0; against < 2; against++)
      tally->arcs[against] += __shfl_down_sync(ALL_LANES, tally->arcs[against], distance);
  }
  if (lane() == 0)
    publish_tally(product->tally, tally);
}

DEVICE uint64_t in_all_lanes(uint64_t bits) {
  for (int distance = 16; distance; distance /= 2)
    bits &= __shfl_xor_sync(ALL_LANES, bits, distance);
  return bits;
}

/* A warp takes `width` items at a time, so that few of them still spread over the device. */
template <typename Args, auto row_of, auto visit>
static __global__ void __launch_bounds__(ITEM_THREADS, BLOCKS_PER_PROCESSOR)
    find_in_rows(const __grid_constant__ Args args, uint64_t count, uint32_t width) {
  const struct piece_queue *queue = &args.product.queue;
  struct finder finder = start_finder();
  for (uint64_t first = grid_warp() * width; first < count; first += grid_warps() * width) {
    uint64_t item = first + lane();
    struct arc_range row =
        lane() < width && item < count ? row_of(&args, &finder, item) : arc_range{};
    if (row.length && row.length <= THREAD_ARCS)
      visit(&args, &finder, item, row, 0, 1);
    for (uint32_t lanes = lanes_where(row.length > THREAD_ARCS);; lanes &= lanes - 1) {
      list_gathered(&args.product, &finder, GATHERED_NODES / 2);
      if (!lanes)
        break;
      /* The first piece may make the others needless. */
      uint32_t owner = lowest_bit(lanes);
      struct arc_range whole = row_from_lane(row, owner);
      uint64_t open = visit(&args, &finder, first + owner,
                            {whole.begin, min_u32(whole.length, PIECE_ARCS)}, lane(), 32);
      if (whole.length > PIECE_ARCS && in_all_lanes(open) && lane() == owner)
        queue_pieces(queue->pieces, queue->count, rest_of_row(row, PIECE_ARCS), (uint32_t)item,
                     PIECE_ARCS);
    }
  }
  end_finder(&args.product, &finder);
}

template <typename Args, auto visit>
static __global__ void __launch_bounds__(ITEM_THREADS, BLOCKS_PER_PROCESSOR)
    find_in_pieces(const __grid_constant__ Args args) {
  const struct piece_queue *queue = &args.product.queue;
  struct finder finder = start_finder();
  for (uint32_t i = grid_warp(); i < *queue->count; i += grid_warps()) {
    struct row_piece piece = queue->pieces[i];
    visit(&args, &finder, piece.row, arcs_of(piece), lane(), 32);
    list_gathered(&args.product, &finder, GATHERED_NODES / 4);
  }
  end_finder(&args.product, &finder);
}

template <typename Args, auto row_of, auto visit>
static void find_nodes(struct device *device, const Args *args, uint64_t count) {
  const struct piece_queue *queue = &args->product.queue;
  unsigned most = BLOCKS_PER_PROCESSOR * device->processors;
  unsigned blocks = (unsigned)min_u64(divide_up(count, BLOCK_WARPS), most);
  if (count == 0)
    return;
  if (queue->pieces)
    device_fill(device, queue->count, 0, sizeof *queue->count);
  find_in_rows<Args, row_of, visit><<<blocks, ITEM_THREADS, 0, stream_of(device)>>>(
      *args, count, (uint32_t)min_u64(divide_up(count, blocks * BLOCK_WARPS), 32));
  if (queue->pieces)
    find_in_pieces<Args, visit><<<most, ITEM_THREADS, 0, stream_of(device)>>>(*args);
}

DEVICE uint64_t admit_nodes_arcs(const admit_nodes_args *, struct finder *, uint64_t,
                                 struct arc_range, uint32_t, uint32_t) {
  return 0;
}

#define DEFINE_FINDING(name)                                                                       \
  void cuda_##name(struct device *device, const name##_args *args, uint64_t count) {               \
    find_nodes<name##_args, name##_row, name##_arcs>(device, args, count);                         \
  }

DEFINE_FINDING(admit_nodes)
DEFINE_FINDING(push_nodes)
DEFINE_FINDING(pull_nodes)
