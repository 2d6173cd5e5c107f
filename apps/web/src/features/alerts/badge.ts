import badgedLogo from './badged-logo.svg';

/** Puts the count before the tab's title and a dot on its icon, until the function that it returns is called. */
export function showBadge(count: number): () => void {
  const icon = document.querySelector<HTMLLinkElement>('link[rel="icon"]');
  const plainIcon = icon?.href ?? '';
  let plainTitle = '';
  let badgedTitle = '';
  const mark = () => {
    if (document.title === badgedTitle) return;
    plainTitle = document.title;
    document.title = `(${count}) ${plainTitle}`;
    badgedTitle = document.title;
  };
  mark();
  // The page may retitle itself meanwhile.
  const observer = new MutationObserver(mark);
  observer.observe(document.head, { subtree: true, childList: true, characterData: true });
  icon?.setAttribute('href', badgedLogo);
  return () => {
    observer.disconnect();
    if (document.title === badgedTitle) document.title = plainTitle;
    icon?.setAttribute('href', plainIcon);
  };
}
