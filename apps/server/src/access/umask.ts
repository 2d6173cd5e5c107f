// DuckDB's log and scratch files have no mode of their own, and a home that was there before may be open to others.
let given: number | undefined;

/** From now on, every file that this process makes is its user's alone. */
export function keepFilesPrivate(): void {
  const before = process.umask(0o077);
  given ??= before;
}

/** The mask that the server was started with, in octal. It is the one that its users' jobs should have. */
export const givenUmask = () => given?.toString(8).padStart(4, '0');
