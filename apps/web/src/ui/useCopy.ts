import { useTimeout } from '@mantine/hooks';
import { useRef, useState } from 'react';

const COPIED_MS = 1500;

/** Over plain HTTP, as on a lab's network, a browser gives no `navigator.clipboard`, but still copies a selection. */
async function copyText(element: HTMLElement): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(element.textContent?.trim() ?? '');
    return true;
  } catch {
    getSelection()?.selectAllChildren(element);
    return document.execCommand('copy');
  }
}

/** Copies the text of the element that `code` is put on. */
export function useCopy() {
  const code = useRef<HTMLElement>(null);
  const [copied, setCopied] = useState(false);
  const reset = useTimeout(() => setCopied(false), COPIED_MS);
  async function copy() {
    if (code.current) setCopied(await copyText(code.current));
    reset.start();
  }
  return { code, copied, copy };
}
