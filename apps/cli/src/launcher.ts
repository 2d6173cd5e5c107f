#!/usr/bin/env node
// Runs the command from the bytecode that the build made, which takes a fifth off `run`'s start.
// Another release of Node finds none, and compiles as usual.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

const filename = join(__dirname, 'main.js');
const cache = join(__dirname, `main.${process.version}-${process.arch}.cache`);
const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
new Script(readFileSync(filename, 'utf8'), { filename, cachedData }).runInThisContext()(require, __dirname);
