// A double click is one press, and so is a key that is held down. The first click changes what lies under the pointer,
// so the second would hit Continue in the place of Pause, Undo in that of Apply, or the backdrop of a new dialog.

/** Text is selected by a double click, and a control marks itself `data-repeats` if it is meant to be pressed in a row. */
const REPEATING = '[data-repeats], [contenteditable], textarea, input:not([type="checkbox"], [type="radio"])';

function drop(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

const isWithin = ({ target }: Event, selector: string) =>
  target instanceof Element && target.closest(selector) !== null;

export function ignoreRepeatedPresses(): void {
  window.addEventListener('click', (event) => event.detail > 1 && !isWithin(event, REPEATING) && drop(event), true);
  window.addEventListener(
    'keydown',
    (event) => event.repeat && event.key === 'Enter' && isWithin(event, 'button, input') && drop(event),
    true,
  );
}
