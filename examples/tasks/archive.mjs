import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { region, transfer } from 'scansion/skeletons';

const LINES = 6000;
const PATHS = ['/', '/cart', '/search', '/login', '/images/logo.png', '/api/orders'];

export function writeLog(seed) {
  let state = seed;
  const below = (limit) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
  const line = () => `10.0.${below(4)}.${below(16)} GET ${PATHS[below(PATHS.length)]} 200 ${below(100)}ms\n`;
  const bytes = new TextEncoder().encode(Array.from({ length: LINES }, line).join(''));
  return transfer(bytes, [bytes.buffer]);
}

export function hash(bytes) {
  return transfer({ bytes, digest: createHash('sha256').update(bytes).digest('hex') }, [bytes.buffer]);
}

export function compress({ bytes, digest }) {
  return { digest, plainBytes: bytes.length, packed: region('gzip', () => gzipSync(bytes, { level: 9 })) };
}
