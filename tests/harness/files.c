#include <errno.h>
#include <ftw.h>
#include <sys/stat.h>

#include "tests/harness/internal.h"

static struct kept {
  struct kept *older;
  void *memory;
  void (*release)(void *memory);
} * newest;

__attribute__((destructor)) static void release_kept(void) {
  while (newest) {
    struct kept *kept = newest;
    newest = kept->older;
    kept->release(kept->memory);
    free(kept);
  }
}

void *keep(void *memory, void (*release)(void *memory)) {
  struct kept *kept = malloc(sizeof *kept);
  if (!kept || !memory)
    check_failed(__FILE__, __LINE__, "the test ran out of memory");
  *kept = (struct kept){newest, memory, release};
  newest = kept;
  return memory;
}

void *test_array(size_t count, size_t item_size) {
  return keep(calloc(count + 1, item_size), free);
}

const char *text_of_list(const char *format, va_list arguments) {
  char *text;
  return keep(vasprintf(&text, format, arguments) < 0 ? NULL : text, free);
}

const char *text_of(const char *format, ...) {
  FORMAT_ARGUMENTS(text, format);
  return text;
}

int ascending_words(const void *left, const void *right) {
  uint64_t a = *(const uint64_t *)left;
  uint64_t b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

const char *random_genome(uint64_t seed, size_t length, size_t changed_every) {
  char *bases = test_array(length + 1, 1);
  for (size_t i = 0; i < length; i++)
    bases[i] = "ACGT"[(random_u64(seed, i) + (i % changed_every == 0)) % 4];
  return text_of(">genome\n%s\n", bases);
}

void write_bytes(const char *path, const void *bytes, size_t size) {
  FILE *file = fopen(path, "we");
  CHECK_THAT(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "%s: %s", path,
             strerror(errno));
}

void write_file(const char *path, const char *text) {
  write_bytes(path, text, strlen(text));
}

char *read_bytes(const char *path, size_t *size) {
  FILE *file = fopen(path, "re");
  struct stat about;
  CHECK_THAT(file && fstat(fileno(file), &about) == 0, "%s: %s", path, strerror(errno));
  char *bytes = test_array((size_t)about.st_size + 1, 1);
  *size = fread(bytes, 1, (size_t)about.st_size, file);
  CHECK(fclose(file) == 0);
  return bytes;
}

const char *read_file(const char *path) {
  size_t size;
  return read_bytes(path, &size);
}

bool file_exists(const char *path) {
  struct stat about;
  return stat(path, &about) == 0;
}

const char *tab_field(const char *line, int column) {
  while (column-- > 0)
    line = strchr(line, '\t') + 1;
  return text_of("%.*s", (int)strcspn(line, "\t\n"), line);
}

double tab_number(const char *line, int column) {
  return strtod(tab_field(line, column), NULL);
}

const char *test_data(const char *relative) {
  const char *folder = getenv("SPATE_TEST_DATA");
  if (!folder || !file_exists(text_of("%s/data", folder)))
    skip_test("there is no test data; set SPATE_TEST_DATA");
  const char *path = text_of("%s/%s", folder, relative);
  CHECK_THAT(file_exists(path), "the test data lacks %s", path);
  return path;
}

const char *source_file(const char *relative) {
  return text_of("%s/%s", getenv("SPATE_TEST_SOURCE"), relative);
}

const char *make_folder_under(const char *parent) {
  char *path = keep(strdup(text_of("%s/spate-XXXXXX", parent)), free);
  CHECK_THAT(mkdtemp(path), "%s: %s", path, strerror(errno));
  return path;
}

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *place) {
  (void)about;
  (void)type;
  (void)place;
  (void)remove(path);
  return 0;
}

void remove_folder(const char *path) {
  nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
