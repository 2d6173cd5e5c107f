// The option that loads the agent, and the commands that must not get it. Old releases of Node parse this file too,
// and the starter bundles it.

/** Node ends a program whose `--require` fails, as it may under another user, root folder or host, or in a sandbox. */
const MAY_NOT_READ_AGENT =
  /(?:^|[^\w.-])(sudo|su|doas|runuser|setpriv|gosu|su-exec|chpst|setuidgid|chroot|unshare|nsenter|bwrap|firejail|docker|podman|singularity|apptainer|srun|sbatch|qsub|mpirun|mpiexec|--(experimental-)?permission|--experimental-policy)(?![\w./-])/;
const AGENT_OPTION = /--require ("([^"\\]|\\.)*\/node-agent\/preload\.cjs"|[^\s"]*\/node-agent\/preload\.cjs) ?/g;

/** @type {(command: string) => boolean} */
const mayNotReadAgent = (command) => MAY_NOT_READ_AGENT.test(command);

/** @type {(nodeOptions: string) => string} */
const withoutAgent = (nodeOptions) => nodeOptions.replace(AGENT_OPTION, '');

/**
 * The agent goes first, so that none of the job's own loaders compiles it.
 * @type {(nodeOptions: string, agentDirectory: string) => string}
 */
function withAgent(nodeOptions, agentDirectory) {
  const path = `${agentDirectory}/preload.cjs`;
  // Quotes came with Node 12, so a path that needs none gets none.
  const word = /[\s"\\]/.test(path) ? `"${path.replace(/["\\]/g, '\\$&')}"` : path;
  const own = withoutAgent(nodeOptions);
  return own ? `--require ${word} ${own}` : `--require ${word}`;
}

module.exports = { mayNotReadAgent, withAgent, withoutAgent };
