/* An order is right if the components have a number each, from 0 up, which all their vertices
 * bear, and no arc of the input leads to a lower one. */
#include "kernels/strong/validate_order.h"
#include "partition/graph/edge_reader.h"
#include "src/algorithms/strong/strong.h"

struct checker {
  spate_searcher *searcher;
  const uint32_t *orders;
  struct spread slabs;
  uint32_t *fault; /* on the device */
};

static spate_status report(const struct checker *checker, const char *text) {
  uint32_t fault;
  TRY(device_download(checker->searcher->device, &fault, checker->fault, sizeof fault));
  if (!fault)
    return SPATE_OK;
  return FAIL(SPATE_ERROR_VALIDATION,
              "the order of the components of %s is wrong: stored index %u %s",
              checker->searcher->graph->edges.name, NO_VERTEX - fault, text);
}

static spate_status check_numbers(const struct checker *checker, const struct components *found) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = checker->searcher;
  struct device *device = searcher->device;
  uint64_t count = checker->slabs.count;
  struct router router = router_for(searcher->context, &scratch, checker->slabs.total);
  struct spread places = spread_evenly(searcher->team, found->totals.components);
  struct check_places_args args = {found->labels, checker->orders, .first = checker->slabs.first,
                                   .fault = checker->fault};
  stored_index *holders;
  TRY(DEVICE_ARRAY(device, &scratch, holders, places.count));
  TRY(DEVICE_ARRAY(device, &scratch, args.orders_of_labels, count));
  TRY(DEVICE_ARRAY(device, &scratch, args.labels_of_orders, count));
  TRY(spread_store(&router, &places,
                   (struct message){count, plain_words(args.orders), {plain_words(args.labels)}},
                   TABLES(plain_words(holders))));
  TRY(spread_look_up(&router, &places, holders, args.orders, count, args.labels_of_orders));
  TRY(spread_look_up(&router, &checker->slabs, args.orders, args.labels, count,
                     args.orders_of_labels));
  TWIN(device, check_places)(device, &args, count);
  return report(checker, "does not have a number that is its whole component's and no other's");
}

static spate_status check_arcs(const struct checker *checker) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = checker->searcher;
  struct device *device = searcher->device;
  struct edge_reader reader;
  struct check_rises_args args = {.forwards = follows_forwards(searcher),
                                  .backwards = follows_backwards(searcher),
                                  .fault = checker->fault};
  TRY(query_reader_open(&reader, &scratch, searcher, 0));
  TRY(DEVICE_ARRAY(device, &scratch, args.of_sources, reader.loaded.count));
  TRY(DEVICE_ARRAY(device, &scratch, args.of_targets, reader.loaded.count));
  for (uint64_t round = 0; round < reader.rounds; round++) {
    TRY(edge_reader_read(&reader, round, &args.batch));
    TRY(spread_look_up(&reader.router, &checker->slabs, checker->orders, args.batch.sources,
                       args.batch.count, args.of_sources));
    TRY(spread_look_up(&reader.router, &checker->slabs, checker->orders, args.batch.targets,
                       args.batch.count, args.of_targets));
    TWIN(device, check_rises)(device, &args, args.batch.count);
    edge_reader_report(&reader, round, "validating the order");
  }
  return report(checker, "has an arc to an earlier component");
}

spate_status order_validate(spate_searcher *searcher, const struct components *found,
                            const uint32_t *orders) {
  SCOPED_POOL(scratch);
  struct checker checker = {searcher, orders,
                            spread_evenly(searcher->team, searcher->info.vertices)};
  TRY(DEVICE_ZEROS(searcher->device, &scratch, checker.fault, 1));
  TRY(check_numbers(&checker, found));
  return check_arcs(&checker);
}
