/* Tables keyed by genome: their forms, and which row is whose. */
#include <math.h>

#include "io/genome/genome_match.h"
#include "src/sketch/sketches.h"
#include "tests/harness/ranks.h"

static spate_sketches *named(spate_context *context, const char *names) {
  spate_sketches *held;
  CHECK_OK(sketches_start(context, "a test", &held));
  for (struct text rest = whole_text(names); rest.start;)
    CHECK_OK(sketch_rows_add(&held->table.all, &held->table.pool, text_take(&rest, '|'), 0));
  CHECK_OK(sketches_complete(held));
  return held;
}

static spate_status read_quality(spate_sketches *sketches, const char *text) {
  write_shared_file("quality.txt", text);
  return spate_sketches_read_quality(sketches, "quality.txt");
}

CPU_SUITE(genome_tables)

RANK_TEST(genome_tables, every_program_gives_the_same_quality) {
  static const char *const TABLES[] = {
      "genome,completeness,contamination\nbin 2.fa,70.25,104\nGCF_1.1_v1.fna.gz,98.5,0.5\n",
      "Name\tCompleteness\tContamination\tCompleteness_Model_Used\tAdditional_Notes\n"
      "GCF_1.1_v1.fna\t98.5\t0.5\tNeural Network (Specific Model)\tNone\nother\tNA\tNA\t\t\n"
      "Name\tCompleteness\tContamination\tCompleteness_Model_Used\tAdditional_Notes\n"
      "bin 2\t70.25\t104\tGradient Boost (General Model)\tNone",
      ("Name\tCompleteness_General\tContamination\nGCF_1.1_v1\t98.5\t0.5\n"
       "Name\tCompleteness_Specific\tContamination\nbin 2\t70.25\t104\n"),
      "Bin Id\tMarker lineage\t# genomes\t5+\tCompleteness\tContamination\tStrain heterogeneity\n"
      "GCF_1.1_v1\troot (UID1)\t5656\t0\t98.50\t0.50\t0.00\nbin 2\troot "
      "(UID1)\t5\t0\t70.25\t104\t0\n",
      "[2020-01-01 10:00:00] INFO: Parsing HMM hits, to marker genes:\n--------------\n"
      "  Bin Id        Marker lineage    # genomes   Completeness   Contamination   Strain h  \n"
      "--------------\n"
      "  GCF_1.1_v1     root (UID1)         5656        98.50            0.50         0.00    \n"
      "  bin 2       k__Bacteria (UID2)       5         70.25           104.00        0.00    \n"
      "--------------\n[2020-01-01 10:00:01] INFO: { Current stage: 0:00:01 }\n",
      ("\xEF\xBB\xBFOur bins\r\n;;\r\n;CONTAMINATION (%);Completeness (%);\"Genome\"\r\n"
       "0;0,5;98,5%;C:\\bins\\GCF_1.1_v1.fna.gz\r\n\r\n1;104;70,25;\"/elsewhere/bin 2.fa\"\r\n"),
  };
  for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
    spate_sketches *sketches = named(context, "in/GCF_1.1_v1.fna.gz|bin 2.fa");
    const struct genome_quality *quality = &sketches->quality;
    CHECK_OK(read_quality(sketches, TABLES[i]));
    CHECK_THAT(quality->completeness[0] == 98.5 && quality->contamination[0] == 0.5 &&
                   quality->completeness[1] == 70.25 && quality->contamination[1] == 104,
               "table %zu was misread", i);
    spate_sketches_free(sketches);
  }
}

RANK_TEST(genome_tables, faults_are_named_and_change_nothing) {
  static const char *const FAULTS[][2] = {
      {"a,90,1\n", "has no row, by path, file name or stem, for b.fa, c.fa"},
      {"a,90,1\nb,9,1\nc,9,1\nb,80,1\n", "has several rows for b.fa"},
      {"a,90,1\nb,9,1\nc,9,1\nc.fa,80,1\n", "has several rows for c.fa"},
      {"a,90,1\nb,n/a,1\nc,90,1\n", "line 3: the completeness is 'n/a'"},
      {"a,90,1\nb,90,5,1\nc,90,1\n", "line 3: there are 4 fields"},
      {"a,90,1\nb,101,1\nc,90,1\n", "completeness of b.fa is 101"},
      {"a,90,1\nb,90,-1\nc,90,1\n", "contamination of b.fa is -1"},
      {"a,0.9,0\nb,0.95,0\nc,0.5,0\n", "for 95%, write 95"},
  };
  spate_sketches *sketches = named(context, "a.fa|b.fa|c.fa");
  CHECK_OK(spate_sketches_set_quality(sketches, (double[]){50, 60, 70}, NULL));
  for (size_t i = 0; i < COUNT_OF(FAULTS); i++)
    CHECK_FAILS(
        read_quality(sketches, text_of("genome,completeness,contamination\n%s", FAULTS[i][0])),
        SPATE_ERROR_INPUT, FAULTS[i][1]);
  CHECK_FAILS(read_quality(sketches, "a,90,1\n"), SPATE_ERROR_INPUT, "has no header");
  CHECK_FAILS(
      read_quality(sketches,
                   "Name,Completeness_General,Contamination,Completeness_Specific\na,9,1,8\n"),
      SPATE_ERROR_INPUT, "both Completeness_General and Completeness_Specific");
  CHECK_FAILS(spate_sketches_set_quality(sketches, (double[]){9, NAN, 9}, NULL), SPATE_ERROR_INPUT,
              "b.fa is nan");
  CHECK(sketches->quality.completeness[0] == 50);
  spate_quality_rows rows = {sizeof rows,        NULL,       (const char *[]){"c", "a"},
                             (double[]){30, 40}, .count = 2, .allow_missing = true};
  CHECK_OK(spate_sketches_match_quality(sketches, &rows));
  CHECK(sketches->quality.completeness[0] == 40 && sketches->quality.completeness[1] == 100 &&
        sketches->quality.completeness[2] == 30);
  rows.queries = named(context, "new/c.fa");
  CHECK_FAILS(spate_sketches_match_quality(sketches, &rows), SPATE_ERROR_INPUT,
              "both new/c.fa and c.fa");
  rows.names = (const char *[]){"new/c.fa", "b"};
  CHECK_OK(spate_sketches_match_quality(sketches, &rows));
  CHECK(rows.queries->quality.completeness[0] == 30 && sketches->quality.completeness[1] == 40 &&
        sketches->quality.completeness[2] == 100);
  spate_sketches_free(rows.queries);
  CHECK_OK(spate_sketches_set_quality(sketches, NULL, NULL));
  CHECK(!sketches->quality.completeness && !sketches->quality.shares);
  spate_sketches_free(sketches);
}

RANK_TEST(genome_tables, labels_need_no_header) {
  static const char *const TABLES[] = {
      "a\td__Bacteria;s__E. coli, K-12\nb\t\n",
      "a.fa,\"d__Bacteria;s__E. coli, K-12\"\r\n",
      "Organism Name\tAssembly Accession\nd__Bacteria;s__E. coli, K-12\ta\n",
      "genome,rank,site\na,\"d__Bacteria;s__E. coli, K-12\",gut\n",
      "user_genome\tani\tclassification\nb\nx\t9\tother\na\t99\td__Bacteria;s__E. coli, K-12\n",
  };
  for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
    spate_sketches *sketches = named(context, "a.fa|b.fa|c.fa");
    CHECK_OK(
        spate_sketches_match_labels(sketches, (const char *[]){"c"}, (const char *[]){"own"}, 1));
    write_shared_file("labels", TABLES[i]);
    CHECK_OK(spate_sketches_read_labels(sketches, "labels"));
    CHECK(!strcmp(spate_sketches_get(sketches, 0)->label, "d__Bacteria;s__E. coli, K-12"));
    CHECK(!*spate_sketches_get(sketches, 1)->label);
    CHECK(!strcmp(spate_sketches_get(sketches, 2)->label, "own"));
    write_shared_file("labels", "x\tother\n");
    CHECK_FAILS(spate_sketches_read_labels(sketches, "labels"), SPATE_ERROR_INPUT,
                "any of a.fa, b");
    spate_sketches_free(sketches);
  }
}

RANK_TEST(genome_tables, the_closest_row_wins) {
  SCOPED_POOL(pool);
  spate_sketches *sketches = named(context, "s1/bins/x.fa|s2/bins/x.fa|s3/bins/x.fa|bin.1.fa|"
                                            "bin.10.fa|GCF_000011325.1_ASM1132v1_genomic.fna.gz");
  const struct string_table *genomes = &sketches->table.all.names;
  struct genome_table list;
  struct genome_match match;
  write_shared_file("list", "genome\n# ours\n/data/s2/bins/x.fa\n./s1/bins/x.fa\nbin.10\nbin\n"
                            "RS_GCF_000011325.1\nGCF_000011325.2\n");
  CHECK_OK(genome_table_read(&context->team, "list", &(struct genome_headings){0}, &pool, &list));
  CHECK_OK(genome_match(&context->team, &list, genomes, FOLDERS_MUST_AGREE, &pool, &match));
  CHECK(!memcmp(match.rows, (uint32_t[]){2, 1, NO_ROW, NO_ROW, 3, 5}, 6 * sizeof *match.rows));
  CHECK(!strcmp(named_finish(&match.missing), "s3/bins/x.fa, bin.1.fa"));
  CHECK(!strcmp(named_finish(&match.strays), "bin, GCF_000011325.2"));
  CHECK_OK(genome_table_of_names("mine", (const char *[]){"x"}, 1, &pool, &list));
  CHECK_FAILS(genome_match(&context->team, &list, genomes, FOLDERS_MUST_AGREE, &pool, &match),
              SPATE_ERROR_INPUT, "'x' fits both s1/bins/x.fa and s2/bins/x.fa");
  spate_sketches_free(sketches);
}

RANK_TEST(genome_tables, a_path_fits_no_namesake_in_another_folder) {
  static const struct {
    const char *rows[3];
    enum folder_rule rule;
    uint32_t expected[3];
  } CASES[] = {
      {{"s1/bin.fa", "s2/m.fa", "s4/bin.fa"}, FILES_MAY_HAVE_MOVED, {NO_ROW, NO_ROW, 1}},
      {{"s1/bin.fa", "s1/m.fa", "s4/bin.fa"}, FOLDERS_MUST_AGREE, {NO_ROW, NO_ROW, NO_ROW}},
      {{"/old/s3/bin.fa", "/old/s2/m.fa", "/old/s2/bin.fa"}, FILES_MAY_HAVE_MOVED, {2, 0, 1}},
      {{"s3/bin", "C:\\new\\s2\\bin.fa", "../s2//m.fa"}, FOLDERS_MUST_AGREE, {1, 0, 2}},
  };
  SCOPED_POOL(pool);
  spate_sketches *sketches = named(context, "new/s2/bin.fa.gz|./new/s3/bin.fa.gz|new/s2/m.fa");
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    struct genome_table list;
    struct genome_match match;
    CHECK_OK(genome_table_of_names("mine", CASES[i].rows, 3, &pool, &list));
    CHECK_OK(genome_match(&context->team, &list, &sketches->table.all.names, CASES[i].rule, &pool,
                          &match));
    CHECK_THAT(!memcmp(match.rows, CASES[i].expected, sizeof CASES[i].expected), "case %zu", i);
  }
  spate_sketches_free(sketches);
}

RANK_TEST(genome_tables, a_genome_may_be_called_like_a_heading) {
  SCOPED_POOL(pool);
  struct genome_table list;
  write_shared_file("list", "genome\trepresentative\nassembly\tassembly\nb\tassembly\n"
                            "genome\trepresentative\nc\td\n");
  CHECK_OK(genome_table_read(&context->team, "list", &(struct genome_headings){"representative"},
                             &pool, &list));
  CHECK_EQUAL(list.names.count, 3);
  CHECK(text_is((struct text){list.names.bytes, string_table_bytes(&list.names)},
                "assemblyassemblyd"));
}
