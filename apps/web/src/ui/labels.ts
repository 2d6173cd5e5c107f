export function labelsOf({ labels }: { labels: Record<string, string> }): string[] {
  return Object.entries(labels).map(([name, value]) => `${name}=${value}`);
}
