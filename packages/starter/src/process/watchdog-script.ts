// What the watchdog runs. It reads lines of orders until the starter is gone, and then carries out the last line.

/** As in `signalProcess`, a process is known by its start time too: the 20th field after its name. Sets `state`. */
const IS = `is() {
  stat=$(cat "/proc/$1/stat") && set -- "$2" \${stat##*) } && state=$2 && [ "\${21}" = "$1" ] && [ "$state" != Z ]
}`;

/**
 * Its arguments are the job's private directory and the command that delivers the record. An order is words joined by
 * colons, of which the first is a signal or a function in `verbs`. Those may call `is` and read `directory`. One that may
 * have to wait for the job goes on in the background, without descriptor 3.
 */
export const watchdogScript = (verbs: readonly string[]) => `${IS}
${verbs.join('\n')}
while read -r line; do orders=$line; done
directory=$1 && shift
for gate in "$directory"/gate-*; do [ -p "$gate" ] && sleep 5 <>"$gate" 3>&- & done
for order in $orders; do (
  [ "$order" = deliver ] && exec "$@" 3>&- 4<&-
  IFS=: && set -- $order && unset IFS
  case $1 in
    CONT | TERM) is "$2" "$3" && kill -s "$1" "$2" ;;
    *) "$@" ;;
  esac
) done`;
