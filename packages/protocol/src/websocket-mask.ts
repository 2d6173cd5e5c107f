// The build gives this to the `ws` library in place of its optional native addon, which may need a compiler. Without
// either, it masks a byte at a time, which takes a twentieth of a busy server's core.

export function mask(source: Uint8Array, key: Uint8Array, output: Uint8Array, offset: number, length: number): void {
  const from = new DataView(source.buffer, source.byteOffset, length);
  const to = new DataView(output.buffer, output.byteOffset + offset, length);
  const word = new DataView(key.buffer, key.byteOffset, 4).getInt32(0, true);
  let at = 0;
  for (; at + 4 <= length; at += 4) to.setInt32(at, from.getInt32(at, true) ^ word, true);
  for (; at < length; at++) to.setUint8(at, from.getUint8(at) ^ (key[at % 4] ?? 0));
}

export const unmask = (buffer: Uint8Array, key: Uint8Array) => mask(buffer, key, buffer, 0, buffer.length);
