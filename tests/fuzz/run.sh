#!/usr/bin/env bash
# Fuzzes the text parsers. Needs clang with libFuzzer (Debian: clang, libclang-rt-dev).
#
#   tests/fuzz/run.sh [SECONDS]
set -euo pipefail
cd "$(dirname "$0")/../.."
folder=build/fuzz
mkdir -p $folder/corpus

seeds=(
  '0# Undirected graph\n# Nodes: 2 Edges: 1\n1\t2\n3\t4294967296\n'
  '0A title\nfrom,to,kind,weight\r\n"a""",b,c,1.5e3\r\n'
  '0%%MatrixMarket matrix coordinate complex hermitian\n2 2 1\n2 1 3 4\n'
  '0%%MatrixMarket matrix array real skew-symmetric\n2 2\n1\n'
  '0% sym positive\n% 1 2 2\n1 2 3\n'
  '0c x\np sp 2 1\na 1 2 3\n'
  '12 1 011 1\n1 2 5\n1 1 5\n'
  '21 2 3\nx: y\n'
  '8a;b;c\n1;2;0,5\n'
  ':id\n1\nx\n'
  '0#n,src,dst\n1,2.0,1e+05\n2,NA,\n'
  '03\n1\n1 2 {'"'weight'"': np.float64(1)}\n'
  '0<a> <p> "x \\" y"@en <g> .\n_:b <p> _:c.\n'
  '5a\tpp\tb\tc\t\nd\n'
)
for i in "${!seeds[@]}"; do
  printf '%b' "${seeds[i]}" >"$folder/corpus/seed$i"
done

read -ra flags <<<"$(pkg-config --cflags --libs ompi-c libarchive libisal libxxhash)"
clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D_GNU_SOURCE \
  -DSPATE_VERSION='"fuzz"' -I. -Iinclude tests/fuzz/text_graph.c base/*.c io/*.c io/{table,text}/*.c \
  -fopenmp "${flags[@]}" -lm -o $folder/text_graph
$folder/text_graph -max_total_time="${1:-60}" -max_len=400 -verbosity=0 \
  -artifact_prefix=$folder/ $folder/corpus
