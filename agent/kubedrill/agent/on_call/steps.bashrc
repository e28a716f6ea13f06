# The shell that a runbook's steps share. It is interactive, so that Ctrl-C ends a step and not the shell.
PS1= PS2= HISTFILE=
set -o pipefail -o errtrace -o functrace

command_not_found_handle() {
  case $1 in
    vi | vim | nano | emacs | less | more | top | htop | watch | k9s) echo "\`$1\` is interactive, and needs a person" ;;
    *) echo "the tool \`$1\` is missing" ;;
  esac >>"$STEP_NOTES"
  echo "$1: command not found" >&2
  return 127
}

# Bash tells which parts of a pipeline failed, but not what they were, so the latest commands are kept.
__recent=() __count=0
__remember() {
  [[ ${BASH_SOURCE[1]-} == "$STEP_SCRIPT" && $BASH_COMMAND != "${__recent[*]: -1}" ]] || return 0
  __recent+=("$BASH_COMMAND")
  ((${#__recent[@]} <= 20)) || __recent=("${__recent[@]:1}")
  ((BASH_SUBSHELL)) || __count=$((__count + 1))
}
trap '{ __remember "$_"; } 2>/dev/null' DEBUG # `set -x` would print it.

# Takes a pipeline's exit codes. Prints its searches that found nothing, and succeeds if nothing else failed.
# 141 is what a command gets when its reader, such as head, has had enough.
__fruitless() {
  local code command inner back=$# search='^([A-Za-z_]+=[^ ]* )*[efz]?grep '
  for code; do
    command=${__recent[*]: -back:1} back=$((back - 1))
    if [[ $code == 1 && $command =~ $search ]]; then
      echo "\`${command%%$'\n'*}\` found nothing"
    elif [[ $code == 1 && $command =~ ^[A-Za-z0-9_]+=[^\ ]*(\$\(|\`) && -s $STEP_INNER.$__count ]]; then
      inner=$(<"$STEP_INNER.$__count")
      [[ $'\n'$inner != *$'\n'failed* ]] || return 1
      echo "$inner"
    elif [[ $code != 0 && $code != 141 ]]; then
      return 1
    fi
  done
}

# As when it is pasted, a step goes on after a command fails. This succeeds if `set -e` is to end the step.
__failed() {
  local code=$1 command=$BASH_COMMAND said
  [[ ${BASH_SOURCE[1]-} == "$STEP_SCRIPT" && $code != 141 ]] || return 1
  said=$(__fruitless "${@:2}") || said=
  if ((BASH_SUBSHELL)); then # As in NAME=$(...), whose assignment fails next.
    echo "${said:-failed}" >>"$STEP_INNER.$__count"
  elif [[ ${FUNCNAME[1]} == source && $said && $- != *e* ]]; then
    echo "$said" >>"$STEP_REMARKS"
  elif [[ ${FUNCNAME[1]} == source ]]; then
    echo "\`${command%%$'\n'*}\` exited with $code" >>"$STEP_NOTES"
    [[ $- == *e* ]]
    return
  fi
  return 1
}
trap 'if { __failed "$?" "${PIPESTATUS[@]}"; } 2>/dev/null; then set +e; return; fi' ERR

PROMPT_COMMAND='__code=$?; set +eu; __recent=(); echo "$__code" >"$STEP_ENDED"'
