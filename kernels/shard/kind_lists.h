/* Merging parallel edges of numbered kinds. A pass is sorted with each kind's number below its
 * column. An arc with several kinds then gets a list of them, and its place in that becomes the
 * only mask among its repeats, so that the pass can end as any other. */
#pragma once

#include "kernels/shard/rows.h"
#include "kernels/shard/shard_view.h"

struct kind_pass {
  struct pass_keys sorted;
  uint32_t kind_bits;
  uint64_t *places; /* in the pass's lists */
};

struct key_by_kind_args {
  struct kind_pass of;
};

OPERATION(key_by_kind, i) {
  const struct pass_keys *keys = &args->of.sorted;
  keys->keys[i] = keys->keys[i] << args->of.kind_bits | (uint32_t)keys->payloads[i];
}

/* The repeats of one key, which are parallel edges of one kind. */
struct kind_run {
  uint64_t end;  /* 0 unless they start at the place that was asked for */
  bool is_first; /* of the arc's kinds */
  bool is_last;
};

PORTABLE struct kind_run kind_run_at(const struct kind_pass *pass, uint64_t i) {
  const uint64_t *keys = pass->sorted.keys;
  uint64_t count = pass->sorted.pass.arcs;
  struct kind_run run = {0, true, true};
  if (i == count || (i > 0 && keys[i] == keys[i - 1]))
    return run;
  for (run.end = i + 1; run.end < count && keys[run.end] == keys[i];)
    run.end++;
  run.is_first = i == 0 || (keys[i] ^ keys[i - 1]) >> pass->kind_bits;
  run.is_last = run.end == count || (keys[i] ^ keys[run.end]) >> pass->kind_bits;
  return run;
}

/* Over the pass's arcs and one more. Scanned, the marks say where each listed kind goes. */
struct mark_listed_args {
  struct kind_pass of;
};

OPERATION(mark_listed, i) {
  struct kind_run run = kind_run_at(&args->of, i);
  args->of.places[i] = !(run.is_first && run.is_last);
}

struct write_lists_args {
  struct kind_pass of;
  uint32_t listed_before;
  uint32_t *lists;
  double *weights;    /* optional: the least of each listed kind */
  uint64_t *arc_keys; /* the keys without their kinds */
};

OPERATION(write_lists, first) {
  const struct pass_keys *sorted = &args->of.sorted;
  struct kind_run run = kind_run_at(&args->of, first);
  args->arc_keys[first] = sorted->keys[first] >> args->of.kind_bits;
  if (run.is_first && run.is_last)
    return;
  uint64_t place = args->of.places[first];
  uint32_t word = run.is_first ? MORE_KINDS | (args->listed_before + (uint32_t)place) : 0;
  uint64_t lightest = UINT64_MAX;
  args->lists[place] = (uint32_t)sorted->payloads[first] | (run.is_last ? 0 : MORE_KINDS);
  for (uint64_t i = first; i < run.end; i++) {
    lightest = min_u64(lightest, rank_in(sorted, sorted->payloads[i]));
    sorted->payloads[i] = sorted->payloads[i] >> 32 << 32 | word;
  }
  if (args->weights)
    args->weights[place] = weight_of_rank(lightest, sorted->wide);
}
