import { VisuallyHidden } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { RuleSummary } from '@scansion/protocol';
import { useCanOperate } from '../api/identity.ts';
import { useRules } from '../api/rules.ts';
import { NewRule } from '../features/rules/NewRule.tsx';
import { RulesAnswer } from '../features/rules/RulesAnswer.tsx';
import { RuleTable } from '../features/rules/RuleTable.tsx';
import { SearchThresholds } from '../features/rules/SearchThresholds.tsx';
import { Loading } from '../ui/Loading.tsx';
import { Refused } from '../ui/Notice.tsx';
import { Pager, usePage } from '../ui/Pager.tsx';
import { Panel, Quiet } from '../ui/Panel.tsx';
import { SearchBox } from '../ui/SearchBox.tsx';

const RULES_A_PAGE = 25;

const wordsOf = ({ id, about, mode, origin, patterns }: RuleSummary) => [id, about, mode, origin, patterns].join(' ');

function Rules({ rules }: { rules: RuleSummary[] }) {
  const canOperate = useCanOperate();
  const { shown, found, search, ...pager } = usePage(rules, RULES_A_PAGE, wordsOf);
  const tools = (
    <>
      <SearchBox label="Find a rule" />
      {canOperate && <NewRule />}
    </>
  );
  return (
    <>
      <RulesAnswer rules={rules} />
      <Panel title="Rules" aside={tools}>
        {found > 0 ? <RuleTable rules={shown} /> : <Quiet>No rule matches “{search}”.</Quiet>}
        <Pager {...pager} />
      </Panel>
      <SearchThresholds />
    </>
  );
}

export function RulesPage() {
  useDocumentTitle('Rules · Scansion');
  const { data, error } = useRules();
  return (
    <>
      <VisuallyHidden component="h1">The rules that advise and tune jobs</VisuallyHidden>
      {!data && !error && <Loading />}
      {data ? <Rules rules={data} /> : <Refused error={error} />}
    </>
  );
}
