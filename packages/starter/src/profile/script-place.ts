/** The last two parts of a script's path are enough to find it. */
export function placeOf(url: string, line: number): string {
  let path = url.split('/').slice(-2).join('/');
  try {
    if (url.startsWith('file:')) path = decodeURIComponent(path);
  } catch {
    // It is shown as it came.
  }
  return path && line > 0 ? `${path}:${line}` : path;
}
