import { postFor } from './request.ts';
import { apiPath, apiUrl } from './urls.ts';

/** The browser fetches the file itself, so one of any size goes straight to the disk. */
export async function download(steps: string[]): Promise<void> {
  const { ticket } = await postFor(['downloads'], { path: apiPath(steps) });
  const href = `${apiUrl(steps)}?${new URLSearchParams({ ticket })}`;
  Object.assign(document.createElement('a'), { href, download: '' }).click();
}
