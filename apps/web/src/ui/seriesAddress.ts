// How the address names a series. A focus starts with a slash, which a metric cannot hold, so the two are just joined.

export interface SeriesName {
  metric: string;
  focus: string;
}

export function formatSeries({ metric, focus }: SeriesName): string {
  return metric + focus;
}

/** Nonsense and repeats are left out. */
export function parseSeries(texts: string[]): SeriesName[] {
  return [...new Set(texts)].flatMap((text) => {
    const slash = text.indexOf('/');
    return slash > 0 ? [{ metric: text.slice(0, slash), focus: text.slice(slash) }] : [];
  });
}
