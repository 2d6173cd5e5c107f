import { ActionIcon, Button, useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import { useColorScheme } from '@mantine/hooks';
import { IconEye, IconMoon, IconPlus, IconSun } from '@tabler/icons-react';
import { Link, NavLink, Outlet, ScrollRestoration } from 'react-router';
import { useCanOperate } from '../api/identity.ts';
import { PresentButton, PresentingBar } from '../features/presenting/PresentingBar.tsx';
import { AwayBanner, ContactLight } from '../features/session/Contact.tsx';
import { Brand } from '../ui/Brand.tsx';
import { Tag } from '../ui/Tag.tsx';
import styles from './Shell.module.css';

function SchemeToggle() {
  const { setColorScheme } = useMantineColorScheme();
  const system = useColorScheme();
  const other = useComputedColorScheme() === 'dark' ? 'light' : 'dark';
  return (
    <ActionIcon
      variant="default"
      size={32}
      aria-label={`Switch to the ${other} theme`}
      // Switching back to what the system has means following the system again.
      onClick={() => setColorScheme(other === system ? 'auto' : other)}
    >
      {other === 'dark' ? <IconMoon size={17} /> : <IconSun size={17} />}
    </ActionIcon>
  );
}

export function Shell() {
  const canOperate = useCanOperate();
  return (
    <>
      <header className={styles.top}>
        <div className={styles.bar}>
          <Link to="/" className={styles.home}>
            <Brand />
          </Link>
          <nav className={styles.places} aria-label="Main">
            <NavLink to="/">Jobs</NavLink>
            <NavLink to="/hosts">Hosts</NavLink>
            <NavLink to="/matches">Matches</NavLink>
            <NavLink to="/rules">Rules</NavLink>
            {canOperate && (
              <Button component={Link} to="/submit" size="xs" ml="auto" c="white" leftSection={<IconPlus size={15} />}>
                Submit
              </Button>
            )}
          </nav>
          {!canOperate && (
            <Tag tone="plain" icon={IconEye}>
              View only
            </Tag>
          )}
          <ContactLight />
          {canOperate && <PresentButton />}
          <SchemeToggle />
        </div>
        <AwayBanner />
      </header>
      <main className={styles.page}>
        <Outlet />
      </main>
      <PresentingBar />
      <ScrollRestoration />
    </>
  );
}
