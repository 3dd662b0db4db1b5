/* Launching the search that runs in one kernel, and reading its records. */
#include "src/traverse/traversal.h"

/* In a graph with long rows, the first levels are likely to explode. */
enum { SKEWED_BURST_DEPTH = 8 };

static struct resident_search describe_search(struct traversal *traversal,
                                              const struct policy *policy) {
  const struct part *part = traversal->parts;
  const struct search_settings *settings = &traversal->settings;
  uint32_t long_rows_end =
      traversal->sharded->numbering.longer_ends[bit_width(settings->hub_degree) - 1];
  uint32_t burst_row = max_u32(min_u32(policy->graph.longest_out, settings->hub_degree), 1);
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
      .burst_blocks = settings->burst_blocks,
      .burst_levels = settings->burst_levels,
      .burst_frontier =
          min_u32(settings->burst_frontier, largest_unplanned_frontier(policy, burst_row)),
      .burst_from_depth = long_rows_end ? SKEWED_BURST_DEPTH : 0,
      .long_rows_end = long_rows_end,
  };
}

/* Takes `count` of the launch's records, of which `written` are there. */
static spate_status take_records(struct traversal *traversal, uint32_t count, uint32_t written) {
  SCOPED_POOL(scratch);
  const struct resident_report *report = traversal->report;
  const struct level_record *records = report->records;
  if (written > COUNT_OF(report->records)) {
    struct level_record *all;
    TRY(HOST_ARRAY(&scratch, all, written));
    TRY(device_download(traversal->device, all, traversal->records, written * sizeof *all));
    records = all;
  }
  for (uint32_t i = 0; i < count; i++) {
    uint32_t end = i + 1 < written ? records[i + 1].nanoseconds : report->state.end_nanoseconds;
    TRY(add_level(traversal,
                  (struct level_entry){.frontier = records[i].vertices,
                                       .stages = records[i].stages,
                                       .seconds = 1e-9 * (end - records[i].nanoseconds)}));
  }
  return SPATE_OK;
}

spate_status run_resident(struct traversal *traversal, const struct policy *policy) {
  struct device *device = traversal->device;
  struct course *course = &traversal->course;
  struct resident_report *report = traversal->report;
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
    /* A launch that must be resumed has not expanded its last frontier. */
    uint32_t written =
        course->progress.reached ? course->progress.depth - search.first_record + 1 : 0;
    TRY(take_records(traversal, over ? written : written - 1, written));
    search.first_record = course->progress.depth;
  }
  course->final_visited = report->state.current_visited;
  course->totals.seconds = searcher_seconds(traversal->searcher);
  return SPATE_OK;
}
