/** A knob, as the part of the program that obeys it sees it. */
export interface Dial {
  name: string;
  min: number;
  max: number;
  value(): number;
  requested(): number;
  /** Gets a whole number within the bounds. */
  request(value: number): void;
}

/** One that takes its new value at once. */
export function plainDial(
  name: string,
  first: number,
  min: number,
  max: number,
  onChange?: (value: number) => void,
): Dial {
  let value = first;
  return {
    name,
    min,
    max,
    value: () => value,
    requested: () => value,
    request(wanted) {
      if (wanted === value) return;
      value = wanted;
      // What the program's own callback throws is the program's to see, apart from the link.
      if (onChange) queueMicrotask(() => onChange(wanted));
    },
  };
}
