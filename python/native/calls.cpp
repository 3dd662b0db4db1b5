/* Calls into the library, one at a time, and its calls back into Python during one.
 *
 * A signal handler may raise between any two steps of Python code, so an `__enter__` and `__exit__`
 * written there would now and then leave the lock held. */
#include "python/native/binding.h"

/* The GIL guards these. */
static int depth = 0;
static bool calls_back = false;
static bool exits = false;

struct callback {
  nb::gil_scoped_acquire held;
  callback() {
    calls_back = true;
  }
  ~callback() {
    calls_back = false;
  }
};

void notice(void * /*user*/, spate_notice kind, const char *line) {
  callback scope;
  nb::error_scope interrupt_in_flight;
  try {
    nb::module_::import_("spate.calls")
        .attr("notice")(kind == SPATE_NOTICE_WARNING, to_python(line));
  } catch (nb::python_error &error) {
    /* Ctrl-C was seen inside the log's handler: have it seen again where the call can end. */
    if (error.matches(PyExc_KeyboardInterrupt))
      PyErr_SetInterrupt();
    else
      error.discard_as_unraisable("spate");
  }
}

bool interrupted(void * /*user*/) {
  callback scope;
  if (exits)
    PyErr_SetNone(PyExc_SystemExit);
  return PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0;
}

/* Its subclass has the `lock`, and a `finish` that runs before that is released. */
struct library_call {};

static void enter(nb::handle self) {
  nb::object lock = self.attr("lock");
  lock.attr("acquire")();
  if (calls_back) {
    lock.attr("release")();
    fail(SPATE_ERROR_INPUT, "a signal or log handler cannot use Spate in the middle of a call");
  }
  depth++;
}

static void leave(nb::handle self, const nb::args &raised) {
  auto release = [&] {
    depth--;
    self.attr("lock").attr("release")();
  };
  try {
    self.attr("finish")(raised[1], depth == 1);
  } catch (...) {
    release();
    throw;
  }
  release();
}

/* Python would kill a daemon thread as it returned from the library, and the process with it. */
static void lock_for_exit(nb::handle lock) {
  exits = true;
  lock.attr("acquire")();
  exits = false;
}

void bind_calls(nb::module_ &module) {
  nb::class_<library_call>(module, "Call")
      .def(nb::init<>())
      .def("__enter__", enter)
      .def("__exit__", leave);
  module.def("in_call", [] { return depth > 0; });
  module.def("lock_for_exit", lock_for_exit);
}
