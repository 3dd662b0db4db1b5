/* Text and files, for both kinds of test. What these return is freed when the process ends, and a
 * failure fails the test. */
#pragma once

/* The parts of the C library that every test may use. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/portable.h"

#define PRINTF_LIKE(place) __attribute__((format(printf, place, (place) + 1)))

const char *text_of(const char *format, ...) PRINTF_LIKE(1);

/* `count` zeroed items. */
void *test_array(size_t count, size_t item_size);

/* For qsort, of uint64_t. */
int ascending_words(const void *left, const void *right);

/* FASTA text. Genomes of one seed are relatives: each has every `changed_every`th base altered. */
const char *random_genome(uint64_t seed, size_t length, size_t changed_every);

void write_file(const char *path, const char *text);
void write_bytes(const char *path, const void *bytes, size_t size);
const char *read_file(const char *path);
char *read_bytes(const char *path, size_t *size); /* with a zero after them */
bool file_exists(const char *path);

/* A field of a line with tabs, from 0, and the number that it starts with. */
const char *tab_field(const char *line, int column);
double tab_number(const char *line, int column);

/* The full path of a file under SPATE_TEST_DATA (default ../shared, from the checkout), such as
 * "data/graphs/rome99.gr". Skips the test if that folder is absent. */
const char *test_data(const char *relative);

/* The full path of a file of the checkout, such as "configs/laptop.ini". */
const char *source_file(const char *relative);
