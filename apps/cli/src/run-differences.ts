// What tells a listed run from the others of its name.
import { formatCommand, type JobSummary } from '@scansion/protocol';

/** For each job: its labels, then the words of its command, the host and the user that its namesakes do not all share. */
export function differencesOf(jobs: readonly JobSummary[]): string[] {
  const shared = new Map<string, { words: Set<string>; host: string | null; user: string | null }>();
  for (const { name, command, host, user } of jobs) {
    const before = shared.get(name) ?? { words: new Set(command), host, user };
    shared.set(name, {
      words: new Set(command.filter((word) => before.words.has(word))),
      host: host === before.host ? host : null,
      user: user === before.user ? user : null,
    });
  }
  return jobs.map(({ name, command, labels, host, user }) => {
    const common = shared.get(name);
    const isOwn = (word = '') => !common?.words.has(word);
    // A value says little without its option.
    const own = command.filter(
      (word, at) => isOwn(word) || (word.startsWith('-') && at + 1 < command.length && isOwn(command[at + 1])),
    );
    const facts = [
      ...Object.entries(labels).map(([key, value]) => `${key}=${value}`),
      formatCommand(own),
      host && common?.host === null && `on ${host}`,
      common?.user === null && `by ${user}`,
    ];
    return facts.filter(Boolean).join(' ');
  });
}
