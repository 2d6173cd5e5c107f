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

/** Whether so many edits turn one word into the other. For a few edits this is far quicker than their distance. */
export function isWithin(edits: number, from: string, to: string): boolean {
  if (from === to) return true;
  if (edits === 0 || Math.abs(from.length - to.length) > edits) return false;
  let at = 0;
  while (from[at] === to[at]) at++;
  const isRestWithin = (ofFrom: number, ofTo: number) => isWithin(edits - 1, from.slice(ofFrom), to.slice(ofTo));
  return isRestWithin(at + 1, at + 1) || isRestWithin(at + 1, at) || isRestWithin(at, at + 1);
}

/** The likely word for a typo. */
export function nearestTo(word: string, choices: readonly string[]): string | undefined {
  const typed = word.slice(0, 100).toLowerCase();
  const distances = choices.map((choice) =>
    choice.toLowerCase().endsWith(`.${typed}`) ? 0 : editDistance(typed, choice.toLowerCase()),
  );
  const least = Math.min(...distances);
  return least <= Math.max(2, typed.length / 3) ? choices[distances.indexOf(least)] : undefined;
}

/** A sentence that names the likely word for a typo, or else all the choices. */
export function suggest(word: string, choices: readonly string[]): string {
  const nearest = nearestTo(word, choices);
  return nearest === undefined ? `Use one of: ${choices.join(', ')}.` : `Did you mean "${nearest}"?`;
}
