/* Tables keyed by genome: their forms, and which row is whose. */
#include "io/genome/genome_table.h"
#include "src/algorithms/sketch/sketches.h"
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
      ",MAG,completeness,contamination\n0,bin 2,70.25,104\n1,GCF_1.1_v1,98.5,0.5\n2,bin "
      "2,70.25,104\n",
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
       "0;0,5;98,5%;in\\GCF_1.1_v1.fna.gz\r\n\r\n1;104;70,25;\"./bin 2.fa\"\r\n"),
  };
  for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
    SCOPED_SKETCHES sketches = named(context, "in/GCF_1.1_v1.fna.gz|bin 2.fa");
    const struct genome_quality *quality = &sketches->quality;
    CHECK_OK(read_quality(sketches, TABLES[i]));
    CHECK_THAT(quality->completeness[0] == 98.5 && quality->contamination[0] == 0.5 &&
                   quality->completeness[1] == 70.25 && quality->contamination[1] == 104,
               "table %zu was misread", i);
  }
}

RANK_TEST(genome_tables, faults_are_named_and_change_nothing) {
  static const char *const FAULTS[][2] = {
      {"a,90,1\n", "has no row, by path, file name or stem, for b.fa, c.fa"},
      {"a,90,1\nb,9,1\nc,9,1\nb,80,1\n", "has several rows for b.fa"},
      {"a,90,1\nb,9,1\nc,9,1\nc.fa,80,1\n", "has several rows for c.fa"},
      {"a,90,1\nb,n/a,1\nc,90,1\n", "line 3: the completeness is 'n/a'"},
      {"a,90,1\nb,90,5,1\nc,90,1\n", "line 3: the row is too long"},
      {"a,90,1\nb,101,1\nc,90,1\n", "completeness of b.fa is 101"},
      {"a,90,1\nb,90,-1\nc,90,1\n", "contamination of b.fa is -1"},
      {"a,0.9,0\nb,0.95,0\nc,0.5,0\n", "for 95%, write 95"},
  };
  SCOPED_SKETCHES sketches = named(context, "a.fa|b.fa|c.fa");
  CHECK_OK(spate_sketches_set_quality(sketches, (double[]){50, 60, 70}, NULL));
  for (size_t i = 0; i < COUNT_OF(FAULTS); i++)
    CHECK_REFUSED(
        read_quality(sketches, text_of("genome,completeness,contamination\n%s", FAULTS[i][0])),
        FAULTS[i][1]);
  CHECK_REFUSED(read_quality(sketches, "a,90,1\n"), "no column is headed completeness");
  CHECK_REFUSED(
      read_quality(sketches,
                   "Name,Completeness_General,Contamination,Completeness_Specific\na,9,1,8\n"),
      "--columns-of quality.txt=1,2,3 or --columns-of quality.txt=1,4,3");
  CHECK_REFUSED(spate_sketches_set_quality(sketches, (double[]){9, NAN, 9}, NULL), "b.fa is nan");
  CHECK(sketches->quality.completeness[0] == 50);
  spate_quality_rows rows = {sizeof rows,        NULL,       (const char *[]){"c", "a"},
                             (double[]){30, 40}, .count = 2, .allow_missing = true};
  CHECK_OK(spate_sketches_match_quality(sketches, &rows));
  CHECK(sketches->quality.completeness[0] == 40 && sketches->quality.completeness[1] == 100 &&
        sketches->quality.completeness[2] == 30);
  rows.queries = named(context, "new/c.fa");
  CHECK_REFUSED(spate_sketches_match_quality(sketches, &rows), "both new/c.fa and c.fa");
  rows.names = (const char *[]){"new/c.fa", "b"};
  CHECK_OK(spate_sketches_match_quality(sketches, &rows));
  CHECK(rows.queries->quality.completeness[0] == 30 && sketches->quality.completeness[1] == 40 &&
        sketches->quality.completeness[2] == 100);
  spate_sketches_free(rows.queries);
  CHECK_OK(spate_sketches_set_quality(sketches, NULL, NULL));
  CHECK(!sketches->quality.completeness && !sketches->quality.shares);
}

RANK_TEST(genome_tables, labels_need_no_header) {
  static const char *const TABLES[] = {
      "a\td__Bacteria;s__E. coli, K-12\nb\t\n",
      "a.fa,\"d__Bacteria;s__E. coli, K-12\"\r\n",
      "Organism Name\tAssembly Accession\nd__Bacteria;s__E. coli, K-12\ta\n",
      "genome,rank\na,\"d__Bacteria;s__E. coli, K-12\"\n",
      "user_genome\tani\tclassification\nb\nx\t9\tother\na\t99\td__Bacteria;s__E. coli, K-12\n",
  };
  for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
    SCOPED_SKETCHES sketches = named(context, "a.fa|b.fa|c.fa");
    CHECK_OK(
        spate_sketches_match_labels(sketches, (const char *[]){"c"}, (const char *[]){"own"}, 1));
    write_shared_file("labels", TABLES[i]);
    CHECK_OK(spate_sketches_read_labels(sketches, "labels"));
    CHECK_TEXT(spate_sketches_get(sketches, 0)->label, "d__Bacteria;s__E. coli, K-12");
    CHECK(!*spate_sketches_get(sketches, 1)->label);
    CHECK_TEXT(spate_sketches_get(sketches, 2)->label, "own");
    write_shared_file("labels", "x\tother\n");
    CHECK_REFUSED(spate_sketches_read_labels(sketches, "labels"), "any of a.fa, b");
  }
}

RANK_TEST(genome_tables, a_row_never_says_more_than_the_name) {
  char here[4096];
  CHECK(getcwd(here, sizeof here));
  /* A row, and the genome that it names. */
  const char *const cases[][2] = {
      {"a.fa", "a.fa"},
      {"./a.fa", "a.fa"},
      {"old/a.fa", "old/a.fa"},
      {"old/a", "old/a.fa"},
      {text_of("%s/old//a.fa", here), "old/a.fa"},
      {"s1/a.fa", ""},
      {"/data/old/a.fa", ""},
      {"../a.fa", ""},
      {text_of("..%s/old/a.fa", strrchr(here, '/')), "old/a.fa"},
      {text_of("%.*s/up/d.fa", (int)(strrchr(here, '/') - here), here), "../up/d.fa"},
      {"../far.fa", ""},
      {"./old/a", "old/a.fa"},
      {text_of("%s/s1/bins/b.fna", here), "./s1/bins/b.fna.gz"},
      {"older/old/a.fa", ""},
      {"b.fna", "./s1/bins/b.fna.gz"},
      {"bins\\b", "./s1/bins/b.fna.gz"},
      {"s1/bins/b.fna.gz", "./s1/bins/b.fna.gz"},
      {"s2/bins/b.fna.gz", ""},
      {"./b.fna.gz", ""},
      {"b.fa", ""},
      {"b.fna.xz", ""},
      {"bin.1", "bin.1.fa"},
      {"bin.1.fa.gz", ""},
      {"bin", ""},
      {"c.fa", text_of("%s/c.fa", here)},
      {"contig.fa", ""},
      {"RS_GCF_000011325.1", "in/GCF_000011325.1_ASM1132v1_genomic.fna.gz"},
      {"GCF_000011325.10", ""},
      {"GCA_000011325.1", ""},
      {"GCF_000011325.1_ASM1132v1_cds.fna", ""},
      {"twin.fa#2", "twin.fa#2"},
      {"twin.fa", ""},
  };
  SCOPED_SKETCHES sketches = named(
      context, text_of("own|old/a.fa|a.fa|./s1/bins/b.fna.gz|bin.1.fa|bin.10.fa|%s/c.fa|contig|"
                       "in/GCF_000011325.1_ASM1132v1_genomic.fna.gz|twin.fa|twin.fa|x/twin.fa|"
                       "../up/d.fa|../../far.fa",
                       here));
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const char *label = text_of("%zu", i), *found = "";
    CHECK_OK(spate_sketches_match_labels(sketches, (const char *[]){cases[i][0], "own"},
                                         (const char *[]){label, ""}, 2));
    const spate_sketch *sketch;
    for (uint64_t genome = 0; (sketch = spate_sketches_get(sketches, genome)); genome++)
      found = text_of("%s%s", found, strcmp(sketch->label, label) ? "" : sketch->unique_name);
    CHECK_THAT(!strcmp(found, cases[i][1]), "%s names '%s'", cases[i][0], found);
  }
  CHECK_REFUSED(spate_sketches_match_labels(sketches, (const char *[]){"a"}, cases[0], 1),
                "'a' fits both old/a.fa and a.fa");
}

RANK_TEST(genome_tables, a_genome_may_be_called_like_a_heading) {
  SCOPED_POOL(pool);
  struct genome_table list;
  write_shared_file("list", "genome\trepresentative\nassembly\tassembly\nb\tassembly\n"
                            "genome\trepresentative\nc\td\n");
  CHECK_OK(genome_table_read(&context->team, "list", &(struct genome_roles){&REPRESENTATIVE_ROLE},
                             &pool, &list));
  CHECK_EQUAL(list.names.count, 3);
  CHECK(text_is((struct text){list.names.bytes, string_table_bytes(&list.names)},
                "assemblyassemblyd"));
}
