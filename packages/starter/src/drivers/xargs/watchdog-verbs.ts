// How the watchdog takes an xargs back from a trial when the starter has died.
import { WAIT4 } from '../../process/system-calls.ts';

/**
 * As `XargsSignals` does, but Yama may close `syscall` to the watchdog, which is no ancestor of xargs. An xargs that was
 * waiting for a task, has slept only once since, and still has the same children, was stopped in that wait.
 */
export const WATCHDOG_VERBS = `trace() {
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
send_steps() {
  left=$4
  while [ "$left" -gt 0 ] && is "$1" "$2"; do
    if [ "$state" != T ] && ! grep -q '^S..Pnd:.*[1-9a-f]' "/proc/$1/status" &&
      if [ "$5" = file ]; then kill -s "$3" "$1"; else signal_in_wait "$@"; fi
    then left=$((left - 1)); else sleep 0.1; fi
  done
}
turn() { send_steps "$@" 3>&- & }`;
