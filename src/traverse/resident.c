/* Launching the search that runs in one kernel, and reading its records. */
#include "src/traverse/searcher.h"

/* In a graph with long rows, the first levels are likely to explode. */
enum { SKEWED_BURST_DEPTH = 8 };

static struct resident_search describe_search(spate_searcher *searcher,
                                              const struct policy *policy) {
  const struct part *part = searcher->parts;
  const struct search_settings *settings = &searcher->settings;
  uint32_t long_rows_end =
      searcher->sharded.numbering.longer_ends[bit_width(settings->hub_degree) - 1];
  uint32_t burst_row = max_u32(min_u32(policy->graph.longest_out, settings->hub_degree), 1);
  return (struct resident_search){
      .search = part->search,
      .policy = *policy,
      .sources = question_sources(searcher),
      .visited = {part->visited[0], part->visited[1]},
      .frontiers = {part->frontiers[0], part->frontiers[1]},
      .queues = {part->queues[0], part->queues[1]},
      .state = searcher->resident_state,
      .records = searcher->records,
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
static spate_status take_records(spate_searcher *searcher, uint32_t count, uint32_t written) {
  SCOPED_POOL(scratch);
  const struct resident_report *report = searcher->report;
  const struct level_record *records = report->records;
  if (written > COUNT_OF(report->records)) {
    struct level_record *all;
    TRY(HOST_ARRAY(&scratch, all, written));
    TRY(device_download(searcher->device, all, searcher->records, written * sizeof *all));
    records = all;
  }
  for (uint32_t i = 0; i < count; i++) {
    uint32_t end = i + 1 < written ? records[i + 1].nanoseconds : report->state.end_nanoseconds;
    TRY(add_level(searcher,
                  (struct level_entry){.frontier = records[i].vertices,
                                       .stages = records[i].stages,
                                       .seconds = 1e-9 * (end - records[i].nanoseconds)}));
  }
  return SPATE_OK;
}

spate_status run_resident(spate_searcher *searcher, const struct policy *policy) {
  struct device *device = searcher->device;
  struct answer *answer = &searcher->answer;
  struct resident_report *report = searcher->report;
  const struct plan *plan;
  TRY(part_plan(searcher, searcher->parts, PROGRAM_RESIDENT, &plan));
  struct resident_search search = describe_search(searcher, policy);
  device->memory->set_mark(device, searcher->marks[0]);
  for (bool over = false; !over; search.resumes = true) {
    programs_of(device)->run_resident(device, plan, &search);
    device->memory->set_mark(device, searcher->marks[1]);
    device_copy(device, &report->state, searcher->resident_state, sizeof report->state);
    TRY(device_download(device, report->records, searcher->records, sizeof report->records));
    answer->progress = report->state.progress;
    over = search_is_over(policy, &answer->progress);
    /* A launch that must be resumed has not expanded its last frontier. */
    uint32_t written =
        answer->progress.reached ? answer->progress.depth - search.first_record + 1 : 0;
    TRY(take_records(searcher, over ? written : written - 1, written));
    search.first_record = answer->progress.depth;
  }
  answer->final_visited = report->state.current_visited;
  answer->bfs.seconds =
      device->memory->seconds_between(device, searcher->marks[0], searcher->marks[1]);
  return SPATE_OK;
}
