// What the watchdog runs. It reads lines of orders until the starter is gone, and then carries out the last line.
import { WAIT4 } from './system-calls.ts';

/** As in `signalProcess`, a process is known by its start time too: the 20th field after its name. Sets `state`. */
const IS = `is() {
  stat=$(cat "/proc/$1/stat") && set -- "$2" \${stat##*) } && state=$2 && [ "\${21}" = "$1" ] && [ "$state" != Z ]
}`;

/**
 * As `XargsSignals` does, but Yama may close `syscall` to the watchdog, which is no ancestor of xargs. An xargs that was
 * waiting for a task, has slept only once since, and still has the same children, was stopped in that wait.
 */
const TURN = `trace() {
  while read -r key value; do [ "$key" = voluntary_ctxt_switches: ] && sleeps=$value; done <"/proc/$1/status"
  read -r children <"/proc/$1/task/$1/children"
}
calls_wait() { read -r call rest <"/proc/$1/syscall" && [ "$call" = '${WAIT4}' ]; }
signal_in_wait() {
  trace "$1"
  before="$((sleeps + 1)) $children"
  read -r channel <"/proc/$1/wchan"
  { [ "$channel" = do_wait ] || calls_wait "$1"; } && kill -s STOP "$1" || return
  for try in 1 2 3 4 5; do is "$1" "$2" && [ "$state" != T ] && sleep 0.01; done
  trace "$1"
  [ "$state" = T ] && { calls_wait "$1" || [ "$before" = "$sleeps $children" ]; } && kill -s "$3" "$1"
  sent=$?
  is "$1" "$2" && kill -s CONT "$1"
  return $sent
}
turn() {
  left=$4
  while [ "$left" -gt 0 ] && is "$1" "$2"; do
    if [ "$state" != T ] && ! grep -q '^S..Pnd:.*[1-9a-f]' "/proc/$1/status" &&
      if [ "$5" = file ]; then kill -s "$3" "$1"; else signal_in_wait "$@"; fi
    then left=$((left - 1)); else sleep 0.1; fi
  done
}`;

const PIN = `pin() {
  for thread in "/proc/$1/task/"*; do
    taskset -pc "$2" "\${thread##*/}"
    for child in $(cat "$thread/children"); do (pin "$child" "$2"); done
  done
}`;

/**
 * Its arguments are the job's private directory and the messenger's command. 3 and 4 are the jobserver's ends.
 * An order is words joined by colons. Those that may have to wait for the job go on beside the rest.
 */
export const WATCHDOG_SCRIPT = `${IS}
${TURN}
${PIN}
while read -r line; do orders=$line; done
for gate in "$1"/gate-*; do [ -p "$gate" ] && sleep 5 <>"$gate" 3>&- & done
[ -f "$1/jobs.proven" ] && mv "$1/jobs.proven" "$1/jobs"
shift
for order in $orders; do (
  [ "$order" = tell ] && exec "$@" 3>&- 4<&-
  IFS=: && set -- $order && unset IFS
  verb=$1 && shift
  case $verb in
    give) printf %s "$1" >&3 ;;
    take) dd bs=1 count="$1" <&4 3>&- & ;;
    turn) turn "$@" 3>&- & ;;
    pin) is "$1" "$2" && pin "$1" "$3" ;;
    pin-thread) is "$1" "$2" && [ -d "/proc/$1/task/$3" ] && taskset -pc "$4" "$3" ;;
    *) is "$1" "$2" && kill -s "$verb" "$1" ;;
  esac
) done`;
