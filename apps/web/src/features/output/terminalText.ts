// Turns what a job wrote for a terminal into styled plain text. Colours are kept; every other escape is dropped.
import { LIMITS, type Output } from '@scansion/protocol';
import Anser from 'anser';

export interface Transcript {
  text: string;
  /** Whether earlier output is missing. */
  cut: boolean;
}

export interface Run {
  text: string;
  /** As CSS colours. */
  colour: string | undefined;
  background: string | undefined;
  decorations: string[];
}

const ESC = '\u001b';
const COLOUR = new RegExp(`${ESC}\\[[\\d;]*m`, 'g');
const OTHER_ESCAPES = new RegExp(
  [
    `${ESC}\\][^\u0007${ESC}\\n]*(?:\u0007|${ESC}\\\\)?`, // Window titles and links.
    `${ESC}(?!\\[[\\d;]*m)(?:\\[[0-?]*[ -/]*[@-~]?|[ -/]*[0-~]?)`, // Cursor moves, and escapes not yet whole.
    '[\u0000-\u0008\u000b\u000c\u000e-\u001a\u001c-\u001f\u007f]',
  ].join('|'),
  'g',
);
const TO_LINE_START = new RegExp(`${ESC}\\[[01]?G`, 'g');

export function extend(transcript: Transcript, { text, cut, continues }: Output): Transcript {
  const whole = continues ? transcript.text + text : text;
  const excess = whole.length - LIMITS.outputCharsShown;
  if (excess <= 0) return { text: whole, cut: cut || (continues && transcript.cut) };
  const kept = whole.slice(excess);
  // From the next line, where there is one, so as not to start inside an escape or a character.
  return { text: kept.slice(kept.slice(0, -1).indexOf('\n') + 1), cut: true };
}

/** Keeps the last drawing of a line that was redrawn, with the colours that the earlier ones left switched on. */
function foldLine(line: string): string {
  if (!line.includes('\r')) return line;
  const drawings = line.split('\r');
  const last = Math.max(
    0,
    drawings.findLastIndex((drawing) => drawing.replace(COLOUR, '') !== ''),
  );
  const colours = drawings.slice(0, last).join('').match(COLOUR) ?? [];
  return [...colours, ...drawings.slice(last)].join('');
}

// The usual sixteen, lightened where they would be lost on a dark ground.
const NAMED_COLOURS: Record<string, string> = {
  black: '#8f8ca3',
  red: '#ff8a80',
  green: '#5fdcb2',
  yellow: '#f5cf6b',
  blue: '#82b8ff',
  magenta: '#e79ad0',
  cyan: '#6fd6e8',
  white: '#ecebf4',
};

function cssColourOf(name: string | null, exact: string | null): string | undefined {
  if (!name) return undefined;
  if (exact && name === 'ansi-truecolor') return `rgb(${exact})`;
  const index = name.match(/^ansi-palette-(\d+)$/)?.[1];
  if (index) return `rgb(${Anser.ansiToJson(`${ESC}[38;5;${index}m.`).at(-1)?.fg})`;
  return NAMED_COLOURS[name.replace(/^ansi-(bright-)?/, '')];
}

export function styledRuns(text: string): Run[] {
  const folded = text.replace(TO_LINE_START, '\r').replace(OTHER_ESCAPES, '').split('\n').map(foldLine).join('\n');
  return Anser.ansiToJson(folded, { use_classes: true, remove_empty: true }).map((piece) => ({
    text: piece.content,
    colour: cssColourOf(piece.fg, piece.fg_truecolor),
    background: cssColourOf(piece.bg, piece.bg_truecolor),
    decorations: piece.decorations,
  }));
}
