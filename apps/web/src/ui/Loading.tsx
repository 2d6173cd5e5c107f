import styles from './Loading.module.css';

/** Stands in for a page's cards. It fades in late, so that a quick answer does not make it flash. */
export function Loading() {
  return (
    <div className={styles.loading} role="progressbar" aria-label="Loading">
      <i />
      <i />
    </div>
  );
}
