# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Completion for schedlab. It reads the commands' own --help, and so knows none of their options.

# The names that $help lists under a heading that matches $1.
_schedlab_listed() {
	awk -v heading="$1" '
		/^[^ ]/ { inside = /:$/ && tolower($0) ~ heading }
		inside && /^  ( ? ?)[a-z]/ { print $1 }' <<<"$help"
}

# A line for each option of $help: its name, and what its value is called.
_schedlab_options() {
	grep -E '^  -' <<<"$help" | sed -E 's/^  //; s/  .*//; s/, -/\n-/g' |
		sed -E 's/^([^ ]+) [a-z]+( .*)?$/\1/'
}

# Prints the choices of option $1, if it has any. Fails unless it takes a value.
_schedlab_values() {
	local name value

	while read -r name value _; do
		[[ $name == "$1" && $value ]] || continue
		[[ $value != '{'* ]] || tr '{},' '\n' <<<"$value"
		[[ $name != --* ]] || _schedlab_listed "^${name#--}s:|for $name,"
		return 0
	done < <(_schedlab_options)
	return 1
}

_schedlab_operands() {
	_schedlab_listed '^commands:'
	sed -nE 's/^  ([a-z]+(\|[a-z]+)+) .*/\1/p' <<<"$help" | tr '|' '\n'
	if [[ $help == *$'\n  NAME '* && $help == *$'\n  --list '* ]]; then
		"${command[@]}" --list 2>/dev/null | awk '{ print $1 }'
	fi
}

_schedlab() {
	local command=("${1/#\~\//$HOME/}") word=$2 previous=$3 kept='' each help choices

	COMPREPLY=()
	help=$("${command[@]}" --help 2>/dev/null) || return
	for each in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ $each != -- ]] || return
		if _schedlab_listed '^commands:' | grep -qxFe "$each"; then
			command+=("$each")
			help=$("${command[@]}" --help 2>/dev/null) || return
		fi
	done

	# bash makes a word of the sign in --option=value.
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	[[ $word != = ]] || word=''

	if choices=$(_schedlab_values "$previous"); then
		[[ $word != *,* ]] || kept=${word%,*},
	elif [[ $word == -* ]]; then
		choices=$(_schedlab_options | cut -d ' ' -f 1)' --help'
		((${#command[@]} > 1)) || choices+=' --version'
	else
		choices=$(_schedlab_operands)
		((COMP_CWORD > 1)) || choices+=' help'
	fi
	mapfile -t COMPREPLY < <(compgen -P "$kept" -W "$choices" -- "${word#"$kept"}" | sort -u)
}

# Where there are no choices, bash offers files.
complete -o default -F _schedlab schedlab
