/* A damaged graph file gives the right answer or names the place. */
#include "tests/graph/dump.h"

CPU_TEST(damage, ranks) {
  setenv("SPATE_TEST_PYTHON", python_with("h5py"), 1);
  launch_suite(launch, "damage");
}

struct extent {
  const char *name;
  uint64_t first;
  uint64_t bytes;
};

struct specimen {
  char *bytes;
  size_t size;
  struct extent extents[32];
  size_t count;
};

static struct specimen specimen_of(spate_context *context, const char *edges) {
  struct specimen made = {0};
  size_t size;
  CHECK_OK(import_file(context, edges, "sound.h5"));
  run_h5py(context, "f = h5py.File(\"sound.h5\"); out = open(\"extents\", \"w\"); "
                    "f.visititems(lambda name, d: None if isinstance(d, h5py.Group) else print("
                    "name, d.id.get_offset(), d.nbytes, file=out)); out.close()");
  for (char *rest = read_bytes("extents", &size); *rest; made.count++) {
    CHECK(made.count < COUNT_OF(made.extents));
    struct extent *extent = &made.extents[made.count];
    extent->name = strsep(&rest, " ");
    extent->first = strtoull(strsep(&rest, " "), NULL, 10);
    extent->bytes = strtoull(strsep(&rest, "\n"), NULL, 10);
    if (strncmp(extent->name, "checksums/", 10) == 0)
      extent->name += 10;
  }
  made.bytes = read_bytes("sound.h5", &made.size);
  return made;
}

static void write_flipped(spate_context *context, const struct specimen *file, uint64_t at,
                          uint8_t bits) {
  file->bytes[at] = (char)(file->bytes[at] ^ bits);
  if (context->team.rank == 0)
    write_bytes("damaged.h5", file->bytes, file->size);
  file->bytes[at] = (char)(file->bytes[at] ^ bits);
  CHECK_OK(team_agree(&context->team, SPATE_OK));
}

static void check_refused(spate_status status, const char *place) {
  CHECK_REFUSED(status, "damaged.h5");
  CHECK_REFUSED(status, place);
}

/* Saving reads every dataset and attribute, and puts them all in the new file. */
static void check_flip(spate_context *context, const struct specimen *file, uint64_t at,
                       uint8_t bits) {
  write_flipped(context, file, at, bits);
  spate_status status = import_file(context, "damaged.h5", "again.h5");
  if (status == SPATE_OK) {
    size_t size;
    const char *again = read_bytes("again.h5", &size);
    CHECK_THAT(size == file->size && memcmp(again, file->bytes, size) == 0,
               "damage at byte %" PRIu64 " went unnoticed", at);
    return;
  }
  const char *place = "cannot read";
  for (const struct extent *extent = file->extents; extent < file->extents + file->count; extent++)
    if (at - extent->first < extent->bytes)
      place = extent->name;
  check_refused(status, at < strlen("\211HDF\r\n\032\n") ? "not an HDF5 file" : place);
}

RANK_TEST(damage, anywhere) {
  static const char *const GRAPHS[] = {
      "from,to,kind,weight\na,b,cart,40\na,b,barge,0.1\nb,c,cart,3\nc,c,cart,1\n",
      "10 20 0.5\n20 35 3\n"};
  uint64_t seed = (uint64_t)context->team.size;
  for (size_t i = 0; i < COUNT_OF(GRAPHS); i++) {
    write_shared_file("edges.txt", GRAPHS[i]);
    struct specimen file = specimen_of(context, "edges.txt");
    for (uint64_t trial = 0; trial < (seed == 1 ? 300 : 60 / seed); trial++) {
      uint64_t bits = random_u64(seed, trial);
      check_flip(context, &file, bits % file.size, (uint8_t)(1 << (bits >> 61)));
    }
    for (size_t k = 0; k < file.count; k++)
      check_flip(context, &file,
                 file.extents[k].first + random_u64(seed, k) % file.extents[k].bytes, 1);
  }
}

/* Blocks that ranks share, that threads read, and that are converted as they are read. */
RANK_TEST(damage, in_any_block) {
  enum { BLOCK_BYTES = 4 << 14 };
  run_once(context,
           "awk 'BEGIN { for (i = 0; i < 150000; i++) print i % 999, i % 1000, i % 7 + 1 }' "
           ">edges.txt");
  struct specimen file = specimen_of(context, "edges.txt");
  spate_import_options filter = {sizeof filter, .has_min_weight = true, .min_weight = 2};
  uint64_t flips = 0;
  for (const struct extent *extent = file.extents; extent < file.extents + file.count; extent++)
    for (uint64_t block = 0; extent->bytes > BLOCK_BYTES && block * BLOCK_BYTES < extent->bytes;
         block++, flips++) {
      uint64_t at = min_u64((block + block % 2) * BLOCK_BYTES - block % 2, extent->bytes - 1);
      write_flipped(context, &file, extent->first + at, 1);
      const char *place = text_of("entries %" PRIu64 " to", block * BLOCK_BYTES / 4);
      spate_graph *graph;
      check_refused(strcmp(extent->name, "weights") == 0
                        ? spate_graph_open(context, "damaged.h5", &filter, &graph)
                        : import_file(context, "damaged.h5", "again.h5"),
                    place);
    }
  CHECK_EQUAL(flips, 20);
}

RANK_TEST(damage, by_an_edit) {
  static const char *const EDITS[][2] = {
      {"f.attrs.modify(\"symmetric\", 1)", "!'symmetric' does not match"},
      {"del f.attrs[\"loops\"]", "!no attribute 'loops'"},
      {"del f[\"weights\"]", "!weights is missing"},
      {"del f[\"vertex_names\"]", "!vertex_names is missing"},
      {"f[\"weights\"][1] = 9", "!of weights do not match"},
      {"f[\"weights\"][1] = 9; del f[\"checksums\"]", "a b c | a>b=1 b>c=9"},
      {"f[\"mine\"] = [1]; f.attrs[\"note\"] = \"mine\"", "a b c | a>b=1 b>c=2"},
      {"f.create_dataset(\"weights\", data=f.pop(\"weights\")[:], compression=\"gzip\")",
       "a b c | a>b=1 b>c=2"},
  };
  write_shared_file("edges.txt", "from,to,weight\na,b,1\nb,c,2\n");
  for (size_t i = 0; i < COUNT_OF(EDITS); i++) {
    CHECK_OK(import_file(context, "edges.txt", "edited.h5"));
    run_h5py(context, text_of("f = h5py.File(\"edited.h5\", \"r+\"); %s; f.close()", EDITS[i][0]));
    check_opens_as(context, "edited.h5", NO_OPTIONS, EDITS[i][1]);
  }
}
