// TLS on the server's one port. Its own machine may go on in plain HTTP, since a certificate seldom names 127.0.0.1.
import { X509Certificate } from 'node:crypto';
import type { Server as HttpServer } from 'node:http';
import type { Socket } from 'node:net';
import { createServer } from 'node:tls';
import { attempt } from '@scansion/procfs';
import { LIMITS, messageOf, Refusal } from '@scansion/protocol';

/** The first byte of every TLS connection. */
const HANDSHAKE = 0x16;
const USE_HTTPS = JSON.stringify({
  error: { code: 'forbidden', message: 'From other machines, this server takes only https. Change the address.' },
});
const REFUSAL = `HTTP/1.1 403 Forbidden\r\nContent-Type: application/json\r\nContent-Length: ${USE_HTTPS.length}\r\nConnection: close\r\n\r\n${USE_HTTPS}`;

/** In PEM. */
export interface Certificate {
  cert: string;
  key: string;
}

const isLocal = ({ remoteAddress = '', localAddress }: Socket) =>
  remoteAddress === localAddress || /^((::ffff:)?127\.|::1$)/.test(remoteAddress);

function makeTlsServer(certificate: Certificate) {
  try {
    return createServer({ ...certificate, handshakeTimeout: LIMITS.signInSeconds * 1000, ALPNProtocols: ['http/1.1'] });
  } catch (error) {
    const fix = 'Give both in PEM, and the key with no passphrase.';
    throw new Refusal('bad-input', `Cannot use the certificate and its key (${messageOf(error)}). ${fix}`);
  }
}

/** Call it before anything else listens for connections. */
export function acceptTls(http: HttpServer, certificate: Certificate): void {
  const listeners = http.listeners('connection');
  const serve = (socket: Socket) => {
    for (const listener of listeners) listener.call(http, socket);
  };
  const tls = makeTlsServer(certificate).on('secureConnection', serve);
  tls.on('tlsClientError', (_, socket) => socket.destroy());
  http.removeAllListeners('connection').on('connection', (socket: Socket) => {
    const drop = () => socket.destroy();
    socket
      .on('error', drop)
      .once('end', drop)
      .setTimeout(LIMITS.signInSeconds * 1000, drop);
    socket.once('data', (bytes: Buffer) => {
      if (bytes[0] !== HANDSHAKE && !isLocal(socket)) return void socket.end(REFUSAL);
      socket.off('end', drop).off('timeout', drop).setTimeout(0).pause().unshift(bytes);
      if (bytes[0] === HANDSHAKE) return void tls.emit('connection', socket);
      serve(socket);
      process.nextTick(() => socket.resume());
    });
  });
}

/** The names that a certificate is for, which are the server's own. */
export function namesIn(certificate: Certificate | undefined): string[] {
  const names = certificate && attempt(() => new X509Certificate(certificate.cert).subjectAltName);
  return names?.match(/(?<=DNS:)[\w.-]+/g) ?? [];
}
