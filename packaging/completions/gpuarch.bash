# Bash completion for gpuarch. The options and formats are those that its --help lists.

_gpuarch_values() {
    local program=$1 command=$2 option=$3
    case $option in
    -f | --format)
        "$program" "$command" --help | sed -n '/^Formats: /,/^$/{s/^Formats: //;p;}'
        ;;
    --for) echo list pip uv conda ;;
    --platform) echo linux/amd64 linux/arm64 windows/amd64 ;;
    --ptx) echo highest none ;;
    --variant) echo plain family specific ;;
    --verify) echo none compile run ;;
    --require) echo fp16 atomic-f64 dp4a wmma bf16 tf32 cp-async fp8 clusters tma wgmma tcgen05 fp4 ;;
    esac
}

_gpuarch() {
    local program=$1 current=$2 previous=$3 command="" word words
    local commands="flags explain check import doctor exec slim"
    COMPREPLY=()
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [ "$word" = -- ] && return
        [[ -z $command && " $commands " == *" $word "* ]] && command=$word
    done
    # Bash splits --format=json at the equals sign.
    [ "$previous" = = ] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    words=$(_gpuarch_values "$program" "${command:-flags}" "$previous")
    if [[ -z $words && $current == -* ]]; then
        words=$("$program" "${command:-flags}" --help | sed -n 's/^  ... \(--[a-z-]*\) .*/\1/p')
    elif [[ -z $words && -z $command && $previous != -* ]]; then
        words=$commands
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _gpuarch gpuarch
