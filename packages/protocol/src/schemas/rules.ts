// What people ask of the rules.
import * as z from 'zod';
import { RULE_MODES } from '../choices.ts';
import { nameSchema, textSchema } from './fields.ts';

/** The version that the writer last saw. Null for a rule that is new to them. */
const base = z.int().nonnegative().nullable();

export const saveRuleSchema = z.strictObject({ text: z.string(), base, note: textSchema.optional() });
export const ruleModeSchema = z.strictObject({ mode: z.enum(RULE_MODES), base });
export const restoreRuleSchema = z.strictObject({ version: z.int().nonnegative(), base });
export const removeRuleSchema = z.strictObject({ base });
/** All or none are saved, whatever their present versions. */
export const importRulesSchema = z.strictObject({
  files: z.array(z.strictObject({ name: nameSchema, text: z.string() })).min(1),
});

export const draftSchema = z.strictObject({ text: z.string() });
/** By default the job's latest sample or, once it has ended, the last that rules read. */
export const inspectSchema = draftSchema.extend({ job: nameSchema, atSeconds: z.number().nonnegative().optional() });
/** By default the last fifty jobs. */
export const replaySchema = draftSchema.extend({ job: nameSchema.optional() });

export const thresholdsSchemaFor = (hypotheses: string[]) =>
  z.strictObject({
    values: z.partialRecord(z.enum(hypotheses), z.number().min(0.06).max(0.99)),
    base,
  });
