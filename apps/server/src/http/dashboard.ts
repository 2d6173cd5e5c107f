import { resolve } from 'node:path';
import { Refusal } from '@scansion/protocol';
import express, { Router } from 'express';
import type { Tokens } from '../access/tokens.ts';
import { tradeLink } from './session.ts';

/** The dashboard's files hold no data, so they need no token. Every other path is a view that the page draws. */
export function dashboardRoutes(tokens: Tokens, webDirectory: string): Router {
  const root = resolve(webDirectory);
  // A pattern with a named wildcard would refuse a path whose percent-encoding is broken.
  const anyPath = /^\//;
  return Router()
    .get(anyPath, tradeLink(tokens))
    .use(express.static(root, { index: false, redirect: false }))
    .get(anyPath, (_request, response, next) => {
      // With `root`, a directory such as ~/.nvm above it does not make the file count as hidden.
      response.sendFile('index.html', { root }, (error) => {
        if (!error || response.headersSent) return;
        next(new Refusal('unavailable', 'The dashboard is not built. Run "npm run build", or reinstall Scansion.'));
      });
    });
}
