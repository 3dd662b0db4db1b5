/* Values between Python and C. */
#include "python/native/binding.h"

#include <algorithm>
#include <cstring>
#include <future>

void fail(spate_status status, const std::string &message, bool agreed) {
  /* A signal handler that interrupted the call has left its exception. */
  nb::object raised = nb::none();
  if (PyErr_Occurred() != nullptr)
    raised = nb::borrow(nb::python_error().value());
  nb::object error = nb::module_::import_("spate.errors")
                         .attr("from_status")(static_cast<int>(status), to_python(message.c_str()),
                                              agreed, raised);
  PyErr_SetObject(error.type().ptr(), error.ptr());
  throw nb::python_error();
}

nb::object to_python(const char *text) {
  if (text == nullptr)
    return nb::none();
  auto length = static_cast<Py_ssize_t>(strlen(text));
  PyObject *decoded = PyUnicode_DecodeUTF8(text, length, "surrogateescape");
  if (decoded == nullptr)
    throw nb::python_error();
  return nb::steal(decoded);
}

nb::list to_python(const char *const *texts, uint64_t count) {
  nb::list list;
  for (uint64_t i = 0; i < count; i++)
    list.append(to_python(texts[i]));
  return list;
}

static spate_type type_of(nb::dlpack::dtype type) {
  static const std::pair<nb::dlpack::dtype, spate_type> types[] = {
      {nb::dtype<int8_t>(), SPATE_TYPE_INT8},     {nb::dtype<int16_t>(), SPATE_TYPE_INT16},
      {nb::dtype<int32_t>(), SPATE_TYPE_INT32},   {nb::dtype<int64_t>(), SPATE_TYPE_INT64},
      {nb::dtype<uint8_t>(), SPATE_TYPE_UINT8},   {nb::dtype<uint16_t>(), SPATE_TYPE_UINT16},
      {nb::dtype<uint32_t>(), SPATE_TYPE_UINT32}, {nb::dtype<uint64_t>(), SPATE_TYPE_UINT64},
      {nb::dtype<float>(), SPATE_TYPE_FLOAT32},   {nb::dtype<double>(), SPATE_TYPE_FLOAT64}};
  for (const auto &[theirs, ours] : types)
    if (type == theirs)
      return ours;
  return SPATE_TYPE_NONE;
}

spate_array array_of(const any_vector &array) {
  return {const_cast<void *>(array.data()), array.size(), array.stride(0), type_of(array.dtype()),
          array.device_type() != nb::device::cpu::value};
}

/* Few are given, and a look-up by hash would make a string for each that is not. */
nb::handle keywords::find(const char *name) const {
  PyObject *key = nullptr;
  PyObject *value = nullptr;
  for (Py_ssize_t place = 0; PyDict_Next(given_.ptr(), &place, &key, &value) != 0;)
    if (PyUnicode_CompareWithASCIIString(key, name) == 0)
      return value == Py_None ? nullptr : value;
  return nullptr;
}

void keywords::refuse(const char *name, nb::handle value) {
  fail(SPATE_ERROR_INPUT, std::string(name) + " cannot be " + nb::repr(value).c_str());
}

const char *keywords::text_of(const char *name, nb::handle value) {
  Py_ssize_t length = 0;
  const char *text = nullptr;
  if (nb::isinstance<nb::str>(value)) {
    text = PyUnicode_AsUTF8AndSize(value.ptr(), &length);
    if (text == nullptr) {
      PyErr_Clear();
      value = kept_.emplace_back(value.attr("encode")("utf-8", "surrogateescape"));
    }
  }
  if (nb::isinstance<nb::bytes>(value)) {
    text = PyBytes_AsString(value.ptr());
    length = PyBytes_Size(value.ptr());
  }
  if (text == nullptr || strlen(text) != static_cast<size_t>(length))
    refuse(name, value);
  return text;
}

void keywords::take(const char *name, bool &field) const {
  nb::handle value = find(name);
  if (value && nb::isinstance<nb::str>(value)) /* "no" would be true */
    refuse(name, value);
  if (value)
    field = static_cast<bool>(nb::bool_(value));
}

void keywords::take(const char *name, const char *&field) {
  if (nb::handle value = find(name))
    field = text_of(name, value);
}

void keywords::take(const char *name, const char *const *&texts, uint64_t &count) {
  if (nb::handle value = find(name)) {
    /* A copy, as another thread may change the list once the GIL is released. */
    nb::handle items = kept_.emplace_back(nb::tuple(value));
    std::vector<const char *> &list = lists_.emplace_back();
    for (nb::handle item : items)
      list.push_back(text_of(name, item));
    texts = list.data();
    count = list.size();
  }
}

void keywords::take(const char *name, spate_array &field) {
  nb::handle value = find(name);
  if (!value)
    return;
  any_vector array;
  if (!nb::try_cast(value, array, false))
    fail(SPATE_ERROR_INPUT, std::string(name) + " must be an array of one dimension");
  field = array_of(arrays.emplace_back(array));
  if (array.dtype() == nb::dtype<bool>() && strcmp(name, "weights") == 0)
    field.type = SPATE_TYPE_UINT8;
  if (field.type == SPATE_TYPE_NONE)
    fail(SPATE_ERROR_INPUT, std::string(name) + " must hold integers, or floats of 32 or 64 bits");
}

/* One thread would take longer over this than a GPU takes to build the graph. */
static void copy(const nb::ndarray<nb::c_contig, nb::device::cpu> &to,
                 const nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu> &from, size_t threads) {
  const size_t bytes = std::min(to.nbytes(), from.nbytes());
  const size_t part = std::max<size_t>(bytes / threads + 1, 1 << 22);
  nb::gil_scoped_release released;
  std::vector<std::future<void>> parts;
  for (size_t at = 0; at < bytes; at += part)
    parts.push_back(std::async(at > 0 ? std::launch::async : std::launch::deferred, [&, at] {
      memcpy(static_cast<char *>(to.data()) + at, static_cast<const char *>(from.data()) + at,
             std::min(part, bytes - at));
    }));
  for (auto &one : parts)
    one.get();
}

NB_MODULE(_native, module) {
  /* What is still open at exit is left to the system. */
  nb::set_leak_warnings(false);
  module.attr("version") = spate_version();
  module.def("copy", copy);
  bind_calls(module);
  bind_contexts(module);
  bind_frames(module);
  bind_graphs(module);
  bind_searches(module);
  bind_subgraphs(module);
  bind_genomes(module);
}
