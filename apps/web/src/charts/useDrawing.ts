import { useComputedColorScheme } from '@mantine/core';
import { useEffect, useRef, useState } from 'react';
import type { Palette } from '../ui/palette.ts';
import { requestDraw } from './flush.ts';

/** Calls `draw` in the next flush when it, the element's size or the theme changes, but after the first time only while on screen. */
export function useDrawing<Target extends HTMLElement>(draw: (element: Target, palette: Palette) => void) {
  const ref = useRef<Target>(null);
  const drawn = useRef(false);
  const [onScreen, setOnScreen] = useState(false);
  const [size, setSize] = useState('');
  const scheme = useComputedColorScheme();

  useEffect(() => {
    const element = ref.current;
    if (!element) return;
    const sight = new IntersectionObserver((entries) => setOnScreen(entries.at(-1)?.isIntersecting ?? false));
    const resize = new ResizeObserver(() => setSize(`${element.clientWidth}x${element.clientHeight}`));
    sight.observe(element);
    resize.observe(element);
    return () => {
      sight.disconnect();
      resize.disconnect();
    };
  }, []);

  useEffect(() => {
    // Drawn once out of sight too, so that a printed page has no blank charts.
    if (!onScreen && drawn.current) return;
    return requestDraw((palette) => {
      drawn.current = true;
      if (ref.current) draw(ref.current, palette);
    });
  }, [draw, onScreen, size, scheme]);

  return ref;
}

/** Clears a canvas, and gives it a pixel for each of the screen's. */
export function freshContext(canvas: HTMLCanvasElement): CanvasRenderingContext2D | null {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  return canvas.getContext('2d');
}
