import { Tabs } from '@mantine/core';
import type { Icon } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useUrlState } from './useUrlState.ts';
import { VIEWS_ID } from './ViewLink.tsx';
import styles from './ViewTabs.module.css';

interface View {
  name: string;
  label: string;
  Icon: Icon;
  view: ReactNode;
}

/** Edits `view` in the address, where the first needs no word. Only the open one is rendered. */
export function ViewTabs({ label, views }: { label: string; views: View[] }) {
  const [params, change] = useUrlState();
  const open = views.find(({ name }) => name === params.get('view')) ?? views[0];
  return (
    <Tabs
      id={VIEWS_ID}
      tabIndex={-1}
      className={styles.views}
      value={open?.name}
      onChange={(view) => change({ view: view && view !== views[0]?.name ? view : undefined })}
    >
      <Tabs.List aria-label={label}>
        {views.map(({ name, label, Icon }) => (
          <Tabs.Tab key={name} value={name} leftSection={<Icon size={16} aria-hidden />}>
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {views.map(({ name, view }) => (
        <Tabs.Panel key={name} value={name}>
          {name === open?.name && view}
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
