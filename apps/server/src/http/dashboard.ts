import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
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
  return Router()
    .get(anyPath, tradeLink(services))
    .get('/index.html', sendPage)
    .use(express.static(root, { index: false, redirect: false }))
    .get(anyPath, sendPage);
}
