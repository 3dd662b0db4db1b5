/* Checks of an installation and of a job's placement. */
#pragma once

#include "partition/ranks/context.h"

enum { DOCTOR_TEXT_BYTES = 256 };

struct rank_place {
  char host[DOCTOR_TEXT_BYTES];
  char device[DOCTOR_TEXT_BYTES];
  char gpu_uuid[DOCTOR_TEXT_BYTES];
  char gpu_list[DOCTOR_TEXT_BYTES]; /* CUDA_VISIBLE_DEVICES */
  int gpu;                          /* among the visible ones; -1 on the CPU */
  int visible_gpus;
  int threads;
  uint64_t free_bytes; /* this rank's share */
};

/* Of an all-gather, as the slowest rank saw it. */
struct link_speed {
  double latency_seconds;
  double bytes_per_second; /* that each rank receives */
  uint64_t slot_bytes;
};

/* Of validated searches by one exchange. */
struct search_speed {
  const char *exchange;
  double narrow_level_seconds; /* of a mesh */
  double wide_search_seconds;  /* of a whole Kronecker graph */
};

enum { DOCTOR_SCALE = 20 }; /* of both graphs */

/* Collective steps: the caller enters the context, and ends each with team_finish. */

/* `places` has room for every rank. */
spate_status doctor_places(spate_context *context, struct rank_place *places);
spate_status doctor_check_kernel(struct device *device);
spate_status doctor_check_gather(spate_context *context, struct link_speed *speed);
spate_status doctor_check_all_to_all(spate_context *context);

/* A whole collective call. For a context with the peer exchange: by that, or else by the all-gather
 * that it replaces. */
spate_status doctor_check_searches(spate_context *context, bool between_peers,
                                   struct search_speed *speed);

/* Writes a file in that folder from all ranks, reads it back and removes it. */
spate_status doctor_check_hdf5(struct team *team, const char *folder);
