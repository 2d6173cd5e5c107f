import { counter, transfer } from 'scansion/skeletons';

const iterations = counter('fractal.iterations');

export function renderRow({ row, width, height, steps }) {
  const shades = new Uint8Array(width);
  const imaginary = ((row + 0.5) / height - 0.5) * 2.4;
  for (let column = 0; column < width; column++) {
    const real = ((column + 0.5) / width) * 3.2 - 2.3;
    let x = 0;
    let y = 0;
    let step = 0;
    for (; step < steps && x * x + y * y <= 4; step++) {
      const nextX = x * x - y * y + real;
      y = 2 * x * y + imaginary;
      x = nextX;
    }
    shades[column] = step === steps ? 0 : 255 - Math.floor((254 * Math.log1p(step)) / Math.log1p(steps));
    iterations.add(step);
  }
  return transfer(shades, [shades.buffer]);
}
