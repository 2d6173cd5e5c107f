import { create } from 'zustand';

interface Cursor {
  seconds: number | null;
  /** The title of the chart under the pointer, which alone shows a tooltip. */
  chart: string | null;
  /** Where a drag to zoom began. */
  anchorSeconds: number | null;
}

const NOWHERE: Cursor = { seconds: null, chart: null, anchorSeconds: null };

/** The one cursor of all charts. It is laid over the canvases, so moving it redraws none of them. */
export const useCursor = create<Cursor>(() => NOWHERE);

export function clearCursor(): void {
  useCursor.setState(NOWHERE);
}
