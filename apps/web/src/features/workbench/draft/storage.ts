// Drafts in the browser's storage. A tab finds its own first, so two tabs on one rule do not swap drafts on a reload.

/** A text that is not saved, and the saved version that it started from. That is null for a new rule. */
export interface Draft {
  text: string;
  base: number | null;
  baseText: string;
}

export interface Drafts {
  open: Draft | null;
  /** Those that were discarded or replaced, newest first. Each stays until it is brought back or forgotten. */
  aside: Draft[];
}

export const NO_DRAFTS: Drafts = { open: null, aside: [] };

export function withAside(aside: Draft[], draft: Draft | null): Draft[] {
  return draft ? [draft, ...aside.filter(({ text }) => text !== draft.text)] : aside;
}

const keyOf = (name: string) => `scansion.draft.1.${name}`;

function draftOf(stored: Partial<Draft> | null | undefined): Draft | null {
  const { text, base, baseText } = stored ?? {};
  if (typeof text !== 'string' || typeof baseText !== 'string') return null;
  return { text, baseText, base: typeof base === 'number' ? base : null };
}

export function loadDrafts(name: string): Drafts {
  try {
    const stored = JSON.parse(sessionStorage.getItem(keyOf(name)) ?? localStorage.getItem(keyOf(name)) ?? '{}');
    // A browser may hold one draft in the place of the list.
    return { open: draftOf(stored.open), aside: [stored.aside].flat().flatMap((draft) => draftOf(draft) ?? []) };
  } catch {
    return NO_DRAFTS;
  }
}

/** False if the browser's storage is full or forbidden. */
export function storeDrafts(name: string, drafts: Drafts): boolean {
  const key = keyOf(name);
  try {
    if (drafts.open || drafts.aside.length > 0) {
      for (const storage of [sessionStorage, localStorage]) storage.setItem(key, JSON.stringify(drafts));
    } else {
      const own = sessionStorage.getItem(key);
      if (own === null || own === localStorage.getItem(key)) localStorage.removeItem(key);
      sessionStorage.removeItem(key);
    }
    return true;
  } catch {
    return false;
  }
}
