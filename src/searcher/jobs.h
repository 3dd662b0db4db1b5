/* A list of searches, divided among the groups of ranks that each hold a copy of the graph.
 *
 *   TRY(query_take_for_jobs(searcher, "pairs", given));
 *   TRY(HOST_ARRAY(&searcher->result.pool, lengths, count));
 *   TRY(jobs_run(searcher, count, "pairs", search_next_pairs, &state, &seconds));
 *   TRY(jobs_join(searcher, lengths, count));
 *
 * A worker is handed the group's own searcher, `searcher->copy`, which has the shards, the query,
 * the workspaces and the group's team. It must use no other. The result stays with the searcher of
 * all ranks. With one group the two are the same. */
#pragma once

#include "src/searcher/searcher.h"

/* One group's part of the list. */
struct jobs {
  uint32_t groups;
  uint32_t group;
  uint64_t count;
  uint64_t done;
};

/* Local. */
struct jobs jobs_of_group(const spate_searcher *searcher, uint64_t total);

/* Where in the list a group's job is. Each takes one of every `groups` in a row, at a place that
 * turns at random, so that no pattern in the list can load one group. */
static inline uint64_t job_place(const struct jobs *jobs, uint64_t job) {
  return job * jobs->groups + (jobs->group + mix_u64(job) % jobs->groups) % jobs->groups;
}

/* The job of a group at about that place, and whether it is really there. */
static inline bool job_at(const struct jobs *jobs, uint64_t place, uint64_t *job) {
  *job = place / jobs->groups;
  return job_place(jobs, *job) == place;
}

/* Collective on a group. Does some of the jobs from `jobs->done` on, and adds them to it. A call
 * should last milliseconds to seconds, and must not read the input. */
typedef spate_status (*job_worker)(spate_searcher *copy, struct jobs *jobs, void *user);

/* Collective. Calls the worker until the jobs are done or any group has failed, and reports the
 * progress and the time left; `noun` is a plural. Sets the searcher's `info.busiest_group`, and
 * `*seconds` to the longest that any group worked. */
spate_status jobs_run(spate_searcher *searcher, uint64_t total, const char *noun, job_worker worker,
                      void *user, double *seconds);

/* Of a list that is run in parts. */
struct job_progress {
  const char *noun;
  uint64_t total;
  uint64_t before; /* the running part */
  double start;    /* in clock_seconds */
};

/* Collective. jobs_run for a part of that many. */
spate_status jobs_run_part(spate_searcher *searcher, uint64_t count,
                           const struct job_progress *progress, job_worker worker, void *user,
                           double *seconds);

/* Collective on a group. Does the job at this place of the list. */
typedef spate_status (*job_checker)(spate_searcher *copy, uint64_t place, void *user);

/* Collective. For work that sweeps the input, which all groups must do together and equally often
 * for each job. A group that has run out of jobs does the list's last again. */
spate_status jobs_run_in_step(spate_searcher *searcher, uint64_t total, const char *noun,
                              job_checker checker, void *user);

/* Collective. Gives all groups the 8-byte items that each filled for its jobs, and left as zero
 * bits for the others'. All ranks of a group must bring the same. */
spate_status jobs_join(spate_searcher *searcher, void *items, uint64_t count);
