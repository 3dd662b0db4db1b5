/* Launching the search that runs in one kernel. */
#include "src/algorithms/bfs/engine/traversal.h"

/* In a graph with long rows, the first levels are likely to explode. */
enum { SKEWED_BURST_DEPTH = 8 };

static struct resident_search describe_search(struct traversal *traversal,
                                              const struct policy *policy) {
  const struct part *part = traversal->parts;
  const struct search_settings *settings = &traversal->settings;
  uint32_t burst_row = max_u32(min_u32(policy->graph.longest_out, settings->hub_degree), 1);
  uint64_t ids = numbering_ids(&traversal->sharded->numbering);
  uint32_t windows = settings->window_ids ? (uint32_t)divide_up(ids, settings->window_ids) : 0;
  return (struct resident_search){
      .search = part->search,
      .policy = *policy,
      .sources = traversal->goal.sources,
      .visited = {part->visited[0], part->visited[1]},
      .frontiers = {part->frontiers[0], part->frontiers[1]},
      .queues = {part->queues[0], part->queues[1]},
      .state = traversal->resident_state,
      .records = traversal->records,
      .record_capacity = settings->record_capacity,
      .offers = traversal->offers,
      .window_ids = windows ? (uint32_t)round_up(divide_up(ids, windows), WINDOW_UNIT) : 0,
      .windows = windows,
      .burst_levels = settings->burst_levels,
      .narrow_frontier = largest_unplanned_frontier(policy, burst_row),
      .burst_from_depth = long_rows_end(traversal) ? SKEWED_BURST_DEPTH : 0,
      .long_rows_end = long_rows_end(traversal),
  };
}

spate_status run_resident(struct traversal *traversal, const struct policy *policy) {
  struct device *device = traversal->device;
  struct course *course = &traversal->course;
  struct launch_report *report = traversal->report;
  const struct plan *plan;
  TRY(part_plan(traversal, traversal->parts, PROGRAM_RESIDENT, &plan));
  struct resident_search search = describe_search(traversal, policy);
  searcher_mark(traversal->searcher, 0);
  for (bool over = false; !over; search.resumes = true) {
    programs_of(device)->run_resident(device, plan, &search);
    searcher_mark(traversal->searcher, 1);
    device_copy(device, &report->state, traversal->resident_state, sizeof report->state);
    TRY(device_download(device, report->records, traversal->records, sizeof report->records));
    course->progress = report->state.progress;
    over = search_is_over(policy, &course->progress);
    TRY(take_records(traversal, search.first_record, over, report->state.end_nanoseconds));
    search.first_record = course->progress.depth;
    if (!over && interrupt_is_raised()) {
      device_fill(device, traversal->resident_state, 0, sizeof *traversal->resident_state);
      return interrupt_status();
    }
  }
  course->final_visited = report->state.current_visited;
  course->totals.seconds = searcher_seconds(traversal->searcher);
  return SPATE_OK;
}
