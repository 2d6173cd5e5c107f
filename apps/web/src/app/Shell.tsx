import { Button } from '@mantine/core';
import { IconEye, IconPlus } from '@tabler/icons-react';
import { Link, NavLink, Outlet, ScrollRestoration } from 'react-router';
import { useCanOperate } from '../api/identity.ts';
import { WALL_ROUTE } from '../api/urls.ts';
import { PresentButton, PresentingBar } from '../features/presenting/PresentingBar.tsx';
import { AwayBanner, ContactLight } from '../features/session/Contact.tsx';
import { Brand } from '../ui/Brand.tsx';
import { SchemeToggle } from '../ui/SchemeToggle.tsx';
import { Tag } from '../ui/Tag.tsx';
import styles from './Shell.module.css';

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
            <NavLink to="/">Overview</NavLink>
            <NavLink to="/hosts">Hosts</NavLink>
            <NavLink to="/matches">Matches</NavLink>
            <NavLink to="/rules">Rules</NavLink>
            <NavLink to={WALL_ROUTE} className={styles.wall}>
              Wall
            </NavLink>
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
