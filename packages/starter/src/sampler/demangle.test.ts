import { expect, test } from 'vitest';
import { demangle } from './demangle.ts';

test.each([
  ['_ZN4grid6Solver5relaxEid', 'grid::Solver::relax'],
  ['_ZNK4grid6SolverclEPFviE.isra.0', 'grid::Solver::operator()'],
  ['_ZN5serde2de5parse17h0123456789abcdefE', 'serde::de::parse'],
  ['_ZN27_$LT$Grid$u20$as$u20$Eq$GT$2eq17h0123456789abcdefE', '<Grid as Eq>::eq'],
  ['_RNvNtCs1234abc_5serde2de5parse', 'serde::de::parse'],
  ['__flow_MOD_advance._omp_fn.0', 'flow::advance'],
  ['_Znonsense', '_Znonsense'],
  ['plain', 'plain'],
])('%s is %s', (symbol, name) => expect(demangle(symbol)).toBe(name));
