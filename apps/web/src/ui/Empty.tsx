import { ActionIcon } from '@mantine/core';
import { IconCheck, IconCopy } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import styles from './Empty.module.css';
import { useCopy } from './useCopy.ts';

export function CommandLine({ command, isLink }: { command: string; isLink?: boolean }) {
  const { code, copied, copy } = useCopy();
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
