import { useElementSize } from '@mantine/hooks';
import { type ReactNode, useId } from 'react';
import styles from './cards.module.css';

export function Card({
  area,
  title,
  aside,
  children,
}: {
  area: string;
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}) {
  const id = useId();
  return (
    <section className={styles.card} style={{ gridArea: area }} aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        <p>{aside}</p>
      </header>
      {children}
    </section>
  );
}

export function Blank({ command, children }: { command?: string; children: ReactNode }) {
  return (
    <div className={styles.blank}>
      <p>{children}</p>
      {command && <code>{command}</code>}
    </div>
  );
}

interface ListProps {
  area: string;
  title: string;
  /** How many there are, with those that the server left out. */
  total?: number;
  rows: ReactNode[];
  blank: ReactNode;
}

/** As many whole rows as there is room for. */
export function ListCard({ area, title, total, rows, blank }: ListProps) {
  const [room, row] = [useElementSize<HTMLDivElement>(), useElementSize<HTMLDivElement>()];
  const count = row.height > 0 ? Math.max(1, Math.floor((room.height + 1) / row.height)) : 0;
  const more = count > 0 && total !== undefined && total > count ? total - Math.min(count, rows.length) : 0;
  return (
    <Card area={area} title={title} aside={more > 0 && `and ${more} more running`}>
      <div className={styles.room} ref={room.ref}>
        <div className={styles.gauge} ref={row.ref} />
        {rows.length > 0 ? <ul>{rows.slice(0, count)}</ul> : blank}
      </div>
    </Card>
  );
}
