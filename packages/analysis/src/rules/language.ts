// What job files share with rules: expressions, YAML whose mistakes have a place, and the answer to a typo.
export type { Catalogue, VariableInfo } from './catalogue.ts';
export { type Bindings, type Expression, Scope } from './cel.ts';
export type { ExpressionTree } from './cel-terms.ts';
export { suggest } from './suggest.ts';
export { readYaml, sentence } from './yaml-file.ts';
export type { Path } from './yaml-places.ts';
