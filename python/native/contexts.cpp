/* Contexts. */
#include <cstdio>
#include <unistd.h>

#include "python/native/binding.h"

/* The calling thread is inside MPI for good, so no exception can reach it. */
static void stuck(void * /*user*/, const char *message) {
  (void)fprintf(stderr, "spate: %s\n", message);
  _exit(SPATE_ERROR_COMMUNICATION);
}

static context_handle create(const nb::kwargs &arguments) {
  keywords given(arguments);
  spate_context_options options{sizeof options};
  TAKE(backend);
  TAKE(exchange);
  TAKE(threads);
  TAKE(device);
  TAKE(defers_gpu);
  TAKE(host_row_bytes);
  given.take("timeout", options.timeout_seconds);
  options.picks_device = given.find("device").is_valid();
  options.no_host_rows = given.find("host_row_bytes").is_valid() && options.host_row_bytes == 0;
  options.notice = notice;
  options.interrupted = interrupted;
  int64_t comm = 0;
  given.take("comm", comm);
  bool alone = !given.find("comm").is_valid();
  options.stuck = alone ? nullptr : stuck;
  spate_context *context = nullptr;
  run_released([&] {
    return alone ? spate_context_create_alone(&options, &context)
                 : spate_context_create_fortran(comm, &options, &context);
  });
  return {context, context};
}

static void take_gpu(const context_handle &self) {
  spate_context *context = self.get();
  run_released([&] { return spate_context_take_gpu(context); });
}

static nb::dict info(const context_handle &self) {
  const spate_context_info *from = spate_context_get_info(self.get());
  nb::dict out;
  PUT(rank);
  PUT(ranks);
  PUT(backend_name);
  PUT(exchange_name);
  PUT(device_name);
  PUT(threads);
  PUT(device);
  PUT(host_row_bytes);
  out["stream"] = reinterpret_cast<uintptr_t>(from->stream);
  return out;
}

static void agree(const context_handle &self, int status, const nb::bytes &text) {
  spate_context *context = self.get();
  const char *message = text.c_str();
  run_released(
      [&] { return spate_context_agree(context, static_cast<spate_status>(status), message); });
}

static nb::tuple slab(const context_handle &self, uint64_t rows) {
  uint64_t first = 0;
  uint64_t count = 0;
  spate_context_slab(self.get(), rows, &first, &count);
  return nb::make_tuple(first, count);
}

static void pick_columns(const context_handle &self, const nb::bytes &path,
                         const nb::kwargs &arguments) {
  keywords given(arguments);
  const char *columns = nullptr;
  given.take("columns", columns);
  check_local(spate_context_pick_columns(self.get(), path.c_str(), columns));
}

void bind_contexts(nb::module_ &module) {
  bind_handle(module, "Context", spate_context_free)
      .def_static("create", create)
      .def("take_gpu", take_gpu)
      .def("info", info)
      .def("agree", agree)
      .def("pick_columns", pick_columns)
      .def("host_room",
           [](const context_handle &self) { return spate_context_host_room(self.get()); })
      .def("slab", slab);
}
