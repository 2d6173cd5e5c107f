function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (const letter of from) {
    const above = row;
    row = [(above[0] ?? 0) + 1];
    for (let at = 0; at < to.length; at++) {
      const replace = (above[at] ?? 0) + (letter === to[at] ? 0 : 1);
      row.push(Math.min(replace, (above[at + 1] ?? 0) + 1, (row[at] ?? 0) + 1));
    }
  }
  return row.at(-1) ?? 0;
}

/** A sentence that names the likely word for a typo, or else all the choices. */
export function suggest(word: string, choices: readonly string[]): string {
  const typed = word.slice(0, 100).toLowerCase();
  const distanceTo = (choice: string) =>
    choice.toLowerCase().endsWith(`.${typed}`) ? 0 : editDistance(typed, choice.toLowerCase());
  const [nearest] = choices.toSorted((a, b) => distanceTo(a) - distanceTo(b));
  return nearest !== undefined && distanceTo(nearest) <= Math.max(2, typed.length / 3)
    ? `Did you mean "${nearest}"?`
    : `Use one of: ${choices.join(', ')}.`;
}
