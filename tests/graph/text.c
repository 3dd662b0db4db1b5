/* Text formats, as people really write them and get them wrong. */
#include "tests/graph/dump.h"

CPU_SUITE(text)

struct text_case {
  const char *path;
  const char *contents;
  const char *expected;
  spate_import_options options;
};

static void check_cases(spate_context *context, const struct text_case *cases, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const char *path = text_of("%zu-%s", i, cases[i].path);
    write_shared_file(path, cases[i].contents);
    check_opens_as(context, path, cases[i].options, cases[i].expected);
  }
}

static void check_forms(spate_context *context, const char *const *forms, size_t count,
                        const char *expected) {
  for (size_t i = 0; i < count; i++) {
    write_shared_file(text_of("form-%zu", i), forms[i]);
    check_opens_as(context, text_of("form-%zu", i), (spate_import_options){0}, expected);
  }
}

RANK_TEST(text, numeric_lists_in_any_form) {
  static const char *const FORMS[] = {
      "10 2\n2 30\n30 10\n",
      "10\t2\r\n2\t30\r\n30\t10",
      "10,2\r2,30\r30,10\r",
      "\uFEFF10;2\n2;30\n30;10\n",
      "10|2\n2|30\n30|10\n",
      "  10   2 \n\n2\t 30\n \n30\t10\n\n\n",
      "10, 2\n,\n2 , 30\n30,10,\n",
      "\"10\",\"2\"\n\"2\",\"30\"\n\"30\",\"10\"\n",
      "# a, b; c\n% d\n10 2\n# e\n2 30\n30 10\n",
      "a b\n10 2\n2 30\n30 10\n",
      "Target,Source\n2,10\n30,2\n10,30\n",
      ",from,to,year\n0,10,2,1999\n1,2,30,\n2,30,10,2001\n",
      "Edges of my graph\n\n10 2\n2 30\n30 10\n",
      "Flights in 2024\n10 2\n2 30\n30 10\n",
      "My graph\nsrc dst\n10 2\n2 30\n30 10\n",
      "Exported 2024-01-02,\n,\nleft,right\n10,2\n2,30\n30,10\n",
      "sep=;\nu;v\n10;2\n2;30\n30;10\n",
      "10 2 {}\n2 30 {'weight': 3, 'a': 1}\n30 10 {}\n",
  };
  check_forms(context, FORMS, COUNT_OF(FORMS), "2 10 30 | 2>30 10>2 30>10");
}

RANK_TEST(text, named_lists_in_any_form) {
  static const char *const FORMS[] = {
      "cy ann call\nann bo jump\nbo cy call\n",
      "cy\tcall\tann\nann\tjump\tbo\nbo\tcall\tcy\n",
      "Head,Relation,Tail\r\ncy,call,ann\r\nann,jump,bo\r\nbo,call,cy\r\n",
      "Calls\nedge_type;source_id;target_id\ncall;cy;ann\njump;ann;bo\ncall;bo;cy\n",
      "Calls of 2024, by hand\nfrom to kind\ncy ann call\nann bo jump\nbo cy call\n",
      "gene_a,gene_b,via\ncy,ann,call\n\"ann\", bo ,jump\nbo,cy,call\n",
  };
  check_forms(context, FORMS, COUNT_OF(FORMS), "cy ann bo | cy>ann:call ann>bo:jump bo>cy:call");
}

RANK_TEST(text, ids_stay_as_typed) {
  static const struct text_case CASES[] = {
      {"zeros", "7 007\n007 0\n", "7 007 0 | 7>007 007>0"},
      {"late", "5 4\n4 3\n3 2\n2 1\n1 01\n", "5 4 3 2 1 01 | 5>4 4>3 3>2 2>1 1>01"},
      {"widest", "9223372036854775807 0\n-9223372036854775807 4294967296\n",
       "-9223372036854775807 0 4294967296 9223372036854775807 | -9223372036854775807>4294967296 "
       "9223372036854775807>0"},
      {"close", "4294967297 4294967295\n", "4294967295 4294967297 | 4294967297>4294967295"},
      {"wider", "4294967296 1\n9223372036854775808 18446744073709551617\n",
       "4294967296 1 9223372036854775808 18446744073709551617 | 4294967296>1 "
       "9223372036854775808>18446744073709551617"},
      {"signs", "-0 +1\n", "-0 +1 | -0>+1"},
      {"quotes.csv", "\"a,1\",\"say \"\"b\"\"\"\nNew York,\"#c\"\n",
       "a,1 say \"b\" New York #c | a,1>say \"b\" New York>#c"},
      {"bars", "sp|A sp|B\nsp|B sp|C\n", "sp|A sp|B sp|C | sp|A>sp|B sp|B>sp|C"},
      {"words", "from to\nto and\nand from\n", "from to and | from>to to>and and>from"},
      {"stems", "node1 node2\nnode3 node4\n", "node1 node2 node3 node4 | node1>node2 node3>node4"},
      {"c", "c d\nc e\n", "c d e | c>d c>e"},
      {"mixed", "a b\nc d\n1 2\n", "a b c d 1 2 | a>b c>d 1>2"},
  };
  check_cases(context, CASES, COUNT_OF(CASES));
}

RANK_TEST(text, columns_and_options) {
  write_shared_file("lone.txt", "id\n9\n1\n");
  write_shared_file("lone.csv", "name,age\nzed,3\n2,4\n");
  write_shared_file("kinds.tsv", "relation\tkind\nb\tx\nb\ty\n*\tz\n");
  write_shared_file("few.txt", "b x\n");
  write_shared_file("0-graph.v", "1\n2\n3\n");
  static const struct text_case CASES[] = {
      {"graph.e", "1 2 0.5\n", "1 2 3 | 1>2=0.5"},
      {"w", "1 2 3\n1 2 2.5e-1\n2 1 NA\n", "1 2 | 1>2=0.25 2>1"},
      {"w", "1 1 7\n1 2 12.0625\n1 3 3.\n2 1 .5\n2 2 0.1234567891\n2 3 123456789\r\n3 1 -2\n",
       "1 2 3 | 1>1=7 1>2=12.0625 1>3=3 2>1=0.5 2>2=0.123457 2>3=1.23457e+08 3>1=-2"},
      {"w", "a;b;0,5\nb;a;-1\n", "a b | a>b=0.5 b>a=-1"},
      {"w", "1 2\t0,5\n2 1\t1D2\n", "1 2 | 1>2=0.5 2>1=100"},
      {"w", "1 2 0\n2 3 1e-400\n", "1 2 3 | 2>3=1.17549e-38", {.drop_zeros = true}},
      {"w",
       "1 2 0.7\n2 3 0.6\n3 1 NA\n",
       "1 2 3 | 1>2=0.7",
       {.has_min_weight = true, .min_weight = 0.7}},
      {"w", "1 2\n", "!--min-weight does not apply", {.has_min_weight = true}},
      {"w", "a,b,1\nb,c,\"1,200\"\n", "!line 2: the comma in the weight '1,200'"},
      {"k", "1 2 7\n1 2 5\n", "1 2 | 1>2:7+5", {.columns = "1,2,3"}},
      {"k", "1 x 2\n2 y 1\n", "1 2 | 1>2:x 2>1:y"},
      {"k", "a r b\n", "a b | a>b:r", {.format = "Triples"}},
      {"k", "1 2 a\n2 3 b\n", "1 2 3 | 1>2:z 2>3:x+y", {.kind_map = "kinds.tsv"}},
      {"c", "P,Q,R,S\n1,2,k,3\n", "1 2 | 2>1=3", {.columns = "q, P,,S"}},
      {"c", "1 2 3\n2 3\n", "1 2 3 | 1>2 2>3", {.columns = "1,2"}},
      {"h", "0,1\n5,6\n", "5 6 | 5>6", {.header = SPATE_HEADER_YES}},
      {"h", "a b\n5 6\n", "a b 5 6 | a>b 5>6", {.header = SPATE_HEADER_NO}},
      {"u", "1 2\n2 2\n", "1 2 | 1>2 2>1 2>2", {.undirected = true}},
      {"v", "1 2\n", "1 2 9 | 1>2", {.vertices = "lone.txt"}},
      {"v", "1 2\n", "zed 2 1 | 1>2", {.vertices = "lone.csv"}},
      {"v", "1 b\n", "9 1 b | 1>b", {.vertices = "lone.txt"}},
      {"v", "", "1 9 |", {.vertices = "lone.txt"}},
      {"k", "1 2 a\n2 3 b\n", "!no kind for the relation 'a'", {.kind_map = "few.txt"}},
      {"k", "1 2\n", "!--kind-map does not apply", {.kind_map = "few.txt"}},
      {"k", "a b c\n", "!line 1: it is not clear which column is the target"},
      {"c", "p,q\n1,2\n", "!no column named 'r'; its first row has 'p', 'q'", {.columns = "p,r"}},
      {"c", "1 2\n", "!counts from 1", {.columns = "0,1"}},
      {"c", "1 2\n", "!line 1: the row is too short", {.columns = "1,3"}},
      {"c", "1 2\n", "!not SRC,DST", {.columns = "1"}},
      {"c", "from to\nr1 a b\n", "!the row has 3 fields and the header 2"},
      {"g", "1 2\n", "!--group does not apply", {.group = "g"}},
      {"f", "1 2\n", "!unknown format 'gml'", {.format = "gml"}},
  };
  check_cases(context, CASES, COUNT_OF(CASES));
}

RANK_TEST(text, headers) {
  write_shared_file("people.csv", "name,id\nAnn,1\nBob,9\n");
  static const struct text_case CASES[] = {
      {"p", "timestamp,from_address,to_address,value\n17,a,b,2\n", "a b | a>b=2"},
      {"p", "id,from_user,to_user,time\ne,a,b,noon\n", "a b | a>b"},
      {"p", "edge_id,u,v\n0,5,6\n", "5 6 | 5>6"},
      {"p", "Unnamed: 0,left,right\n0,5,6\n", "5 6 | 5>6"},
      {"p", "u,v,start,end\n5,6,1,2\n", "5 6 | 5>6"},
      {"p", "u,v,w\n5,6,2\n", "5 6 | 5>6=2"},
      {"p", "protein_a,protein_b,source,reference\na,b,db,paper\n", "a b | a>b"},
      {"p", "source,source_type,target,target_type\na,x,b,y\n", "a b | a>b"},
      {"p", "subject,from,to\nhello,a,b\n", "a b | a>b"},
      {"p", "src_ip,src_port,dst_ip,dst_port\na,1,b,2\n", "!--columns 1,3 or --columns 2,4"},
      {"p", "gene_a,gene_b,from,to\na,b,1,2\n", "!--columns 3,4 or --columns 1,2"},
      {"i", "head,relation,tail\ndog,has,tail\ndog,has,head\n",
       "dog tail head | dog>tail:has dog>head:has"},
      {"i", "source,target\nsource,a\na,target\n", "source a target | source>a a>target"},
      {"i", "source,target,weight\nheat,source,1\n", "heat source | heat>source=1"},
      {"i", "a b\nu v\nw x\n", "a b u v w x | a>b u>v w>x"},
      {"i", "u v\nv w\n", "u v w | u>v v>w"},
      {"j", "source,target\na,b\nb,c\n\uFEFFSource,Target\nc,a\n", "a b c | a>b b>c c>a"},
      {"j", "p,q,weight\n1,2,3\np,q,weight\n2,1,4\n", "1 2 | 1>2=3 2>1=4"},
      {"j", "src,dst\n1,2\ndst,src\n2,3\n", "!line 3: the header comes again"},
      {"j", "0,1\n0,1\n", "0 1 | 0>1", {.header = SPATE_HEADER_YES}},
      {"r", "\"from\" \"to\"\n\"1\" \"a\" \"b\"\n", "!R's row names", {.columns = "from,to"}},
      {"r", "V1 V2\n1 10 20\n2 20 30\n", "!R's row names"},
      {"r", "p q\n1 10 20\n2 20 30\n", "!R's row names", {.header = SPATE_HEADER_YES}},
      {"r", "V1 V2\n1 10 20\n", "10 20 | 10>20", {.columns = "2,3"}},
      {"t", "My graph, 2024\nsource,target\na,b\n", "a b | a>b"},
      {"t", "Friends 2024\nsource target\na b\n", "a b | a>b"},
      {"z", "source,target,capacity\nA,B,0\n", "!--columns 1,2,,3", {.drop_zeros = true}},
      {"b", "(1, 2)\n(2, 3)\n", "!line 1: '(1, 2)' is in brackets"},
      {"b", "(a),(b)\n", "(a) (b) | (a)>(b)"},
      {"k", "source,target,type\na,b,\nb,c,x\n", "!line 2: the kind in column 3 is blank"},
      {"v", "1 2\n", "1 2 9 | 1>2", {.vertices = "people.csv"}},
  };
  check_cases(context, CASES, COUNT_OF(CASES));
}

#define BANNER "%%MatrixMarket matrix "

RANK_TEST(text, declared_formats) {
  static const struct text_case CASES[] = {
      {"m", BANNER "coordinate pattern general\n% c\n\n3 3 2\n1 2\n\n2 01\n", "1 2 3 | 1>2 2>1"},
      {"m", "%MatrixMarket MATRIX Coordinate Integer Symmetric\r\n2 2 2\r\n2 1 4\r\n2 2 0\r\n",
       "1 2 | 1>2=4 2>1=4 2>2=0"},
      {"m", BANNER "coordinate complex hermitian\n2 2 1\n2 1 3 -4\n", "1 2 | 1>2=5 2>1=5"},
      {"m", BANNER "coordinate pattern general\n2 2 1\n1 2 1\n", "1 2 | 1>2"},
      {"m", BANNER "coordinate real general\n2 2 0\n", "1 2 |"},
      {"m", BANNER "coordinate real general\n0 0 0\n", "|"},
      {"m", BANNER "array real general\n2 2\n0\n2\n3\n0\n", "1 2 | 1>2=3 2>1=2"},
      {"m", BANNER "array real skew-symmetric\n3 3\n0\n0\n7\n", "1 2 3 | 2>3=7 3>2=7"},
      {"d", "c x\np sp 3 2\nc y\na 1 2 9\na 1 2 8\n", "1 2 3 | 1>2=8"},
      {"d", "p max 2 1\nn 1 s\nn 2 t\na 1 2 5\n", "1 2 | 1>2=5"},
      {"d", "p edge 2 1\ne 1 2\n", "1 2 | 1>2 2>1"},
      {"p", "c\np tw 3 1\n3 2\nc end\n", "1 2 3 | 2>3 3>2"},
      {"m.graph", "% c\n4 1\n3\n\n1\n\n", "1 2 3 4 | 1>3 3>1"},
      {"m.graph", "4 1\n3\n\n1", "1 2 3 4 | 1>3 3>1"},
      {"m.metis", "2 1 011 2\n8 8 2 5\n9 9 1 5\n", "1 2 | 1>2=5 2>1=5"},
      {"a.adj", "3 1 2\n4\n1 3", "1 2 3 4 | 1>3 3>1 3>2"},
      {"a", "x: y z\nw:\n", "x y z w | x>y x>z", {.format = "adjacency"}},
      {"k", "% sym unweighted\n% 1 3 3\n1 2\n", "1 2 3 | 1>2 2>1"},
      {"k", "% asym positive\n1 2 3 1700000000\n", "1 2 | 1>2=3"},
      {"s", "# Undirected graph: x\n# Nodes: 2 Edges: 1\n# FromNodeId\tToNodeId\n5\t8\n",
       "5 8 | 5>8 8>5"},
  };
  check_cases(context, CASES, COUNT_OF(CASES));
}

#define PATTERN BANNER "coordinate pattern general\n"

RANK_TEST(text, bad_input) {
  static const struct text_case CASES[] = {
      {"e", "", "!is empty"},
      {"e", "# nothing\nsource,target\n", "!is empty"},
      {"e", "# c\n1 2\n2 3\n\n3 4\n4 5\n5\n6 7\n8\n", "!line 7: the row is too short"},
      {"e", "1 2\n2 3 4\n", "!line 2: the row is too long"},
      {"e", "1,2\n2,3\n,4\n", "!line 3: the row is too short, as column 1 is empty"},
      {"e", "1 2 3\n2 3 4\n3 4 x\n", "!line 3: the weight 'x' is not a number"},
      {"e", "a,b\nb,\"c\nd\"\n", "!line 2: a quote is not closed"},
      {"e", "1 2\n2 3\r4\n", "!line 2: there is a control character"},
      {"e",
       "\xFF\xFE"
       "1",
       "!UTF-16"},
      {"e", "<?xml version=\"1.0\"?>\n", "!is XML"},
      {"e", "MATLAB 5.0 MAT-file\n", "!older than v7.3"},
      {"e.h5", "1 2\n", "!is not an HDF5 file"},
      {"m", PATTERN "3 3 3\n1 2\n2 3\n", "!line 2: the header promises 3 entries, but there are 2"},
      {"m", PATTERN "3 3 1\n1 2\n2 3\n", "!line 2: the header promises 1 entries, but there are 2"},
      {"m", PATTERN "3 3 99999999999\n1 2\n",
       "!line 2: the header promises 99999999999 entries, "
       "more than a file of"},
      {"m", PATTERN "4294967295 4294967295 0\n", "!line 2: 4294967295 vertices are more than"},
      {"m", PATTERN "3 4 0\n", "!line 2: the matrix is rectangular (3 x 4)"},
      {"m", PATTERN "3 3 2\n1 2\n4 1\n", "!line 4: vertex 4 is out of range"},
      {"m", PATTERN "3 3 1\n0 2\n", "!line 3: vertex 0 is out of range"},
      {"m", PATTERN "3 3 1\n1 x\n", "!line 3: 'x' is not a vertex number"},
      {"m", PATTERN "% c\n", "!expected the sizes"},
      {"m", PATTERN "1 1 0\n", "!--vertices does not apply", {.vertices = "v"}},
      {"m", BANNER "coordinate real general\n2 2 1\n1 2\n", "!line 3: the row is too short"},
      {"m", BANNER "array real general\n1 1\n1\n2\n", "!promises 1 entries, but there are 2"},
      {"m.mtx", "2 2 1\n1 2\n", "!line 1: expected a banner"},
      {"d.gr", "a 1 2 3\n", "!line 1: expected the sizes"},
      {"d", "p sp 2 2\na 1 2 3\ne 1 2 3\n", "!line 3: expected a line that starts with 'a'"},
      {"m.graph", "3 2\n2\n1\n", "!the file ends after 2 of 3 vertices"},
      {"m.graph", "2 1\n2\n1\n1\n", "!line 4: there are more lines"},
      {"m.graph", "3 1\n2\n3\n\n", "!some arc has no reverse"},
      {"m.graph", "4000000000 0\n", "!promises 4000000000 vertices, more than a file"},
      {"k", "% bip unweighted\n1 1\n", "!line 1: the network is bipartite"},
  };
  check_cases(context, CASES, COUNT_OF(CASES));
  check_opens_as(context, "absent", (spate_import_options){0}, "!cannot open absent");
  check_opens_as(context, ".", (spate_import_options){0}, "!is a folder");
}

RANK_TEST(text, compression) {
  static const char *const TOOLS[] = {"gzip", "xz", "bzip2", "zstd"};
  const spate_import_options none = {0};
  run_once(context, "printf '1 2\\n' >one; printf '2 3\\n' >two; seq 60000 | paste - - >long");
  for (size_t i = 0; i < COUNT_OF(TOOLS); i++) {
    const char *tool = TOOLS[i];
    run_once(context, text_of("%s <one >both; %s <two >>both; %s <long >whole; "
                              "head -c -3 whole >cut; head -c 4000 whole >half; cp whole bent; "
                              "printf xyz | dd of=bent bs=1 seek=3000 conv=notrunc status=none",
                              tool, tool, tool));
    check_opens_as(context, "both", none, "1 2 3 | 1>2 2>3");
    check_opens_as(context, "cut", none, "!truncated");
    check_opens_as(context, "half", none, "!truncated");
    check_opens_as(context, "bent", none, "!corrupt");
  }
  /* The data is sound, and only the checksum is not. */
  run_once(context, "gzip <one | head -c -8 >sum.gz; printf 'abcd\\4\\0\\0\\0' >>sum.gz");
  check_opens_as(context, "sum.gz", none, "!corrupt");
}

RANK_TEST(text, long_files_name_the_line) {
  const spate_import_options none = {0};
  run_once(context, "seq 200000 | paste - - | sed '77777s/\\t.*//' >short");
  check_opens_as(context, "short", none, "!short, line 77777: the row is too short");
  run_once(context, "seq 40 | sed 's/.*/a b r&/; 1i from to kind' >many");
  check_opens_as(context, "many", none, "!has 40 relations, more than the 32 kinds");
  run_once(context, "(echo 1; yes 2 | head -n 300000) | tr '\\n' ' ' >hub.adj");
  check_opens_as(context, "hub.adj", none, "1 2 | 1>2");
}
