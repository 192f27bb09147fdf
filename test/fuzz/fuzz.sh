#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Builds the libFuzzer targets with clang and runs them. ./run fuzz ends up here.
set -euo pipefail

here=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")
root=${here%/test/fuzz}
build=$root/build/fuzz
known=(trace tool_text trace_dat replay rtapp queue cid timer tlb)
max_saved=36

usage() {
	cat <<-EOF
		Example: ./run fuzz cid tlb --seconds 600

		Usage: ./run fuzz [TARGET...] [--seconds N] [--save-corpus]

		Runs libFuzzer under ASan and UBSan, one target after another. Each run goes on
		from the inputs that earlier ones left in build/fuzz/corpus.

		  TARGET          ${known[*]} (default: all)
		  --seconds N     for each target (default: 60)
		  --save-corpus   afterwards, replace the committed corpus with a minimised one,
		                  of at most $max_saved inputs; files named finding-* stay
	EOF
}

fail() {
	printf 'fuzz: %s\n' "$1" >&2
	(($# == 1)) || printf '  %s\n' "${@:2}" >&2
	exit 2
}

add_target() {
	local name

	for name in "${known[@]}"; do
		if [[ $name == "$1" ]]; then
			targets+=("$1")
			return
		fi
	done
	fail "no target or option is named '$1'" "The targets are: ${known[*]}"
}

parse_arguments() {
	targets=() seconds=60 save=false
	while (($#)); do
		case $1 in
		-h | --help)
			usage
			exit
			;;
		--seconds=*) seconds=${1#*=} ;;
		--seconds)
			(($# > 1)) || fail '--seconds needs a value'
			seconds=$2
			shift
			;;
		--save-corpus) save=true ;;
		*) add_target "$1" ;;
		esac
		shift
	done
	[[ $seconds =~ ^[1-9][0-9]{0,7}$ ]] ||
		fail "--seconds takes a whole number from 1 to 99999999, not '$seconds'"
	((${#targets[@]})) || targets=("${known[@]}")
}

build_targets() {
	local log=$build/build.log

	command -v clang++ >/dev/null || fail 'clang is not installed' 'libFuzzer comes with it.'
	mkdir -p -- "$build" || fail "cannot write to $build"
	echo "fuzz: building ${targets[*]}" >&2
	if ! { cmake -S "$root" --preset fuzz &&
		cmake --build "$build" --target "${targets[@]/#/fuzz_}"; } >"$log" 2>&1; then
		tail -n 40 -- "$log" >&2
		fail 'the build failed' "All of its output is in $log"
	fi
}

# The steps below share $target, $program, $corpus and $log.

fuzz() {
	local options=(-max_len=1024)

	case $target in
	trace | tool_text | replay) options=(-max_len=4096 "-dict=$here/ftrace.dict") ;;
	rtapp) options=(-max_len=1024 "-dict=$here/rtapp.dict") ;;
	# libtracecmd believes any size in a file. Its process has a limit of its own.
	trace_dat) options=(-max_len=32768 -malloc_limit_mb=1000000) ;;
	queue) options=(-max_len=4096) ;;
	esac
	"$program" "${options[@]}" "-max_total_time=$seconds" -timeout=60 -print_final_stats=1 \
		"-artifact_prefix=$build/findings/$target-" "$corpus" "$here/corpus/$target" \
		>"$log" 2>&1
}

report_finding() {
	local input

	# Slow inputs are written too, but a finding comes last.
	input=$(sed -n 's/.*Test unit written to //p' -- "$log" | tail -n 1)
	grep -av '^#[0-9]\|^INFO:\|NEW_FUNC' -- "$log" | tail -n 60 >&2 || true
	[[ $input ]] || fail "$target stopped without a finding" "Its output is in $log"
	printf '%s: fail\n  Replay it with: %q %q\n  All of the output is in %s\n' \
		"$target" "$program" "$input" "$log"
}

save_corpus() {
	local kept=$here/corpus/$target cover=$build/cover input

	rm -rf -- "$cover"
	mkdir -- "$cover"
	"$program" -set_cover_merge=1 -use_counters=0 "$cover" "$corpus" "$kept" >>"$log" 2>&1 ||
		fail "could not minimise the corpus of $target" "The output is in $log"
	find "$kept" -type f ! -name 'finding-*' -delete
	# If there are too many, the long ones tend to cover most.
	find "$cover" -type f -printf '%s %f\n' | sort -rn | awk "NR <= $max_saved { print \$2 }" |
		while read -r input; do cp -- "$cover/$input" "$kept"; done
}

run_target() {
	local target=$1 program=$build/test/fuzz/fuzz_$1 corpus=$build/corpus/$1 log=$build/$1.log

	mkdir -p -- "$corpus" "$build/findings"
	echo "fuzz: running $target for $seconds s" >&2
	if ! fuzz; then
		report_finding
		status=1
		return
	fi
	printf '%s: nothing found in %s executions\n' "$target" \
		"$(sed -n 's/^stat::number_of_executed_units: *//p' -- "$log")"
	if $save; then
		save_corpus
	fi
}

parse_arguments "$@"
build_targets
status=0
for name in "${targets[@]}"; do
	run_target "$name"
done
exit "$status"
