import { ActionIcon } from '@mantine/core';
import { useTimeout } from '@mantine/hooks';
import { IconCheck, IconCopy } from '@tabler/icons-react';
import { type ReactNode, useRef, useState } from 'react';
import styles from './Empty.module.css';

const COPIED_MS = 1500;

/** Over plain HTTP, as on a lab's network, a browser gives no `navigator.clipboard`, but still copies a selection. */
async function copyText(element: HTMLElement): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(element.textContent ?? '');
    return true;
  } catch {
    getSelection()?.selectAllChildren(element);
    return document.execCommand('copy');
  }
}

export function CommandLine({ command, isLink }: { command: string; isLink?: boolean }) {
  const code = useRef<HTMLElement>(null);
  const [copied, setCopied] = useState(false);
  const reset = useTimeout(() => setCopied(false), COPIED_MS);
  async function copy() {
    if (code.current) setCopied(await copyText(code.current));
    reset.start();
  }
  return (
    <div className={styles.command} data-link={isLink}>
      <code ref={code}>{command}</code>
      <ActionIcon
        variant="subtle"
        color="gray"
        aria-label={copied ? 'Copied' : `Copy the ${isLink ? 'link' : 'command'}`}
        onClick={copy}
      >
        {copied ? <IconCheck size={15} /> : <IconCopy size={15} />}
      </ActionIcon>
    </div>
  );
}

/** Stands where a screen's content would be. Its children say how to fill it. */
export function Empty({ title, level = 3, children }: { title: string; level?: 1 | 2 | 3; children: ReactNode }) {
  const Heading = `h${level}` as const;
  return (
    <div className={styles.empty}>
      <Heading>{title}</Heading>
      {children}
    </div>
  );
}
