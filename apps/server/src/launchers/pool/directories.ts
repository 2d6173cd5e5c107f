// Finds out which hosts have each job's directory, and goes on asking those that lack it while a job waits for it.
import type { Board } from './board.ts';
import type { Hosts } from './hosts.ts';

const ASK_AGAIN_MS = 2000;
const PATHS_A_TURN = 100;
/** A submitter waits no longer for the hosts. Later answers still count. */
const SURVEY_MS = 500;
/** How long the answers about a directory that no job waits for are trusted. */
const KEEP_MS = 5000;

interface Answers {
  sinceMs: number;
  /** The hosts that have it. */
  hosts: Set<string>;
}

export class Directories {
  readonly #hosts: Hosts;
  readonly #board: Board;
  /** By path, the one that has waited longest for its turn first. */
  readonly #known = new Map<string, Answers>();
  readonly #timer = setInterval(() => this.#askAgain(), ASK_AGAIN_MS).unref();

  constructor(hosts: Hosts, board: Board) {
    this.#hosts = hosts;
    this.#board = board;
    hosts.on('joined', (name) => {
      for (const answers of this.#known.values()) answers.hosts.delete(name);
    });
  }

  /** Settles when the matchmaker knows which hosts have it, as far as they answer at once. */
  async survey(path: string): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await Promise.race([this.#askAll([path]), new Promise((resolve) => (timer = setTimeout(resolve, SURVEY_MS)))]);
    clearTimeout(timer);
  }

  /** Asks afresh, since the folder may have gone while the job waited. Rejects if the agent does not answer. */
  async isOn(host: string, path: string): Promise<boolean> {
    const [problem] = await this.#ask(host, [path]);
    return problem === null;
  }

  close(): void {
    clearInterval(this.#timer);
  }

  #answersOn(path: string): Answers {
    const answers = this.#known.get(path) ?? { sinceMs: performance.now(), hosts: new Set() };
    this.#known.set(path, answers);
    return answers;
  }

  async #ask(host: string, paths: string[]): Promise<(string | null)[]> {
    const problems = (await this.#hosts.link(host)?.directories(paths)) ?? [];
    for (const [index, path] of paths.slice(0, problems.length).entries()) {
      const problem = problems[index] ?? null;
      const { hosts } = this.#answersOn(path);
      if (problem === null) hosts.add(host);
      else hosts.delete(host);
      this.#board.setDirectory(path, host, problem);
    }
    return problems;
  }

  #askAll(paths: string[]): Promise<unknown> {
    return Promise.allSettled(
      this.#hosts.all.flatMap(({ name }) => {
        const doubtful = paths.filter((path) => !this.#answersOn(path).hosts.has(name));
        return doubtful.length > 0 ? this.#ask(name, doubtful) : [];
      }),
    );
  }

  #askAgain(): void {
    const wanted = this.#board.wantedDirectories;
    for (const path of wanted) this.#answersOn(path);
    const due: string[] = [];
    for (const [path, answers] of [...this.#known]) {
      if (!wanted.has(path) && performance.now() - answers.sinceMs > KEEP_MS) {
        this.#known.delete(path);
        this.#board.forgetDirectory(path);
      } else if (wanted.has(path) && due.length < PATHS_A_TURN) {
        due.push(path);
        this.#known.delete(path);
        this.#known.set(path, answers);
      }
    }
    void this.#askAll(due);
  }
}
