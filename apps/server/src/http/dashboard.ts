import { readFile } from 'node:fs/promises';
import { extname, resolve } from 'node:path';
import { Refusal } from '@scansion/protocol';
import express, { type RequestHandler, Router } from 'express';
import type { Services } from '../services.ts';
import { tradeLink } from './session.ts';

/** The dashboard's files hold no data, so they need no token. Every other path is a view that the page draws. */
export function dashboardRoutes(services: Services, webDirectory: string): Router {
  const root = resolve(webDirectory);
  // A pattern with a named wildcard would refuse a path whose percent-encoding is broken.
  const anyPath = /^\//;
  const sendPage: RequestHandler = async (_request, response) => {
    const page = await readFile(resolve(root, 'index.html'), 'utf8').catch(() => {
      throw new Refusal('unavailable', 'The dashboard is not built. Run "npm run build", or reinstall Scansion.');
    });
    // The build's addresses are relative, and would miss from a deep link.
    response.set('Cache-Control', 'no-cache').send(page.replaceAll('="./', `="${services.basePath}/`));
  };
  // The build packs these, and puts a hash of each into its name.
  const sendPacked: RequestHandler = (request, response, next) => {
    response.vary('Accept-Encoding');
    if (!request.acceptsEncodings('gzip')) return next();
    const type = extname(request.path) === '.js' ? 'text/javascript' : 'text/css';
    const headers = { 'Content-Encoding': 'gzip', 'Content-Type': `${type}; charset=utf-8` };
    const options = { root, headers, maxAge: '1y', immutable: true };
    response.sendFile(`${request.path}.gz`, options, (error) => error && !response.headersSent && next());
  };
  return Router()
    .get(anyPath, tradeLink(services))
    .get('/index.html', sendPage)
    .get(/^\/assets\/[\w.-]+\.(?:js|css)$/, sendPacked)
    .use(express.static(root, { index: false, redirect: false }))
    .get(anyPath, sendPage);
}
