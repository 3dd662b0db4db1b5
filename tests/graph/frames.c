/* Graphs and ids in Arrow's columns, laid out by hand. tests/python has those of Arrow's own. */
#include "tests/algorithms/checks.h"
#include "tests/graph/dump.h"

CPU_SUITE(frames)

#define CHUNK(length_, offset_, ...)                                                               \
  ((struct ArrowArray){length_, -1, offset_, COUNT_OF(((const void *[]){__VA_ARGS__})),            \
                       .buffers = (const void *[]){__VA_ARGS__}})

/* The last rank gives the rows, and the others none. */
#define COLUMN(format, name, ...)                                                                  \
  ((spate_frame_column){&(struct ArrowSchema){format, name}, (struct ArrowArray[]){__VA_ARGS__},   \
                        is_last_rank(context) ? COUNT_OF(((struct ArrowArray[]){__VA_ARGS__}))     \
                                              : 0})

static spate_status from_frame(spate_context *context, const spate_frame *frame,
                               spate_graph **graph) {
  const spate_edge_views views = {sizeof views, .frame = frame};
  return spate_graph_from_views(context, &views, graph);
}

RANK_TEST(frames, numbers_come_in_and_go_out) {
  spate_frame frame = {
      sizeof frame,
      COLUMN("s", "from", CHUNK(1, 1, (uint8_t[]){2}, (int16_t[]){0, 900}),
             CHUNK(1, 0, NULL, (int16_t[]){-4})),
      COLUMN("g", "to", CHUNK(2, 0, NULL, (double[]){-4, 1e12})),
      COLUMN("b", "paved", CHUNK(2, 3, NULL, (uint8_t[]){8})),
      COLUMN("d:5,1,32", "km", CHUNK(2, 0, NULL, (int32_t[]){25, -5})),
  };
  spate_graph *graph;
  CHECK_OK(from_frame(context, &frame, &graph));
  CHECK_TEXT(dump_graph(graph),
             "-4 900 1000000000000 | -4>1000000000000:False=-0.5 900>-4:True=2.5");
  CHECK_TEXT(spate_graph_get_info(graph)->weight, "km");
  spate_vertex found[2] = {0, 2};
  CHECK_OK(spate_graph_find_column(graph, &frame.targets, found));
  CHECK(found[0] == 0 && found[1] == 2);
  struct ArrowArray ids;
  int8_t vertices[] = {1, -1, 3};
  CHECK_REFUSED(
      spate_graph_export_ids(graph, &(spate_array){vertices, 3, 1, SPATE_TYPE_INT8}, &ids),
      "no index 3");
  CHECK_OK(spate_graph_export_ids(graph, &(spate_array){vertices, 2, 1, SPATE_TYPE_INT8}, &ids));
  spate_graph_free(graph);
  CHECK(ids.length == 2 && memcmp(ids.buffers[1], (int64_t[]){900, 0}, 16) == 0);
  ids.release(&ids);
  frame.targets = COLUMN("C", "to", CHUNK(2, 0, (uint8_t[]){1}, (uint8_t[]){1, 2}));
  CHECK_REFUSED(from_frame(context, &frame, &graph), "column 'to' has no value in row 1");
  frame.targets = COLUMN("C", "to", CHUNK(1, 0, NULL, (uint8_t[]){1}));
  CHECK_REFUSED(from_frame(context, &frame, &graph), "'to' has 1 rows, but 'from' has 2");
}

RANK_TEST(frames, names_come_in_and_go_out) {
  uint32_t views[] = {2, 0, 0, 0, 13, 0, 0, 2};
  memcpy(&views[1], "cy", 2);
  const spate_frame frame = {
      sizeof frame,
      COLUMN("u", "from", CHUNK(2, 1, NULL, (int32_t[]){0, 1, 4, 6}, "-anncy")),
      COLUMN("vu", "to", CHUNK(2, 0, NULL, views, "--thirteen-long", (int64_t[]){15})),
  };
  spate_graph *graph;
  CHECK_OK(from_frame(context, &frame, &graph));
  CHECK_TEXT(dump_graph(graph), "ann cy thirteen-long | ann>cy cy>thirteen-long");
  struct ArrowArray ids;
  CHECK_OK(spate_graph_export_ids(
      graph, &(spate_array){(int32_t[]){1, -1, 0}, 3, 1, SPATE_TYPE_INT32}, &ids));
  spate_graph_free(graph);
  CHECK(memcmp(ids.buffers[1], (int64_t[]){0, 2, 2, 5}, 32) == 0);
  CHECK(memcmp(ids.buffers[2], "cyann", 5) == 0);
  ids.release(&ids);
  views[7] = 3;
  CHECK_REFUSED(from_frame(context, &frame, &graph), "row 1 that leads outside its buffers");
}
