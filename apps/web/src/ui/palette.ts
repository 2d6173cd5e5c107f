/** The colours of global.css that drawings use. */
export type ColourName =
  | 'surface'
  | 'sunken'
  | 'border'
  | 'text'
  | 'muted'
  | 'accent'
  | `state-${'running' | 'waiting' | 'io' | 'sync' | 'idle' | 'other' | 'runtime' | 'kernel'}`
  | `series-${'first' | 'faint' | 'second' | 'third' | 'fourth' | 'guide' | 'raw'}`;

/** Gives a colour's value in the current theme, for a canvas, which cannot read CSS variables. */
export type Palette = (name: ColourName) => string;

export function cssColour(name: ColourName): string {
  return `var(--${name})`;
}

export function readPalette(): Palette {
  const style = getComputedStyle(document.documentElement);
  return (name) => style.getPropertyValue(`--${name}`).trim();
}
