// Whatever is wrong with a job is found here, before it is queued, and refused with its place.
import { type Path, readYaml, sentence, suggest } from '@scansion/analysis/language';
import { defaultName, formatBytes, type JobSpec, LIMITS, messageOf, Refusal } from '@scansion/protocol';
import { partsOf } from './expressions.ts';
import { isBlank, isMapping, READERS } from './job-fields.ts';

type Key = keyof typeof READERS;
type Fields = { [Name in Key]?: ReturnType<(typeof READERS)[Name]> };
type RefusalAt = (path: Path, cause: string) => Refusal;

const KEYS = Object.keys(READERS) as Key[];
const MOST_CONDITIONS = 32;

/** What other schedulers call our keys, in small letters and without "_" or "-". */
const OTHER_WORDS: Partial<Record<Key, RegExp>> = {
  command: /^(cmd|exec|executable|run|script|program|args|argv|arguments)$/,
  name: /^(jobname|job|title|id)$/,
  cores: /^(n|num|request)?(cpus?|cores?|procs|threads)(pertask)?$/,
  memory: /^(request)?(mem|memory|ram)(bytes|[mg]b)?$/,
  require: /^(requirements?|constraints?|where)$/,
  rank: /^(prefer|preference)$/,
  benchmark: /^(bench|app)$/,
  labels: /^tags?$/,
  env: /^(environ(ment)?|variables|vars|export)$/,
  gpus: /^(n|num|request)?(gpus?|cards)(pernode)?$/,
  nodes: /^(n|num)?nodes?$/,
  tasks: /^(n|num)?(tasks?|ranks)$|^np$/,
  send: /^(transfer)?inputs?(files)?$|^(upload|stagein|files)$/,
  fetch: /^(transfer)?outputs?(files)?$|^(download|stageout|results)$/,
  slurm: /^(sbatch|partition|queue|account|qos|reservation|gres|(wall)?time(limit)?)$/,
  directory: /^(dir|cwd|chdir|initialdir|work(ing)?dir(ectory)?)$/,
};

function explainKey(typed: string): string {
  const word = typed.toLowerCase().replace(/[-_ ]/g, '');
  return `There is no such key. ${suggest(KEYS.find((key) => OTHER_WORDS[key]?.test(word)) ?? typed, KEYS)}`;
}

function readFields(data: unknown, refusalAt: RefusalAt): Fields {
  if (!isMapping(data)) throw refusalAt([], 'Write "key: value" lines, such as "command: make -j4"');
  const fields: Record<string, unknown> = {};
  for (const [typed, value] of Object.entries(data)) {
    const key = KEYS.find((known) => known === typed.trim().toLowerCase());
    if (!key) throw refusalAt([typed], explainKey(typed));
    if (isBlank(value) || (Array.isArray(value) && value.length === 0)) continue;
    if (key in fields) throw refusalAt([typed], `"${key}" is given twice. Keep one`);
    // A reader that throws leaves the path at the part that it was reading.
    const path: Path = [typed];
    try {
      fields[key] = READERS[key](value, (step, read) => {
        path.push(step);
        const result = read();
        path.pop();
        return result;
      });
      checkCounts(fields);
    } catch (error) {
      throw refusalAt(path, messageOf(error));
    }
  }
  return fields;
}

function checkCounts({ labels = {}, require = [] }: Fields): void {
  if (Object.keys(labels).length > LIMITS.labels) {
    throw new Refusal('bad-input', `A job has at most ${LIMITS.labels} labels.`);
  }
  if (require.length > MOST_CONDITIONS || partsOf(require).length > MOST_CONDITIONS) {
    throw new Refusal('bad-input', `A job has at most ${MOST_CONDITIONS} requirements, counting each side of an &&.`);
  }
}

function readFile({ name, text }: { name: string; text: string }) {
  if (text.length > LIMITS.jobFileBytes || new TextEncoder().encode(text).length > LIMITS.jobFileBytes) {
    const limit = formatBytes(LIMITS.jobFileBytes);
    throw new Refusal('too-large', `${name} is over ${limit}. Put a long command in a script.`);
  }
  const { data, refusalAt } = readYaml(text, name, { noun: 'job', needs: 'a "command"', asTyped: true });
  return { fields: readFields(data, refusalAt), refusalAt };
}

const refusalInFields: RefusalAt = (path, words) => {
  const [field, cause] = [String(path[0]).slice(0, 200), sentence(words)];
  return new Refusal('bad-input', `${field}: ${cause}`, { field, cause });
};

/** Checks a job's fields and its file. Throws a Refusal that names the line or the field, and the cause. */
export function readJobSpec(fields: Record<string, unknown>, file?: { name: string; text: string }): JobSpec {
  const { fields: written = {}, refusalAt = refusalInFields }: Partial<ReturnType<typeof readFile>> = file
    ? readFile(file)
    : {};
  const given = readFields(fields, refusalInFields);
  const { command, name, cores, memory, rank, benchmark, directory, auto, tools, gpus, nodes, tasks } = {
    ...written,
    ...given,
  };
  if (!command) throw refusalAt(['command'], 'This is missing. Give the program to run, and its arguments');
  if (nodes && tasks && tasks < nodes) throw refusalAt(['tasks'], `${nodes} nodes need at least as many tasks`);
  const joined = (key: 'require' | 'send' | 'fetch') => [...new Set([...(written[key] ?? []), ...(given[key] ?? [])])];
  const [require, send, fetched] = [joined('require'), joined('send'), joined('fetch')];
  const labels = { ...written.labels, ...given.labels };
  const env = { ...written.env, ...given.env };
  const knobs = { ...written.knobs, ...given.knobs };
  const slurm = { ...written.slurm, ...given.slurm };
  checkCounts({ require, labels });
  if (gpus && /(^|,)gpu\b/.test(slurm.gres ?? ''))
    throw refusalAt(['gpus'], 'gres asks for GPUs too. Keep one of the two');
  return {
    name: name ?? defaultName(command),
    command,
    cores: cores ?? null,
    memoryBytes: memory ?? null,
    require,
    rank: rank ?? null,
    benchmark: benchmark ?? null,
    labels,
    directory: directory ?? null,
    auto: auto ?? false,
    ...(tools && { tools }),
    ...(gpus && { gpus }),
    ...(nodes && { nodes }),
    ...(tasks && { tasks }),
    ...(send.length > 0 && { send }),
    ...(fetched.length > 0 && { fetch: fetched }),
    ...(Object.keys(env).length > 0 && { env }),
    ...(Object.keys(knobs).length > 0 && { knobs }),
    ...(Object.keys(slurm).length > 0 && { slurm }),
  };
}

/** The keys of a job file from which `readJobSpec` gives this spec. */
export function fieldsOfSpec({ memoryBytes, slurm, ...spec }: JobSpec): Record<string, unknown> {
  const { timeSeconds, ...names } = slurm ?? {};
  return {
    ...spec,
    memory: memoryBytes && `${memoryBytes} B`,
    slurm: { ...names, time: timeSeconds && `${timeSeconds}s` },
  };
}
