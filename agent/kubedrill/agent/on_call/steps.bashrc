# The shell that a runbook's steps share. It is interactive, so that Ctrl-C ends a step and not the shell.
PS1= PS2= HISTFILE=
set -o pipefail

command_not_found_handle() {
  case $1 in
    vi | vim | nano | emacs | less | more | top | htop | watch | k9s) echo "\`$1\` is interactive, and needs a person" ;;
    *) echo "the tool \`$1\` is missing" ;;
  esac >>"$STEP_NOTES"
  echo "$1: command not found" >&2
  return 127
}

# As when it is pasted, a step goes on after a command fails. `set -e` ends the step, and spares the shell.
# 141 is what a command gets when its reader, such as head, has had enough.
trap '
  __code=$?
  if [[ ${BASH_SOURCE[0]-} == "$STEP_SCRIPT" && $__code != 141 ]]; then
    echo "\`${BASH_COMMAND%%$'"'\\\\n'"'*}\` exited with $__code" >>"$STEP_NOTES"
    if [[ $- == *e* ]]; then set +e; return; fi
  fi
' ERR

PROMPT_COMMAND='__code=$?; set +eu; echo "$__code" >"$STEP_ENDED"'
