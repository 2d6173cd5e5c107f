// V8's table of source positions, which tells for each piece of optimised code the inlined call that it came from.

/** A position packs an offset in the script, and above it the number of the inlined call plus one. */
const INLINING_UNIT = 2 ** 31;
export const NOT_INLINED = -1;

export const inliningOf = (position: number) => Math.floor(position / INLINING_UNIT) - 1;

export interface Stretch {
  /** In the code. It lasts until the next one's. */
  offset: number;
  inlining: number;
}

/** The table holds pairs of differences: in the code's offset, and in the position. Each is a zigzag varint. */
export function decodePositions(table: Uint8Array): Stretch[] {
  let at = 0;
  const next = () => {
    let value = 0;
    for (let scale = 1, byte = 0x80; byte >= 0x80; scale *= 0x80) {
      byte = table[at++] ?? 0;
      value += (byte & 0x7f) * scale;
    }
    return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
  };
  const stretches: Stretch[] = [];
  for (let [offset, position] = [0, 0]; at < table.length; ) {
    // Its sign tells a statement from an expression.
    const step = next();
    offset += step < 0 ? -step - 1 : step;
    position += next();
    stretches.push({ offset, inlining: inliningOf(position) });
  }
  return stretches;
}
