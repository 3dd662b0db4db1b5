/* What the native module's files share. It mirrors the C interface, and python/spate shapes it.
 * All of this is called under one lock. */
#pragma once

#include <deque>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <string>
#include <vector>

#include "spate.h"

namespace nb = nanobind;

using any_vector = nb::ndarray<nb::ro, nb::ndim<1>>;
template <class T>
using host_vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/* `agreed` if all ranks raise it. */
[[noreturn]] void fail(spate_status status, const std::string &message, bool agreed = false);

inline void check_local(spate_status status) {
  if (status != SPATE_OK)
    fail(status, spate_error_message());
}

/* Runs a call that may be long, without the GIL. */
template <class Call> void run_released(Call call) {
  spate_status status = SPATE_OK;
  {
    nb::gil_scoped_release released;
    status = call();
  }
  if (status != SPATE_OK)
    fail(status, spate_error_message(), true);
}

template <class T> struct handle {
  T *pointer = nullptr;
  spate_context *context = nullptr;
  std::vector<any_vector> borrowed;

  [[nodiscard]] T *get() const {
    if (pointer == nullptr)
      fail(SPATE_ERROR_INPUT, "it has been closed");
    return pointer;
  }

  /* Runs `call(pointer, arguments...)`. A rank that failed in Python never gets here, and meets
   * this vote with its error. */
  template <class Call, class... Arguments>
  void collective(Call call, Arguments... arguments) const {
    T *self = get();
    run_released([&] {
      bool alone = spate_context_get_info(context)->ranks == 1;
      spate_status status = alone ? SPATE_OK : spate_context_agree(context, SPATE_OK, nullptr);
      return status == SPATE_OK ? call(self, arguments...) : status;
    });
  }

  /* The same for a call whose last argument takes another handle. */
  template <class Made, class Call, class... Arguments>
  handle<Made> make(Call call, Arguments... arguments) const {
    handle<Made> made{nullptr, context};
    collective(call, arguments..., &made.pointer);
    return made;
  }
};

using context_handle = handle<spate_context>;

template <class T>
nb::class_<handle<T>> bind_handle(nb::module_ &module, const char *name, void (*release)(T *)) {
  return nb::class_<handle<T>>(module, name).def("free", [release](handle<T> &self) {
    {
      nb::gil_scoped_release released;
      release(self.pointer);
    }
    self = {};
  });
}

/* A method for a collective call that takes only a path. */
template <class T, auto call> void with_path(const handle<T> &self, const nb::bytes &path) {
  self.collective(call, path.c_str());
}

/* Keyword arguments into an option struct, whose pointers last as long as this does. A keyword
 * that is missing or None leaves its field alone. */
class keywords {
public:
  explicit keywords(nb::dict given) : given_(std::move(given)) {}

  template <class T> void take(const char *name, T &field) const {
    using stored = std::conditional_t<std::is_enum_v<T>, int, T>;
    nb::handle value = find(name);
    stored number{};
    if (value && !nb::try_cast(value, number))
      refuse(name, value);
    if (value)
      field = static_cast<T>(number);
  }

  template <class T> void take(const char *name, const T *&values, uint64_t &count) {
    if (nb::handle value = find(name)) {
      auto array = nb::cast<host_vector<T>>(value, false);
      values = array.data();
      count = array.size();
      arrays.emplace_back(array);
    }
  }

  void take(const char *name, spate_sketches *&field) const {
    if (nb::handle value = find(name))
      field = nb::cast<const handle<spate_sketches> &>(value).get();
  }

  void take(const char *name, const spate_sketches *&field) const {
    take(name, const_cast<spate_sketches *&>(field));
  }

  void take(const char *name, bool &field) const;
  void take(const char *name, const char *&field);
  void take(const char *name, const char *const *&texts, uint64_t &count);
  void take(const char *name, spate_array &field);

  [[nodiscard]] nb::handle find(const char *name) const;

  std::vector<any_vector> arrays; /* all that were taken */

private:
  [[noreturn]] static void refuse(const char *name, nb::handle value);
  const char *text_of(const char *name, nb::handle value);

  nb::dict given_;
  std::vector<nb::object> kept_;
  std::deque<std::vector<const char *>> lists_;
};

/* For functions with `keywords given` and `options`; and with a dict `out` and a pointer `from`. */
#define TAKE(field) given.take(#field, options.field)
#define TAKE_LIST(field, count) given.take(#field, options.field, options.count)
#define PUT(field) out[#field] = to_python(from->field)

spate_query query_of(keywords &given);
spate_array array_of(const any_vector &array);

/* Bytes that are no UTF-8 survive, as in os.fsdecode. NULL gives None. */
nb::object to_python(const char *text);
nb::list to_python(const char *const *texts, uint64_t count);

template <class T> nb::object to_python(T number) {
  return nb::cast(static_cast<std::conditional_t<std::is_enum_v<T>, int, T>>(number));
}

/* A NumPy array of its own. */
template <class T> nb::object to_python(const T *values, uint64_t count) {
  static const T nothing{};
  nb::ndarray<nb::numpy, const T> view(count == 0 ? &nothing : values, {count});
  return view.cast(nb::rv_policy::copy);
}

/* For a context. `interrupted` runs Python's signal handlers, and leaves what one raises for
 * `fail`. */
void notice(void *user, spate_notice kind, const char *line);
bool interrupted(void *user);

void bind_calls(nb::module_ &module);
void bind_contexts(nb::module_ &module);
void bind_frames(nb::module_ &module);
void bind_graphs(nb::module_ &module);
void bind_searches(nb::module_ &module);
void bind_subgraphs(nb::module_ &module);
void bind_genomes(nb::module_ &module);
