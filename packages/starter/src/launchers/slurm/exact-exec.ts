// For the bash scripts that stand between a job and its command. Such a script names its variables SCANSION_…, since
// any other name may be one that the job has exported. Bash sets some by itself, such as SHLVL, IFS and PS1.

/**
 * A script's first line. It defines `scansion_exec`, which is `exec` with the environment that the script was given.
 * Only what bash has changed goes through `env`, so the job's own values show in no command line. An assignment that
 * is added to `SCANSION_restore` goes with them. A program with `=` in its path cannot go that way.
 */
export const EXACT_EXEC = `SCANSION_restore=()
mapfile -d '' -t SCANSION_given 2>/dev/null </proc/$$/environ && SCANSION_restore=(-u _ -u SHLVL -u PWD -u OLDPWD)
for SCANSION_entry in "\${SCANSION_given[@]}"; do SCANSION_name=\${SCANSION_entry%%=*}
command export -- "$SCANSION_name" 2>/dev/null || continue
SCANSION_now=\${!SCANSION_name+=}\${!SCANSION_name}
case $SCANSION_name in _|SHLVL|PWD|OLDPWD) SCANSION_now=; esac
[[ $SCANSION_now == "=\${SCANSION_entry#*=}" ]] || SCANSION_restore+=("$SCANSION_entry")
done
scansion_exec() { [[ $1 == *=* ]] && exec "$@"
exec /usr/bin/env "\${SCANSION_restore[@]}" "$@"; }`.replaceAll('\n', '; ');
