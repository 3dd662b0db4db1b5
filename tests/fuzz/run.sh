#!/usr/bin/env bash
# Fuzzes the readers of text and of WebGraph. Needs clang with libFuzzer
# (Debian: clang, libclang-rt-dev).
#
#   tests/fuzz/run.sh [SECONDS]
set -euo pipefail
cd "$(dirname "$0")/../.."
folder=build/fuzz
seconds=${1:-60}
mkdir -p $folder/{text_graph,webgraph}.corpus

text_seeds=(
  '0# Undirected graph\n# Nodes: 2 Edges: 1\n1\t2\n3\t4294967296\n'
  '0A title\nfrom,to,kind,weight\r\n"a""",b,c,1.5e3\r\n'
  '0%%MatrixMarket matrix coordinate complex hermitian\n2 2 1\n2 1 3 4\n'
  '0%%MatrixMarket matrix array real skew-symmetric\n2 2\n1\n'
  '0% sym positive\n% 1 2 2\n1 2 3\n'
  '0c x\np sp 2 1\na 1 2 3\n'
  '12 1 011 1\n1 2 5\n1 1 5\n'
  '21 2 3\nx: y\n'
  '9a;b;c\n1;2;0,5\n'
  ';sep=,\nT\n\n,id\n0,x\n'
  '0source,target,cost,reverse_cost\n1,2,-1,3\n#4,5,6,7\n'
  '0"u" "v" "directed"\n"1" a b 0\n'
  '6<NUMBER OF NODES> 2\n<NUMBER OF LINKS> 1\n<END OF METADATA>\n~\tfrom\tto\t;\n1 2 3 4;\n'
  '0#n,src,dst\n1,2.0,1e+05\n2,NA,\n'
  '03\n1\n1 2 {'"'weight'"': np.float64(1)}\n'
  '0<a> <p> "x \\" y"@en <g> .\n_:b <p> _:c.\n'
  '5a\tpp\tb\tc\t\nd\n'
)
webgraph_seeds=(
  '#\ngraphclass=it.unimi.dsi.webgraph.BVGraph\nversion=1\nendianness=little\nnodes=4\narcs=5\nwindowsize=7\nminintervallength=4\nzetak=3\ncompressionflags=BLOCKS_DELTA | RESIDUALS_ZETA2\n'
  '\x40\x03\x02\x00\x05\x01\x00\x01\x01\x01\x01\x7f\x6d\xb6\xdb\x6d\xb6\xdb'
)

read -ra includes <<<"$(pkg-config --cflags ompi-c libarchive libisal libxxhash)"
read -ra libraries <<<"$(pkg-config --libs ompi-c libarchive libisal libxxhash)"
compiler=(clang -g -O1 '-fsanitize=fuzzer,address,undefined' -fno-sanitize-recover=all -fopenmp
  -D_GNU_SOURCE -DSPATE_VERSION='"fuzz"' -I. -Iinclude "${includes[@]}")

# TARGET SECONDS SEED...
fuzz() {
  local target=$folder/$1 time=$2 count=0 seed
  for seed in "${@:3}"; do
    printf '%b' "$seed" >"$target.corpus/seed$count"
    count=$((count + 1))
  done
  "${compiler[@]}" "tests/fuzz/$1.c" "${objects[@]}" "${libraries[@]}" -lm -o "$target"
  "$target" -max_total_time="$time" -max_len=400 -verbosity=0 -artifact_prefix=$folder/ "$target.corpus"
}

objects=()
for source in base/*.c io/*.c io/{table,text,webgraph}/*.c; do
  objects+=("$folder/${source//\//_}.o")
  "${compiler[@]}" -c "$source" -o "${objects[-1]}"
done
fuzz text_graph $((seconds - seconds / 3)) "${text_seeds[@]}"
fuzz webgraph $((seconds / 3 + (seconds < 3))) "${webgraph_seeds[@]}"
