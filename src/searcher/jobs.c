#include "src/searcher/jobs.h"

#include <inttypes.h>

#include "base/clock.h"

struct jobs jobs_of_group(const spate_searcher *searcher, uint64_t total) {
  struct jobs jobs = {max_u32(searcher->groups.count, 1), searcher->groups.own};
  jobs.count = total / jobs.groups;
  jobs.count += job_place(&jobs, jobs.count) < total;
  return jobs;
}

static void report_progress(struct team *team, const char *verb, const char *noun, uint64_t done,
                            uint64_t total, double start) {
  if (done == 0 || done == total || clock_seconds() - start < 1) /* too soon to tell the pace */
    return;
  uint64_t left = (uint64_t)((clock_seconds() - start) * (double)(total - done) / (double)done) + 1;
  team_progress(team, "%s %" PRIu64 " of %" PRIu64 " %s; about %" PRIu64 ":%02d:%02d left", verb,
                done, total, noun, left / 3600, (int)(left / 60 % 60), (int)(left % 60));
}

static spate_status compare_group_times(spate_searcher *searcher, double *seconds) {
  double sum = *seconds;
  TRY(team_reduce(searcher->team, &sum, 1, MPI_DOUBLE, MPI_SUM));
  TRY(team_reduce(searcher->team, seconds, 1, MPI_DOUBLE, MPI_MAX));
  searcher->copy->info.busiest_group = sum > 0 ? *seconds * searcher->team->size / sum : 1;
  return SPATE_OK;
}

spate_status jobs_run(spate_searcher *searcher, uint64_t total, const char *noun, job_worker worker,
                      void *user, double *seconds) {
  struct job_progress progress = {noun, total, .start = clock_seconds()};
  return jobs_run_part(searcher, total, &progress, worker, user, seconds);
}

spate_status jobs_run_part(spate_searcher *searcher, uint64_t count,
                           const struct job_progress *progress, job_worker worker, void *user,
                           double *seconds) {
  spate_searcher *copy = searcher->copy;
  struct jobs jobs = jobs_of_group(searcher, count);
  struct group_progress all = {0};
  spate_status status = SPATE_OK;
  *seconds = 0;
  TRY(team_agree(searcher->team, SPATE_OK));
  while (all.jobs_done < count && !all.failures) {
    if (status == SPATE_OK && jobs.done < jobs.count) {
      double before = clock_seconds();
      status = worker(copy, &jobs, user);
      *seconds += clock_seconds() - before;
    }
    if (copy == searcher) {
      TRY(team_agree(copy->team, status));
      all.jobs_done = jobs.done;
    } else {
      status = team_finish(copy->team, status);
      struct group_progress own = {jobs.done, status != SPATE_OK};
      TRY(groups_share_progress(&searcher->groups, own, own.failures || jobs.done == jobs.count,
                                &all));
    }
    report_progress(searcher->team, "searched", progress->noun, progress->before + all.jobs_done,
                    progress->total, progress->start);
  }
  TRY(status);
  return compare_group_times(searcher, seconds);
}

spate_status jobs_run_in_step(spate_searcher *searcher, uint64_t total, const char *noun,
                              job_checker checker, void *user) {
  spate_searcher *copy = searcher->copy;
  struct jobs jobs = jobs_of_group(searcher, total);
  double start = clock_seconds();
  for (uint64_t job = 0; job * jobs.groups < total; job++) {
    TRY(team_agree(searcher->team, SPATE_OK));
    report_progress(searcher->team, "validated", noun, job * jobs.groups, total, start);
    TRY(finish_in_group(searcher, checker(copy, min_u64(job_place(&jobs, job), total - 1), user)));
  }
  return SPATE_OK;
}

spate_status jobs_join(spate_searcher *searcher, void *items, uint64_t count) {
  if (searcher->copy == searcher)
    return SPATE_OK;
  return team_reduce(&searcher->groups.counterparts, items, count, MPI_UINT64_T, MPI_BOR);
}
