/* Columns from Arrow's capsules, from NumPy arrays and from Python's strings; and strings back. */
#include "python/native/frames.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <future>

/* As Arrow's specification of its C stream interface fixes it. */
struct arrow_stream {
  int (*get_schema)(arrow_stream *, ArrowSchema *);
  int (*get_next)(arrow_stream *, ArrowArray *);
  const char *(*get_last_error)(arrow_stream *);
  void (*release)(arrow_stream *);
  void *private_data;
};

/* Moves one of Arrow's structs. Its release may wait for threads that need the GIL. */
template <class T> static std::shared_ptr<T> take_over(T &given) {
  std::shared_ptr<T> own(new T(given), [](T *last) {
    nb::gil_scoped_release released;
    if (last->release != nullptr)
      last->release(last);
    delete last;
  });
  given.release = nullptr;
  return own;
}

template <class T> static std::shared_ptr<T> take_capsule(nb::handle capsule, const char *name) {
  auto *given = static_cast<T *>(PyCapsule_GetPointer(capsule.ptr(), name));
  if (given == nullptr)
    throw nb::python_error();
  if (given->release == nullptr)
    fail(SPATE_ERROR_INPUT, "the Arrow data has been read before");
  return take_over(*given);
}

template <class T>
static std::shared_ptr<T> ask(arrow_stream *stream, int (*call)(arrow_stream *, T *)) {
  T answer{};
  int code = 0;
  {
    nb::gil_scoped_release released;
    code = call(stream, &answer);
  }
  if (code != 0) {
    const char *cause = stream->get_last_error(stream);
    fail(code == ENOMEM ? SPATE_ERROR_MEMORY : SPATE_ERROR_INPUT,
         std::string("cannot read the frame: ") + (cause != nullptr ? cause : strerror(code)));
  }
  auto own = take_over(answer);
  if (PyErr_CheckSignals() != 0)
    throw nb::python_error();
  return own;
}

static frame_column column_of(const std::shared_ptr<ArrowSchema> &owner, const ArrowSchema &schema,
                              const char *name) {
  return {name != nullptr ? name : "", schema, {}, {owner}};
}

/* A batch's offset and length apply to its fields, and so do its nulls. */
static ArrowArray cut_to(const ArrowArray &batch, ArrowArray field) {
  const auto *bits = static_cast<const uint8_t *>(batch.buffers[0]);
  for (int64_t i = batch.offset;
       batch.null_count != 0 && bits != nullptr && i < batch.offset + batch.length; i++)
    if ((bits[i / 8] >> i % 8 & 1) == 0)
      fail(SPATE_ERROR_INPUT, "a whole row of the frame is null");
  if (batch.offset + batch.length > field.length)
    fail(SPATE_ERROR_INPUT, "a column of the frame is shorter than its batch");
  field.offset += batch.offset;
  field.length = batch.length;
  return field;
}

/* `choose` is given the names of a frame's columns, and gives the places of those to keep. The
 * others are freed as the stream is read. */
static nb::list read_frame(nb::handle capsule, const nb::callable &choose) {
  auto stream = take_capsule<arrow_stream>(capsule, "arrow_array_stream");
  auto schema = ask(stream.get(), stream->get_schema);
  if (strcmp(schema->format, "+s") != 0)
    fail(SPATE_ERROR_INPUT, "a single column is no frame");
  nb::list names;
  for (int64_t i = 0; i < schema->n_children; i++)
    names.append(to_python(schema->children[i]->name));
  std::vector<size_t> places;
  std::vector<frame_column> columns;
  for (nb::handle place : choose(names)) {
    const ArrowSchema &field = *schema->children[places.emplace_back(nb::cast<size_t>(place))];
    columns.push_back(column_of(schema, field, field.name));
  }
  for (;;) {
    auto batch = ask(stream.get(), stream->get_next);
    if (batch->release == nullptr)
      break;
    /* A column may have two roles. */
    std::vector<std::shared_ptr<ArrowArray>> taken(names.size());
    for (size_t i = 0; i < places.size(); i++) {
      auto &field = taken[places[i]];
      field = field ? field : take_over(*batch->children[places[i]]);
      columns[i].chunks.push_back(cut_to(*batch, *field));
      columns[i].owners.push_back(field);
    }
  }
  nb::list out;
  for (frame_column &column : columns)
    out.append(nb::cast(std::move(column)));
  return out;
}

static void add_chunk(frame_column &column, const std::shared_ptr<ArrowArray> &chunk) {
  column.chunks.push_back(*chunk);
  column.owners.push_back(chunk);
}

static frame_column of_stream(const nb::bytes &name, nb::handle capsule) {
  auto stream = take_capsule<arrow_stream>(capsule, "arrow_array_stream");
  auto schema = ask(stream.get(), stream->get_schema);
  frame_column column = column_of(schema, *schema, name.c_str());
  for (std::shared_ptr<ArrowArray> chunk;
       (chunk = ask(stream.get(), stream->get_next))->release != nullptr;)
    add_chunk(column, chunk);
  return column;
}

static frame_column of_array(const nb::bytes &name, nb::handle type, nb::handle values) {
  auto schema = take_capsule<ArrowSchema>(type, "arrow_schema");
  frame_column column = column_of(schema, *schema, name.c_str());
  add_chunk(column, take_capsule<ArrowArray>(values, "arrow_array"));
  return column;
}

/* What a chunk of our own making points to. */
struct own_chunk {
  std::array<const void *, 3> buffers{};
  any_vector numbers;
  std::vector<int64_t> offsets;
  std::string bytes;
};

static frame_column of_numbers(const nb::bytes &name, const any_vector &numbers) {
  static const std::array FORMATS = {"", "c", "s", "i", "l", "C", "S", "I", "L", "f", "g"};
  const spate_array array = array_of(numbers);
  if (array.type == SPATE_TYPE_NONE || array.on_device || (array.stride != 1 && array.count > 1))
    fail(SPATE_ERROR_INPUT, "a column must be a contiguous array of numbers on the host");
  auto own = std::make_shared<own_chunk>(own_chunk{{nullptr, array.data}, numbers});
  ArrowArray chunk{static_cast<int64_t>(array.count), 0, 0, 2, 0, own->buffers.data()};
  return {name.c_str(), {FORMATS.at(array.type)}, {chunk}, {own}};
}

/* The items of a list, or of a contiguous NumPy array of objects. */
struct objects {
  Py_buffer view{};
  PyObject **items = nullptr;
  size_t count = 0;

  explicit objects(nb::handle given) {
    if (PyList_Check(given.ptr())) {
      items = PySequence_Fast_ITEMS(given.ptr());
      count = nb::len(given);
      return;
    }
    if (PyObject_GetBuffer(given.ptr(), &view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0)
      throw nb::python_error();
    items = static_cast<PyObject **>(view.buf);
    count = strcmp(view.format, "O") == 0 ? static_cast<size_t>(view.len) / sizeof(void *) : 0;
  }
  objects(const objects &) = delete;
  ~objects() {
    PyBuffer_Release(&view);
  }
};

/* Appends the items from where the chunk has got to, up to one that is neither ASCII nor bytes.
 * Any thread may do so while the caller holds the GIL, as that keeps them from changing. */
static void copy_plain_texts(PyObject *const *items, size_t count, own_chunk &chunk) {
  for (size_t i = chunk.offsets.size() - 1; i < count; i++) {
    const auto *ahead = reinterpret_cast<const char *>(items[std::min(i + 16, count - 1)]);
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + sizeof(PyASCIIObject) + 8);
    PyObject *item = items[i];
    if (PyUnicode_Check(item) && PyUnicode_IS_COMPACT_ASCII(item))
      chunk.bytes.append(static_cast<const char *>(PyUnicode_DATA(item)),
                         static_cast<size_t>(PyUnicode_GET_LENGTH(item)));
    else if (PyBytes_Check(item))
      chunk.bytes.append(PyBytes_AS_STRING(item), static_cast<size_t>(PyBytes_GET_SIZE(item)));
    else
      return;
    chunk.offsets.push_back(static_cast<int64_t>(chunk.bytes.size()));
  }
}

static bool copy_other_texts(PyObject *const *items, size_t count, own_chunk &chunk) {
  for (size_t i = 0; (i = chunk.offsets.size() - 1) < count;
       copy_plain_texts(items, count, chunk)) {
    if (!PyUnicode_Check(items[i]))
      return false;
    auto bytes =
        nb::steal<nb::bytes>(PyUnicode_AsEncodedString(items[i], nullptr, "surrogateescape"));
    if (!bytes.is_valid())
      throw nb::python_error();
    chunk.bytes.append(bytes.c_str(), bytes.size());
    chunk.offsets.push_back(static_cast<int64_t>(chunk.bytes.size()));
  }
  return true;
}

/* Gives None unless all are strings or bytes. */
static nb::object of_texts(const nb::bytes &name, nb::handle given, size_t threads) {
  const size_t step = 1 << 13;
  const objects all(given);
  auto own = std::make_shared<std::vector<own_chunk>>((all.count + step - 1) / step);
  auto size_of = [&](size_t i) { return std::min(step, all.count - i * step); };
  std::atomic<size_t> next = 0;
  auto work = [&] {
    for (size_t i = 0; (i = next++) < own->size();) {
      (*own)[i].offsets.reserve(size_of(i) + 1);
      (*own)[i].offsets.push_back(0);
      copy_plain_texts(all.items + i * step, size_of(i), (*own)[i]);
    }
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min(threads, own->size() / 4))
    helpers.push_back(std::async(std::launch::async, work));
  work();
  for (auto &helper : helpers)
    helper.get();
  frame_column column{name.c_str(), {"Z"}, {}, {own}};
  for (size_t i = 0; i < own->size(); i++) {
    own_chunk &chunk = (*own)[i];
    if (!copy_other_texts(all.items + i * step, size_of(i), chunk))
      return nb::none();
    chunk.buffers = {nullptr, chunk.offsets.data(), chunk.bytes.data()};
    column.chunks.push_back({static_cast<int64_t>(size_of(i)), 0, 0, 3, 0, chunk.buffers.data()});
  }
  return nb::cast(std::move(column));
}

void decode_names(nb::handle to, const int64_t *offsets, const void *bytes) {
  const objects all(to);
  const auto *start = static_cast<const char *>(bytes);
  for (size_t i = 0; i < all.count; i++) {
    PyObject *text =
        PyUnicode_DecodeUTF8(start + offsets[i], offsets[i + 1] - offsets[i], "surrogateescape");
    if (text == nullptr)
      throw nb::python_error();
    Py_SETREF(all.items[i], text);
  }
}

static void decode(nb::handle to, const host_vector<int64_t> &offsets,
                   const host_vector<uint8_t> &bytes) {
  decode_names(to, offsets.data(), bytes.data());
}

spate_frame frame_of(nb::handle columns) {
  const keywords given(nb::cast<nb::dict>(columns));
  auto column = [&](const char *role) {
    nb::handle found = given.find(role);
    return found ? nb::cast<frame_column &>(found).borrow() : spate_frame_column{};
  };
  return {sizeof(spate_frame), column("sources"), column("targets"), column("kinds"),
          column("weights")};
}

nb::tuple buffers_of(const ArrowArray &ids) {
  nb::capsule owner(new ArrowArray(ids), [](void *last) noexcept {
    auto *array = static_cast<ArrowArray *>(last);
    array->release(array);
    delete array;
  });
  auto count = static_cast<size_t>(ids.length);
  auto *numbers = static_cast<int64_t *>(const_cast<void *>(ids.buffers[1]));
  if (ids.n_buffers == 2)
    return nb::make_tuple(nb::ndarray<nb::numpy, int64_t>(numbers, {count}, owner));
  auto *bytes = static_cast<uint8_t *>(const_cast<void *>(ids.buffers[2]));
  return nb::make_tuple(
      nb::ndarray<nb::numpy, int64_t>(numbers, {count + 1}, owner),
      nb::ndarray<nb::numpy, uint8_t>(bytes, {static_cast<size_t>(numbers[count])}, owner));
}

void bind_frames(nb::module_ &module) {
  nb::class_<frame_column>(module, "Column")
      .def_static("of_stream", of_stream)
      .def_static("of_array", of_array)
      .def_static("of_numbers", of_numbers)
      .def_static("of_texts", of_texts)
      .def("__len__", &frame_column::rows)
      .def_prop_ro("holds_text", [](const frame_column &self) {
        const ArrowSchema &values =
            self.schema.dictionary != nullptr ? *self.schema.dictionary : self.schema;
        return strchr("uUzZv", values.format[0]) != nullptr;
      });
  module.def("read_frame", read_frame);
  module.def("decode", decode);
}
