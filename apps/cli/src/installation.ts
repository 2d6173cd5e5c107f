// Where the build puts things. Every built file of the command lies directly in dist/.
import { fileURLToPath } from 'node:url';

declare const SCANSION_VERSION: string;

const beside = (name: string) => fileURLToPath(new URL(name, import.meta.url));

export const VERSION = SCANSION_VERSION;
export const COMMAND_PATH = beside('scansion.js');
export const WEB_DIRECTORY = beside('web');
export const RULES_DIRECTORY = beside('rules');
