/** Fixed work, and not a wait on the clock, which would flatter a pool that loses its core. @param {number} steps */
export default function spin(steps) {
  let state = 1;
  for (let step = 0; step < steps; step++) state = (Math.imul(state, 1_664_525) + 1_013_904_223) | 0;
  return state & 0xffff;
}
