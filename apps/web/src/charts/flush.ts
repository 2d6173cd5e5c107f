// Every canvas is drawn in one animation frame. A hidden tab gets no such frames, so it draws nothing.
import { type Palette, readPalette } from '../ui/palette.ts';

type Draw = (palette: Palette) => void;

const waiting = new Set<Draw>();

function flush(): void {
  const draws = [...waiting];
  waiting.clear();
  const palette = readPalette();
  for (const draw of draws) draw(palette);
}

/** Returns a function that withdraws the request. */
export function requestDraw(draw: Draw): () => void {
  if (waiting.size === 0) requestAnimationFrame(flush);
  waiting.add(draw);
  return () => void waiting.delete(draw);
}
