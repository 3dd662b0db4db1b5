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
    check_opens_as(context, text_of("form-%zu", i), NO_OPTIONS, expected);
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
      "10 2 # first\n2 30\n30 10 # and the last\n",
      "10 2 {}\n2 30 {'a': 1}\n30 10 {}\n",
      "\"from\" \"to\"\n\"a\" 10 2\n\"b\" 2 30\n\"c\" 30 10\n",
      "\"sep=|\"\nMy graph||\n||\n|10|2\n|2|30\n|30|10\n",
      "# my graph, v2\n10,2\n#5,6\n2,30\n# part, two\n30,10\n",
      "dest,orig\n2,10\n30,2\nDest,Orig\n10,30\n",
      "link_id,start_vid,end_vid\n1,10,2\n2,2,30\n3,30,10\n",
  };
  check_forms(context, FORMS, COUNT_OF(FORMS), "2 10 30 | 2>30 10>2 30>10");
}

RANK_TEST(text, named_lists_in_any_form) {
  static const char *const FORMS[] = {
      "cy ann call\nann bo jump\nbo cy call\n",
      "cy\tcall\tann\nann\tjump\tbo\nbo\tcall\tcy\n",
      "Head,Relation,Tail\r\ncy,call,ann\r\nann,jump,bo\r\nbo,call,cy\r\n",
      "source\tverb\ttarget\ncy\tcall\tann\nann\tjump\tbo\nbo\tcall\tcy\n",
      "to\tfrom\ttype\n1\tann\tcy\tcall\n2\tbo\tann\tjump\n3\tcy\tbo\tcall\n",
      "Calls\nedge_type;source_id;target_id\ncall;cy;ann\njump;ann;bo\ncall;bo;cy\n",
      "Calls of 2024, by hand\nfrom to kind\ncy ann call\nann bo jump\nbo cy call\n",
      "gene_a,gene_b,interaction\ncy,ann,call\n\"ann\", bo ,jump\nbo,cy,call\n",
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
      {"w", "1 2 0\n2 3 1e-300\n", "1 2 3 | 2>3=1e-300", {.drop_zeros = true}},
      {"w", "1 2 0e-400\n2 3 1e-400\n", "1 2 3 | 2>3=4.94066e-324", {.drop_zeros = true}},
      {"w", "1 2 -Infinity\n2 3 1e308\n", "1 2 3 | 1>2 2>3=1e+308"},
      {"w", "1 2 1\n2 3 1e400\n", "!line 2: the weight '1e400' is too large"},
      {"w", "a b {'weight': -2e308}\n", "!line 1: the weight '{'weight': -2e308}' is too large"},
      {"w", "%%MatrixMarket matrix coordinate complex general\n2 2 1\n1 2 1.5e308 1.5e308\n",
       "!line 3: the value's modulus is too large"},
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
      {"k", "a b c\n", "!line 1: it is not clear which columns are the ends"},
      {"c",
       "p,q\n1,2\n",
       "!no column named 'r'. The columns are [1] p: 1 [2] q: 2",
       {.columns = "p,r"}},
      {"c", "1 2\n", "!count from 1", {.columns = "0,1"}},
      {"c", "1 2\n", "!line 1: there is no column 3", {.columns = "1,3"}},
      {"c", "1 2\n", "!not those of --columns SOURCE,TARGET", {.columns = "1"}},
      {"c", "from to\nr1 a b\n", "!the rows have 3 fields and the header 2"},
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
      {"p", "src_ip,src_port,dst_ip,dst_port\na,1,b,2\n", "a b | a>b"},
      {"p", "src_ip,src_user,dst_ip,dst_user\na,1,b,2\n", "!--columns 1,3 or --columns 2,4"},
      {"p", "user,item,valid_from,valid_to\na,b,1,2\n", "!other columns come first"},
      {"p", "start_date,end_date,who,whom\n1,2,a,b\n", "!no heading tells"},
      {"p", "tail,head\n1,2\n", "!--columns 2,1 or --columns 1,2"},
      {"p", "drug,target,source\na,b,db\n", "!other columns come first"},
      {"p", "TargetGene,SourceTF,weight\na,b,1\n", "!--columns 2,1,,3 or --columns 1,2,,3"},
      {"p", "timestamp,who,whom\n1600000000,5,6\n", "!no heading tells"},
      {"p", "userId,movieId,timestamp\n5,6,1600000000\n", "5 6 | 5>6"},
      {"p", "child,parent\nroot,\na,root\n", "root a | root>a"},
      {"p", "Al,type,Person\nBo,knows,Cy\nCy,knows,Di\nDi,knows,Bo\n", "!--header no"},
      {"p", "\"a\nb\"\tc\t1\nc\td\t2\nd\te\t3\n", "!line 1: a quote is not closed"},
      {"p", "2\n0 1 0\n1 2 1\n", "0 1 2 | 0>1=0 1>2=1"},
      {"p", "e 1 2\ne 2 3\n", "!no heading tells"},
      {"p", "a,b\nb,c\nsource,target\nc,d\n", "!line 3: it is not clear whether"},
      {"p", "user,friend\nann,bo\n", "ann bo | ann>bo"},
      {"p", "gene_a,gene_b,from,to\na,b,1,2\n", "!--columns 3,4 or --columns 1,2"},
      {"i", "head,relation,tail\ndog,has,tail\ndog,has,head\n",
       "dog tail head | dog>tail:has dog>head:has"},
      {"i", "source,target\nsource,a\na,sink\n", "source a sink | source>a a>sink"},
      {"i", "source,target,weight\nheat,source,1\n", "heat source | heat>source=1"},
      {"i", "a b\nu v\nw x\n", "a b u v w x | a>b u>v w>x"},
      {"i", "u v\nv w\n", "u v w | u>v v>w"},
      {"j", "source,target\na,b\nb,c\n\uFEFFSource,Target\nc,a\n", "a b c | a>b b>c c>a"},
      {"j", "p,q,weight\n1,2,3\np,q,weight\n2,1,4\n", "1 2 | 1>2=3 2>1=4"},
      {"j", "src,dst,w\n1,2,1\ndst,src,w\n2,3,1\n", "!line 3: the header comes again"},
      {"j", "0,1\n0,1\n", "0 1 | 0>1", {.header = SPATE_HEADER_YES}},
      {"r", "\"from\" \"to\"\n\"1\" \"a\" \"b\"\n", "a b | a>b", {.columns = "from,to"}},
      {"r", "V1 V2\n1 10 20\n2 20 30\n", "!R's row names"},
      {"r", "p q\n1 10 20\n2 20 30\n", "!R's row names", {.header = SPATE_HEADER_YES}},
      {"r", "V1 V2\n1 10 20\n", "10 20 | 10>20", {.columns = "2,3"}},
      {"t", "My graph, 2024\nsource,target\na,b\n", "a b | a>b"},
      {"t", "Friends 2024\nsource target\na b\n", "a b | a>b"},
      {"z", "source,target,capacity\nA,B,0\n", "!column: 3 (capacity)", {.drop_zeros = true}},
      {"w", "user,film,when,at\n1,70,p,q\n", "![1] user: 1 [2] film: 70 [3] when: p [4] at: q"},
      {"w", "Taken on 3 May\nuser item stars\nk m 2\nn p 4\n", "k m n p | k>m=2 n>p=4"},
      {"w", "u v w\n1 1 0.5\n1 0 0.25\n0 0 1\n", "0 1 | 0>0=1 1>0=0.25 1>1=0.5"},
      {"b", "(1, 2)\n(2, 3)\n", "!line 1: '(1, 2)' is in brackets"},
      {"b", "(a),(b)\n", "(a) (b) | (a)>(b)"},
      {"k", "source,target,type\na,b,\nb,c,x\n", "!line 2: the kind in column 3 is blank"},
      {"v", "1 2\n", "1 2 9 | 1>2", {.vertices = "people.csv"}},
  };
  check_cases(context, CASES, COUNT_OF(CASES));
}

RANK_TEST(text, weights_and_directions) {
  static const struct text_case CASES[] = {
      {"w", "u,v,key,length,weight\n1,2,0,10,5\n", "1 2 | 1>2=5"},
      {"w", "u,v,key,length,weight\n1,2,0,10,5\n", "1 2 | 1>2=10", {.weight = "Length"}},
      {"w", "u,v,key\n1,2,0\n", "1 2 | 1>2"},
      {"w", "from,to,Travel time (min)\n1,2,3.5\n", "1 2 | 1>2=3.5"},
      {"w", "from,to,length_m\n1,2,3.5\n", "1 2 | 1>2=3.5"},
      {"w", "from,to,km,minutes\n1,2,3,4\n", "1 2 | 1>2"},
      {"w", "from,to,km,minutes\n1,2,3,4\n", "!both 'km' and 'minutes'", {.drop_zeros = true}},
      {"w", "1 2 3 4\n", "1 2 | 2>1=4", {.columns = "2,1", .weight = "4"}},
      {"w", "1 2 3 4\n", "!--columns gives another", {.columns = "1,2,,3", .weight = "4"}},
      {"w", "from,to,km\n1,2,3\n", "!no column named 'time'", {.weight = "time"}},
      {"w", "from,to,cost (usd),cost (eur)\n1,2,3,4\n", "1 2 | 1>2=4", {.weight = "cost (EUR)"}},
      {"w", "from,to,cost (usd),cost (eur)\n1,2,3,4\n", "!no column named", {.weight = "cost"}},
      {"w", "from,to,km\n1,2,3\n", "!holds an end", {.weight = "to"}},
      {"w", "p sp 2 1\na 1 2 3\n", "!--weight does not apply", {.weight = "4"}},
      {"k", "from,to,kind,relation\na,b,x,y\n", "!both 'kind' and 'relation'", {.allow = "x"}},
      {"d", "id,source,target,cost,reverse_cost\n1,1,2,4,5\n2,2,3,2,-1\n3,3,4,-1,3\n4,5,6,-1,-1\n",
       "1 2 3 4 5 6 | 1>2=4 2>1=5 2>3=2 4>3=3"},
      {"d", "source,target,km,cost,reverse_cost\n1,2,9,-1,5\n", "1 2 | 2>1=5"},
      {"d", "source,target,km,cost,reverse_cost\n1,2,9,-1,5\n", "1 2 | 2>1=9", {.weight = "km"}},
      {"d", "source,target,cost_s,reverse_cost_s\n1,2,3,4\n", "1 2 | 1>2=3 2>1=4"},
      {"d", "a,b,cost,reverse_cost\n1,2,3,4\n", "1 2 | 1>2 2>1", {.columns = "1,2"}},
      {"d", "source,target,cost,reverse_cost\n1,2,3,x\n", "!line 2: the cost 'x' is not"},
      {"d", "from_stop_id,to_stop_id,is_bidirectional\na,b,1\nb,c,0\n", "a b c | a>b b>a b>c"},
      {"d", "from_node_id,to_node_id,directed\n1,2,TRUE\n2,3,false\n", "1 2 3 | 1>2 2>3 3>2"},
      {"d", "from_node_id,to_node_id,dir_flag\n1,2,-1\n2,3,1\n", "1 2 3 | 2>1 2>3"},
      {"d", "from,to,directed\n1,2,1\n2,3,\n", "!line 3: the direction '' is neither 1"},
      {"d", "Source,Target,Type\n1,2,Undirected\n", "1 2 | 1>2:Undirected 2>1:Undirected"},
  };
  check_cases(context, CASES, COUNT_OF(CASES));
}

#define TNTP_HEAD "<NUMBER OF NODES> 3\t\t\n<NUMBER OF LINKS> 2\n<END OF METADATA>\n\n"

RANK_TEST(text, tntp) {
  static const struct text_case CASES[] = {
      {"t",
       TNTP_HEAD "~\tInit node\tTerm node\tCapacity\tLength\tFree Flow Time\t;\n"
                 "\t1\t2\t900\t1.5\t4\t;\n~ a comment\n \t2  \t1 800 2.5 6;\n",
       "1 2 3 | 1>2=4 2>1=6",
       {.weight = "free_flow_time"}},
      {"t",
       TNTP_HEAD "1 2 900 1.5 4 ;\n2 1 800 2.5 6 ;\n",
       "1 2 3 | 1>2=1.5 2>1=2.5",
       {.weight = "length"}},
      {"t",
       TNTP_HEAD "\t1\t2\t9\t1\t\t5\t;\n\t2\t1\t8\t2\t6\t7\n",
       "1 2 3 | 1>2=5 2>1=7",
       {.weight = "b"}},
      {"t", TNTP_HEAD "70 80 9 1 4 ;\n80 70 8 2 6 ;\n", "70 80 | 70>80 80>70"},
      {"t", TNTP_HEAD "1 2 900 1.5 4 ;\n",
       "!line 2: the header promises 2 entries, but there are 1"},
      {"t", "<NUMBER OF ZONES> 2\n<END OF METADATA>\nOrigin 1\n", "!table of trips"},
      {"t", "<NUMBER OF NODES> 2\n1 2\n", "!line 2: expected TNTP's metadata"},
  };
  check_cases(context, CASES, COUNT_OF(CASES));
}

RANK_TEST(text, side_tables) {
  static const char *const VERTICES[] = {"My nodes\n\nvertex\nq\n",
                                         "My nodes\nq\n",
                                         "sep=;\nnote;node_id\nx,y;q\n",
                                         ",id\n0,q\n",
                                         "\"id\" \"x\"\n\"1\" \"q\" 2\n",
                                         "#id\tx\nq\t2\n",
                                         "gene\nq\n",
                                         "p:ID,name,:LABEL\nq,Q,P\n",
                                         ",0\n0,q\n",
                                         "node_id,zone_id\nq,z\n"};
  for (size_t i = 0; i < COUNT_OF(VERTICES); i++) {
    write_shared_file("nodes", VERTICES[i]);
    check_cases(context, &(struct text_case){"g", "a b\n", "q a b | a>b", {.vertices = "nodes"}},
                1);
  }
  write_shared_file("nodes", "id,name\n7,q\n");
  write_shared_file("map", "Groups\n\nn|group|of\n1|x|r\n");
  write_shared_file("g", "from,to,kind\na,b,r\n");
  const spate_import_options options = {.vertices = "nodes", .kind_map = "map"};
  check_opens_as(context, "g", options, "!give --columns-of nodes=1 if they are");
  CHECK_OK(spate_context_pick_columns(context, "./nodes", "name"));
  check_opens_as(context, "g", options, "!--columns-of map=RELATION,KIND");
  CHECK_OK(spate_context_pick_columns(context, "map", "of,2"));
  check_opens_as(context, "g", options, "q a b | a>b:x");
  CHECK_OK(spate_context_pick_columns(context, "nodes", NULL));
  check_opens_as(context, "g", options, "!--columns-of nodes=1");
}

RANK_TEST(text, separators) {
  static const struct text_case CASES[] = {
      {"s", "from,to,note\np,q,7;8\nr,s,9;6\n", "p q r s | p>q r>s"},
      {"s", "\"a,b\";\"c\"\n", "a,b c | a,b>c"},
      {"s", "Old Town,New Port\nBig Bay,Far End\n",
       "Old Town New Port Big Bay Far End | Old Town>New Port Big Bay>Far End"},
      {"s", "1,1 2,1\n2,1 2,2\n", "1,1 2,1 2,2 | 1,1>2,1 2,1>2,2"},
      {"s", "sep=;\nLee, A;x\nKim, B;y\n", "Lee, A x Kim, B y | Lee, A>x Kim, B>y"},
      {"s", "p,q,weight\n1,x,2\n", "1 x | 1>x=2"},
      {"s", "a | b\nb | c\n", "a b c | a>b b>c"},
      {"s", "a,\tb\nb,\tc\n", "a b c | a>b b>c"},
      {"s", "a;b;0,5\nc;d;1,5\n", "a b c d | a>b=0.5 c>d=1.5"},
      {"s", "Ann Lee\tx\nLee Kim\ty\n", "Ann Lee x Lee Kim y | Ann Lee>x Lee Kim>y"},
      {"s", "a b {'weight': 2, 'c': 1}\nc d {'c': 0, 'weight': np.float64(0.5)}\n",
       "a b c d | a>b=2 c>d=0.5"},
      {"s", "1:2\n2:3\n", "1 2 3 | 1>2 2>3", {.separator = ":"}},
      {"s", "1 2\t3 4\n", "1 2 3 4 | 1 2>3 4", {.separator = "\\t"}},
      {"s", "1 2\n", "!--separator is '::'", {.separator = "::"}},
      {"s.adj", "1,2,3\n2\n3\n4\n", "1 2 3 4 | 1>2 1>3"},
      {"s.adj", "Old Town\tBay\tFar End\nFar End\nBay\n",
       "Old Town Bay Far End | Old Town>Bay Old Town>Far End"},
      {"s.adj", "1\t2 3\n2\t1\n3\t1 2\n", "1 2 3 | 1>2 1>3 2>1 3>1 3>2"},
      {"s", "a b {\"weight\": 2}\n", "a b | a>b=2"},
      {"s.adj", "(1, 1) (1, 2)\n(1, 2)\n", "!is in brackets"},
  };
  check_cases(context, CASES, COUNT_OF(CASES));
}

RANK_TEST(text, comments_and_decorated_headings) {
  static const struct text_case CASES[] = {
      {"c", "# made today\n#n\tsrc\tdst\n1\t5\t6\n", "5 6 | 5>6"},
      {"c", "% to from\n5,6\n", "5 6 | 6>5"},
      {"c", "# src dst cost\n5 6 2\n", "5 6 | 5>6=2"},
      {"c", "# weight per edge\n5 6 2\n", "5 6 | 5>6=2"},
      {"c", "#p,q,r\n5,6,7\n", "5 7 | 7>5", {.columns = "r,p"}},
      {"c", "# to from\n5 6\n", "5 6 | 5>6", {.header = SPATE_HEADER_NO}},
      {"c", "#node1\tnode2\tid1\tx\na\tb\tP1\tP2\n#node1\tnode2\tid1\tx\n", "a b | a>b"},
      {"c", "id A\tid B\tname A\tname B\n5\t6\tp\tq\n6\t7\tp\tr\n", "!--columns 1,2 or"},
      {"c", "# tags\n#-----\nx y\n# z\n", "x y | x>y"},
      {"c", "from,to\n1,2\n#N/A,3\n", "1 2 3 | 1>2"},
      {"c", "#x #y\n", "#x #y | #x>#y", {.comment = "none"}},
      {"c", "// 1 2\n/a /b\n-- c\n#c /a\n", "/a /b #c | /a>/b #c>/a", {.comment = "// --"}},
      {"c", "p edge 1 0\n", "!--comment does not apply", {.comment = "!"}},
      {"d", "n:END_ID,w,m:START_ID,:TYPE,cost:float\n1,x,2,K,3\n", "1 2 | 2>1:K=3"},
      {"d", "~id,~from,~to,~label\ne,a,b,k\n", "a b | a>b:k"},
      {"d", ":START_ID(Actor),:END_ID(Film)\nann,f1\n", "ann f1 | ann>f1"},
      {"d", "V1,V2,V3\nk1,m1,4\n", "k1 m1 | k1>m1=4"},
      {"d", "V1 V2\nV3 V4\n", "V1 V2 V3 V4 | V1>V2 V3>V4"},
      {"d", ",0,1,2\n0,5,6,0.5\n1,6,7,2\n", "5 6 7 | 5>6=0.5 6>7=2"},
      {"d", ",0,1\np,x,y\nq,y,z\n", "x y z | x>y y>z"},
      {"d", "0,1\nx,y\ny,z\n", "x y z | x>y y>z"},
      {"d", ",who,whom\n0,x,y\n1,y,z\n", "x y z | x>y y>z"},
      {"d", "n,who,whom\n1,5,6\n2,6,7\n", "!no heading tells"},
      {"s.adj", "1\t2,3\n", "!both tabs and commas"},
      {"d", ",who,whom\n0,5,6\n1,6,7\n", "5 6 7 | 5>6 6>7"},
  };
  check_cases(context, CASES, COUNT_OF(CASES));
}

RANK_TEST(text, numbers_as_ids) {
  write_shared_file("floats.txt", "3.0\n");
  static const struct text_case CASES[] = {
      {"n", "1.0 2\n2.00e0 1e+05\n100000 -30E-1\n0.0 0e9\n",
       "-3 0 1 2 100000 | 0>0 1>2 2>100000 100000>-3"},
      {"n", "9007199254740993.0 9.007199254740992e15\n",
       "9007199254740992 9007199254740993 | 9007199254740993>9007199254740992"},
      {"n", "1e19 1.5\n2.0 2\n", "1e19 1.5 2 | 1e19>1.5 2>2"},
      {"n", "07 7.0\n07.0 7\n", "07 7 07.0 | 07>7 07.0>7"},
      {"n", "2.0 2\nNA x\n", "2.0 2 NA x | 2.0>2 NA>x"},
      {"n", "1 2\n3 NULL\n\\N 4\nnan NA\n", "1 2 3 4 | 1>2"},
      {"n", "from,to\n1,2.0\n3,\n", "1 2 3 | 1>2"},
      {"n", "1 2\n3 NA\n", "1 2 3 NA | 1>2 3>NA", {.as_typed = true}},
      {"n", "1 2\n", "1 2 3 | 1>2", {.vertices = "floats.txt"}},
      {"n.adj", "1.0 2.0 3.0\n2.0\n", "1 2 3 | 1>2 1>3"},
      {"z", "3\n2\n0 1\n1 2\n", "0 1 2 | 0>1 1>2"},
      {"z", "3 1\n1 2 0.5\n", "1 2 | 1>2=0.5"},
      {"z", "3 3 2\n1 2\n2 3\n", "1 2 3 | 1>2 2>3"},
      {"z", "3\n3\n0 1\n1 2\n", "!promises 3 entries, but there are 2"},
      {"z", "3 2\n0 1\n1 2\n", "0 1 2 | 0>1 1>2", {.header = SPATE_HEADER_YES}},
  };
  check_cases(context, CASES, COUNT_OF(CASES));
}

RANK_TEST(text, sif_and_ntriples) {
  static const struct text_case CASES[] = {
      {"g.sif", "z\nx pp y w\ny pd x\n", "z x y w | x>y:pp x>w:pp y>x:pd"},
      {"g.sif", "a b\tbinds to\tc d\t\t\ne\t\t\n", "a b c d e | a b>c d:binds to"},
      {"g.sif", "x pp y w\n", "x y w | x>y x>w", {.columns = "1,3"}},
      {"g.sif", "source interaction target\nx pp y w\nx pp z\nz\n",
       "x y w z | x>y:pp x>w:pp x>z:pp"},
      {"g.sif", "x y\ny z\n", "x y z | x>y y>z"},
      {"g.sif", "x pp y\nx pp\nx pp z\n", "!line 2: a line of SIF"},
      {"t", "# c\n<a> <p> <b>.\n_:n\t<p>\t_:m. # c\n<a><q>\"x \\\" .\"@en <g> .\n",
       "<a> <b> _:n _:m \"x \\\" .\"@en | <a>><b>:<p> <a>>\"x \\\" .\"@en:<q> _:n>_:m:<p>"},
      {"t", "<a> <p> \"1\"^^<int>.\n<a> <p> \"x y\" .\n",
       "<a> \"1\"^^<int> x y | <a>>\"1\"^^<int>:<p> <a>>x y:<p>"},
      {"t", "<a> <p> <b> .\n<a> <p> \"open .\n", "!line 2: a line of N-Triples"},
  };
  check_cases(context, CASES, COUNT_OF(CASES));
}

RANK_TEST(text, other_formats_are_named) {
  static const struct text_case CASES[] = {
      {"o", "0 2 0\n2 0 7\n0 7 0\n", "!dense matrix"},
      {"o", ",a,b,c\na,0,1,1\nb,1,0,0\nc,0,1,0\n", "!dense matrix"},
      {"o", "1 2 3\n2 3 4\n3 1 5\n", "1 2 3 | 1>2=3 2>3=4 3>1=5"},
      {"o", "0 3 0 0\n0 0 2 0\n0 0 0 0\n1 0 0 5\n", "!dense matrix"},
      {"o", "H\tVN:Z:1.0\nS\t1\t*\n", "!is GFA"},
      {"o", "# a\r\nb\r\n# b\r\nc 2\r\n# c\r\nd\r\n", "!is LGL"},
      {"o", "WeightedAdjacencyGraph\n1\n0\n0\n", "!is Ligra", {.format = "adjacency"}},
      {"o", "version https://git-lfs.github.com/spec/v1\noid sha256:07\nsize 1\n",
       "!a Git LFS pointer"},
      {"o", "% x\n*vertices 2\n", "!Pajek"},
      {"o", "Creator \"x\"\ngraph\n[\n",
       "!is GML; save its edges as an edge list, or read it in Python, where "
       "spate.Graph.from_networkx(...).save(\"g.h5\")"},
      {"o", "<graphml>\n", "!spate.Graph.from_networkx"},
      {"o", "PAR1\25\4",
       "!is Parquet; save its edges as CSV, or read it in Python, where spate.Graph.open"},
      {"o", "strict graph G {\na -- b\n}\n", "!Graphviz"},
      {"o", "[\n {\n  \"source\": 1\n", "!is JSON"},
      {"o", "@prefix x: <y> .\n", "!is Turtle"},
      {"o", "# x\na 1\nb {}\nb 0\n", "!multiline adjacency"},
      {"o", "graph theory\ntheory digraph\n", "graph theory digraph | graph>theory theory>digraph"},
      {"o", "graph theory {}\n", "graph theory | graph>theory"},
      {"o", "% asym dynamic\n1 2 -1 9\n", "!the network is dynamic"},
  };
  check_cases(context, CASES, COUNT_OF(CASES));
}

/* Each file is refused with the advice, and following that gives the graph. */
RANK_TEST(text, advice_leads_to_the_graph) {
  static const struct {
    const char *advice;
    struct text_case followed;
  } CASES[] = {
      {"!--separator blank",
       {"a", "x,0 y,0\ny,0 z,1\n", "x,0 y,0 z,1 | x,0>y,0 y,0>z,1", {.separator = "blank"}}},
      {"!--separator blank", {"a", "sp|A sp|B\n", "sp|A sp|B | sp|A>sp|B", {.separator = "blank"}}},
      {"!--separator semicolon",
       {"a", "Lee, A;x\n", "Lee, A x | Lee, A>x", {.separator = "semicolon"}}},
      {"!--header no",
       {"a",
        "from to\nto and\nand from\n",
        "from to and | from>to to>and and>from",
        {.header = SPATE_HEADER_NO}}},
      {"!--header yes",
       {"a", "Some friends\n\na b\nb c\n", "a b c | a>b b>c", {.header = SPATE_HEADER_YES}}},
      {"!--header yes",
       {"a", "hero,comic\np1,p2\np2,p3\n", "p1 p2 p3 | p1>p2 p2>p3", {.header = SPATE_HEADER_YES}}},
      {"!--header yes",
       {"a", "Flights 2024\n1 2\n2 3\n", "1 2 3 | 1>2 2>3", {.header = SPATE_HEADER_YES}}},
      {"!--comment none", {"a", "from,to\na,b\n#c,a\n", "a b #c | a>b #c>a", {.comment = "none"}}},
      {"!--comment none", {"a", "#c a\na b\n", "#c a b | #c>a a>b", {.comment = "none"}}},
      {"!--comment '# %'", {"a", "a,b\n#c,a\n", "a b | a>b", {.comment = "# %"}}},
      {"!--separator if",
       {"a",
        "1,1,1 1,1,2\n1,1,2 2,1,1\n",
        "1,1,1 1,1,2 2,1,1 | 1,1,1>1,1,2 1,1,2>2,1,1",
        {.separator = "blank"}}},
      {"!--separator comma",
       {"a", "a,b;c\nd,e;f\n", "a b;c d e;f | a>b;c d>e;f", {.separator = "comma"}}},
      {"!--format sif",
       {"a", "a r b\nb r c\nc r a b\n", "a b c | a>b:r b>c:r c>a:r c>b:r", {.format = "sif"}}},
      {"!--format sif", {"a", "a,r,b,\nb,r,c,a\n", "a b c | a>b:r b>a:r b>c:r", {.format = "sif"}}},
      {"!--format sif",
       {"a", "a r b\nc s d e\n", "a b c d e | a>b:r c>d:s c>e:s", {.format = "sif"}}},
      {"!--format adjacency",
       {"a", "1 2 3\n2 3\n3\n", "1 2 3 | 1>2 1>3 2>3", {.format = "adjacency"}}},
      {"!--columns 2,3,,4 if",
       {"a", "from to weight\nr1 a b 2\n", "a b | a>b=2", {.columns = "2,3,,4"}}},
      {"!--columns SOURCE,TARGET[,KIND[,WEIGHT]]",
       {"a", "a r b 2\n", "a b | a>b:r=2", {.columns = "1,3,2,4"}}},
      {"!give --columns 1,2,3",
       {"a", ":START_ID(A),:END_ID(B),:TYPE\n1,2,K\n", "1 2 | 1>2:K", {.columns = "1,2,3"}}},
      {"!--format edges",
       {"a", "0 1 1\n1 0 1\n1 1 1\n", "0 1 | 0>1=1 1>0=1 1>1=1", {.format = "edges"}}},
  };
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    const struct text_case *followed = &CASES[i].followed;
    check_cases(context, followed, 1);
    check_opens_as(context, "0-a", NO_OPTIONS, CASES[i].advice);
  }
}

RANK_TEST(text, many_relations) {
  run_once(context, "(echo from to kind; seq 40 | sed 's,.*,1 2 /r/&,'; echo 2 3 /s/1) >many");
  write_shared_file("few", "1 2 a\n2 3 b\n");
  char most[512] = "1 2 3 | 1>2";
  for (int relation = 1; relation <= 40; relation++)
    text_append(most, sizeof most, "%c/r/%d", relation > 1 ? '+' : ':', relation);
  const char *all = text_of("%s 2>3:/s/1", most);
  check_imports_as(context, "many", NO_OPTIONS, all);
  run_once(context,
           "(seq 40 | sed 's,.*,/r/& /r/&,'; echo '* /s/1') >own; (cat own; echo /r/1 x) >both");
  check_opens_as(context, "many", (spate_import_options){.kind_map = "own"}, all);
  check_opens_as(context, "many", (spate_import_options){.kind_map = "both"},
                 "!line 42: with more than 32 kinds, a relation can have only one");
  const char *const PICKS[][2] = {
      {"/S/1", "1 2 3 | 2>3:/s/1"},
      {"/r/4*,/r/7", "1 2 3 | 1>2:/r/4+/r/7+/r/40"},
      {"*/[!1-68-9],?s\\/*", "1 2 3 | 1>2:/r/7 2>3:/s/1"},
      {"?*", all},
      {"/r/*", most},
      {"/r/*,/s/1", all},
      {"/s/1,/t/*", "!no relation that matches '/t/*'"},
  };
  for (size_t i = 0; i < COUNT_OF(PICKS); i++)
    check_opens_as(context, "many", (spate_import_options){.allow = PICKS[i][0]}, PICKS[i][1]);
  check_imports_as(context, "few", (spate_import_options){.allow = "b"}, "1 2 3 | 2>3:b");
  check_opens_as(context, "saved.h5", (spate_import_options){.allow = "b"}, "!--allow does not");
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
      {"m.graph", "2 1 10 0\n8 2\n9 1\n", "1 2 | 1>2 2>1"},
      {"m.graph", "2 1 100\n8 2\n9 1\n", "1 2 | 1>2 2>1"},
      {"m.graph", "2 5 100\n2 2\n1 1 2\n", "1 2 | 1>2 2>1 2>2"},
      {"m.graph", "3 2\n2 3\n\n\n", "1 2 3 | 1>2 1>3"},
      {"m.graph", "2 1\n2\n\n", "1 2 | 1>2 2>1", {.undirected = true}},
      {"m", BANNER "coordinate real general\n% 3 3 1\n2 1 4\n", "1 2 3 | 2>1=4"},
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
      {"e", "1 2\n2 3 4\n5 6\n", "!line 2: the row is too long"},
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
  check_opens_as(context, "absent", NO_OPTIONS, "!cannot open absent");
  check_opens_as(context, ".", NO_OPTIONS, "!is a folder");
}

RANK_TEST(text, compression) {
  static const char *const TOOLS[] = {"gzip -1", "xz -0", "bzip2 -1", "zstd -1"};
  run_once(context, "printf '1 2\\n' >one; printf '2 3\\n' >two; seq 30000 | paste - - >long");
  for (size_t i = 0; i < COUNT_OF(TOOLS); i++) {
    const char *tool = TOOLS[i];
    run_once(context, text_of("%s <one >both; %s <two >>both; %s <long >whole; "
                              "head -c -3 whole >cut; head -c 4000 whole >half; cp whole bent; "
                              "printf xyz | dd of=bent bs=1 seek=3000 conv=notrunc status=none",
                              tool, tool, tool));
    check_opens_as(context, "both", NO_OPTIONS, "1 2 3 | 1>2 2>3");
    check_opens_as(context, "cut", NO_OPTIONS, "!truncated");
    check_opens_as(context, "half", NO_OPTIONS, "!truncated");
    check_opens_as(context, "bent", NO_OPTIONS, "!corrupt");
  }
  /* The data is sound, and only the checksum is not. */
  run_once(context, "gzip <one | head -c -8 >sum.gz; printf 'abcd\\4\\0\\0\\0' >>sum.gz");
  check_opens_as(context, "sum.gz", NO_OPTIONS, "!corrupt");
}

RANK_TEST(text, long_files_name_the_line) {
  run_once(context, "seq 200000 | paste - - | sed '77777s/\\t.*//' >short");
  check_opens_as(context, "short", NO_OPTIONS, "!short, line 77777: the row is too short");
  run_once(context, "(seq 4000 | sed 's/.*/1 2.0/'; echo 3 x) >late");
  check_opens_as(context, "late", NO_OPTIONS, "!line 4001: 'x' is no number");
  check_opens_as(context, "late", (spate_import_options){.as_typed = true},
                 "1 2.0 3 x | 1>2.0 3>x");
  run_once(context,
           "(seq 4000 | sed 's/.*/5 4/; 2000s/.*/7 NA/; 10s/.*/8 NA/; 3000s/.*/06 5/') >z");
  check_opens_as(context, "z", NO_OPTIONS, "8 7 5 4 06 | 5>4 06>5");
  run_once(context, "(echo 1; yes 2 | head -n 300000) | tr '\\n' ' ' >hub.adj");
  check_opens_as(context, "hub.adj", NO_OPTIONS, "1 2 | 1>2");
}
