// A list of like numbers, in whichever of four forms is shortest. Deflate then takes what is still repeated.
import {
  type ByteReader,
  type ByteWriter,
  codeOf,
  decimalsOf,
  MOST_DIGITS,
  powerOfTen,
  remainder,
  unzigzag,
  zigzag,
} from './bytes.ts';

/** Each number by itself; as multiples of one unit; as the steps between such multiples; or one number for all. */
const [APART, MULTIPLES, STEPS, SAME] = [0, 1, 2, 3];
/** Numbers apart seldom take less than this, so below it that form is not tried. */
const APART_BITS = 16;

/** About what a code takes once deflated. */
const bitsOf = (code: number) => (code === 0 ? 0 : 36 - Math.clz32(Math.min(code, 0xffffffff)));

function commonDivisor(a: number, b: number): number {
  return b === 0 ? a : commonDivisor(b, remainder(a, b));
}

/** Undefined unless all are short decimals at one place of the point. */
function multiplesOf(values: number[]) {
  let decimals = 0;
  for (const value of values) decimals = decimalsOf(value, decimals);
  const scale = powerOfTen(decimals);
  const wholes: number[] = [];
  let unit = 0;
  for (const value of values) {
    const whole = Math.round(value * scale);
    if (whole / scale !== value || Math.abs(whole) > MOST_DIGITS) return undefined;
    if (unit !== 1) unit = commonDivisor(Math.abs(whole), unit);
    wholes.push(whole);
  }
  return { decimals, unit, multiples: unit > 1 ? wholes.map((whole) => whole / unit) : wholes };
}

export function writeColumn(writer: ByteWriter, values: number[]): void {
  writer.whole(values.length);
  const [first = 0] = values;
  if (values.every((value) => value === first)) {
    writer.whole(SAME);
    writer.number(first);
    return;
  }
  const scaled = multiplesOf(values);
  let [plainBits, stepBits, last] = [0, 0, 0];
  for (const multiple of scaled?.multiples ?? []) {
    plainBits += bitsOf(zigzag(multiple));
    stepBits += bitsOf(zigzag(multiple - last));
    last = multiple;
  }
  const bits = Math.min(plainBits, stepBits);
  const apartBits = () => values.reduce((sum, value) => sum + bitsOf(codeOf(value)), 0);
  if (!scaled || (bits > APART_BITS * values.length && apartBits() < bits)) {
    writer.whole(APART);
    for (const value of values) writer.number(value);
    return;
  }
  const isSteps = stepBits < plainBits;
  for (const whole of [isSteps ? STEPS : MULTIPLES, scaled.decimals, scaled.unit]) writer.whole(whole);
  last = 0;
  for (const multiple of scaled.multiples) {
    writer.whole(zigzag(multiple - last));
    if (isSteps) last = multiple;
  }
}

export function readColumn(reader: ByteReader): number[] {
  const [count, form] = [reader.whole(), reader.whole()];
  if (form === SAME) return new Array<number>(count).fill(reader.number());
  const values: number[] = [];
  if (form === APART) {
    while (values.length < count) values.push(reader.number());
    return values;
  }
  const [scale, unit] = [powerOfTen(reader.whole()), reader.whole()];
  for (let last = 0; values.length < count; ) {
    const multiple = last + unzigzag(reader.whole());
    values.push((multiple * unit) / scale);
    if (form === STEPS) last = multiple;
  }
  return values;
}
