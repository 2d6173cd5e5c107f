// Where V8 keeps things in its objects. Node exports this for debuggers, as constants named `v8dbg_…`.
import { statSync } from 'node:fs';
import { readElfConstants } from '../elf-constants.ts';

/** Each entry lists the constant's names in Node 20 and later. A field's name goes on with its type, which varies. */
const NAMES = {
  instanceType: ['class_Map__instance_type'],
  firstNonString: ['FirstNonstringType'],
  codeType: ['type_Code'],
  instructionsType: ['type_InstructionStream'],
  functionType: ['type_SharedFunctionInfo'],
  scopeType: ['type_ScopeInfo'],
  scriptType: ['type_Script'],
  literalsIndex: ['DeoptimizationDataLiteralArrayIndex'],
  functionIndex: ['DeoptimizationDataSharedFunctionInfoIndex', 'DeoptimizationDataWrappedSharedFunctionInfoIndex'],
  inliningsIndex: ['DeoptimizationDataInliningPositionsIndex'],
  functionScope: ['class_SharedFunctionInfo__name_or_scope_info'],
  functionScript: ['class_SharedFunctionInfo__script', 'class_SharedFunctionInfo__script_or_debug_info'],
  scopeLocalsIndex: ['scopeinfo_idx_ncontextlocals'],
  scopeFixedSlots: ['scopeinfo_idx_first_vars'],
  scriptName: ['class_Script__name'],
  scriptSource: ['class_Script__source'],
  taggedBytes: ['TaggedSize'],
};
/** Node 20 and its successors each leave out some of these, which then have the values given. */
const PARTLY_NAMED = {
  codeDeoptimization: ['class_Code__deoptimization_data', 8],
  codePositions: ['class_Code__source_position_table', 16],
  codeStart: ['class_Code__instruction_start', 40],
  codeSize: ['class_Code__instruction_size', 56],
} as const;

export type Layout = Record<keyof typeof NAMES | keyof typeof PARTLY_NAMED, number>;

const known = new Map<string, Layout | undefined>();

function layoutOf(constants: [string, number][]): Layout | undefined {
  const find = (wanted: string) => constants.find(([name]) => `${name}__`.startsWith(`${wanted}__`))?.[1];
  const entries = [
    ...Object.entries(NAMES).map(([key, names]) => [key, names.map(find).find((value) => value !== undefined)]),
    ...Object.entries(PARTLY_NAMED).map(([key, [name, otherwise]]) => [key, find(name) ?? otherwise]),
  ];
  const layout: Layout = Object.fromEntries(entries);
  // A build that compresses its pointers is another matter.
  return entries.every(([, value]) => value !== undefined) && layout.taggedBytes === 8 ? layout : undefined;
}

/** Undefined if this binary holds no V8 that can be read. Throws if the file cannot be. */
export function readLayout(path: string): Layout | undefined {
  const { dev, ino, mtimeMs } = statSync(path);
  const key = `${dev}:${ino}:${mtimeMs}`;
  if (!known.has(key)) known.set(key, layoutOf([...readElfConstants(path, 'v8dbg_')]));
  return known.get(key);
}
